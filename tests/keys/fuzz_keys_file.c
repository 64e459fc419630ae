/* Any bytes are either refused with a message, or give steps that a stack machine can run. */
#include "keys_file.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check_big_int(const key_step *step) {
    const uint32_t *digits = step->units;
    require(step->count >= 3 && digits[step->count - 1] != 0);
    for (size_t i = 0; i < step->count; i++)
        require(digits[i] >> KEY_DIGIT_BITS == 0);
}

static void check_key(const keys_file *file, size_t index) {
    const unsigned char *code = keys_file_code(file, index);
    size_t values = 0;
    key_step step;
    for (code = key_next_step(code, &step); step.kind != KEY_END;
         code = key_next_step(code, &step)) {
        require(step.kind <= KEY_BIG_NEGATIVE && code < file->code.data + file->code.size);
        require(key_step_takes(&step) <= values);
        values -= key_step_takes(&step);
        if (step.kind >= KEY_BIG_POSITIVE)
            check_big_int(&step);
        require(++values <= file->stack_values);
    }
    require(values == 1);
    require(code == (index + 1 < file->count ? keys_file_code(file, index + 1)
                                             : file->code.data + file->code.size));
}

/* The text that a report quotes must be that key and no more. */
static void check_first_text(const keys_file *file) {
    keys_file alone;
    require(
        keys_file_parse(&alone, "", keys_file_text(file, 0), keys_file_entry(file, 0)->text_bytes));
    require(alone.count == 1 && alone.code.size <= file->code.size);
    require(memcmp(alone.code.data, file->code.data, alone.code.size) == 0);
    keys_file_release(&alone);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    keys_file file;
    if (!keys_file_parse(&file, "fuzz", data, size)) {
        require(strncmp(file.message, "fuzz:", 5) == 0);
        return 0;
    }
    for (size_t i = 0; i < file.count; i++)
        check_key(&file, i);
    check_first_text(&file);
    keys_file_release(&file);
    return 0;
}
