/* A keys file, parsed. docs/keys.md gives the syntax. */
#pragma once

#include "key_code.h"
#include "support/off_heap.h"

#define KEYS_MESSAGE_BYTES 512
#define KEYS_MAX_FILE_BYTES ((size_t)2 << 30)
#define KEYS_MAX_LINE_BYTES ((size_t)64 << 20)
#define KEYS_MAX_COUNT 100000000
#define KEYS_MAX_DEPTH 500
/* Reading a decimal int takes time quadratic in its length. */
#define KEYS_MAX_DECIMAL_DIGITS 100000

typedef struct {
    size_t code_offset;
    uint32_t text_offset, text_bytes;
    uint32_t line;
    /* Each nan is a new object. It hashes by address, so this key equals no other. */
    bool holds_nan;
} key_entry;

typedef struct {
    size_t count;
    /* Each line was a hash and a label. Its code is then the hash, and its text the label. */
    bool of_hashes;
    /* The most values that wait at once while a key is built. */
    size_t stack_values;
    mapped_buffer entries, code, text;
    /* After a failure: why, and whether for want of memory instead of bad input. */
    char message[KEYS_MESSAGE_BYTES];
    bool out_of_memory;
} keys_file;

/* Reads a file or a pipe; "-" is standard input. A failure leaves nothing to release. */
bool keys_file_read(keys_file *file, const char *path);
bool keys_file_read_hashes(keys_file *file, const char *path);
/* The same for text in memory, which is copied. `name` is for messages. */
bool keys_file_parse(keys_file *file, const char *name, const void *text, size_t size);
void keys_file_release(keys_file *file);

/* Whether runners can use the file; a pipe is refused, because each reads it again. On failure
 * `message` holds "PATH:LINE:COLUMN: cause", or "PATH: cause". */
bool keys_check(const char *path, char message[KEYS_MESSAGE_BYTES]);

static inline const key_entry *keys_file_entry(const keys_file *file, size_t index) {
    return (const key_entry *)(const void *)file->entries.data + index;
}

/* The steps of one key. Those of the next key follow its KEY_END. */
static inline const unsigned char *keys_file_code(const keys_file *file, size_t index) {
    return file->code.data + keys_file_entry(file, index)->code_offset;
}

/* The key as it was written: `text_bytes` bytes of UTF-8, with no NUL after them. */
static inline const char *keys_file_text(const keys_file *file, size_t index) {
    return (const char *)file->text.data + keys_file_entry(file, index)->text_offset;
}
