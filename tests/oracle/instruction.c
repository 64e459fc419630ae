#include "instruction.h"

#include <string.h>

const operation_form operation_forms[OPERATION_COUNT] = {
#define OPERATION(id, name, signature) {name, signature},
#include "operations.inc"
#undef OPERATION
};

static bool parse_register(const char *word, int *index) {
    gint64 value;
    if (word[0] != 'r' ||
        !g_ascii_string_to_signed(word + 1, 10, 0, REGISTER_COUNT - 1, &value, NULL))
        return false;
    *index = (int)value;
    return true;
}

static bool parse_number(const char *word, int64_t *number) {
    gint64 value = NUMBER_OMITTED;
    bool valid = strcmp(word, "_") == 0 ||
                 g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, &value, NULL);
    *number = value;
    return valid;
}

static bool parse_data(const char *word, instruction *parsed) {
    if (word[0] != '\'')
        return false;
    g_autoptr(GBytes) bytes = g_uri_unescape_bytes(word + 1, -1, NULL, NULL);
    if (bytes == NULL)
        return false;
    parsed->size = g_bytes_get_size(bytes);
    parsed->data = g_malloc0(parsed->size + 1);
    if (parsed->size > 0)
        memcpy(parsed->data, g_bytes_get_data(bytes, NULL), parsed->size);
    return true;
}

static bool parse_operand(const char *word, char letter, instruction *parsed) {
    if (parsed->operand_count == MAX_OPERANDS)
        return false;
    parsed->wanted[parsed->operand_count] = letter == '*' ? 'v' : letter;
    return parse_register(word, &parsed->sources[parsed->operand_count++]);
}

bool instruction_parse(const char *line, instruction *parsed) {
    *parsed = (instruction){.target = -1};
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    while (parsed->op < OPERATION_COUNT &&
           g_strcmp0(words[0], operation_forms[parsed->op].name) != 0)
        parsed->op++;
    if (parsed->op == OPERATION_COUNT)
        return false;

    const char *letter = operation_forms[parsed->op].signature;
    int64_t *number = parsed->numbers;
    for (char **word = words + 1; *word != NULL; word++, letter += *letter != '*') {
        bool valid;
        if (*letter == '>')
            valid = parse_register(*word, &parsed->target);
        else if (*letter == '#')
            valid = parse_number(*word, number++);
        else if (*letter == '\'')
            valid = parse_data(*word, parsed);
        else
            valid = *letter != '\0' && parse_operand(*word, *letter, parsed);
        if (!valid)
            return false;
    }
    return *letter == '\0' || *letter == '*';
}
