/* Ints to and from decimal text. */
#include "int_block.h"
#include "int_decimal.h"

#include <string.h>

/* log(10) / log(2^30). */
#define DIGITS_PER_DECIMAL 0.11073093649624542

/* The groups of a number with scratch behind them, on the stack if they fit. */
typedef struct {
    digit *groups;
    digit local[64];
} workspace;

static bool workspace_open(oc_runtime *rt, workspace *space, size_t count) {
    size_t bytes = (count + oc_decimal_scratch(count)) * sizeof(digit);
    space->groups = bytes <= sizeof space->local ? space->local : oc_memory_alloc(rt, bytes);
    return space->groups != NULL;
}

static void workspace_close(oc_runtime *rt, workspace *space) {
    if (space->groups != space->local)
        oc_memory_release(rt, space->groups);
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* 0 unless the text is digits with single underscores between them, and within the limit. */
static size_t count_decimals(const char *text, const char *end) {
    size_t count = 0;
    bool after_digit = false;
    for (; text < end && count <= OC_INT_MAX_TEXT_DIGITS; text++) {
        bool is_digit = *text >= '0' && *text <= '9';
        if (!is_digit && !(*text == '_' && after_digit))
            return 0;
        count += is_digit;
        after_digit = is_digit;
    }
    return after_digit && count <= OC_INT_MAX_TEXT_DIGITS ? count : 0;
}

static void read_groups(digit *groups, size_t count, const char *text, size_t decimals) {
    size_t width = decimals - (count - 1) * GROUP_WIDTH;
    for (; count-- > 0; width = GROUP_WIDTH) {
        digit group = 0;
        for (; width > 0; width--) {
            text += *text == '_';
            group = group * 10 + (digit)(*text++ - '0');
        }
        groups[count] = group;
    }
}

oc_status oc_int_from_text(oc_runtime *rt, const char *text, size_t length, oc_object **number) {
    if (length == 0)
        return OC_VALUE_ERROR;
    const char *end = text + length;
    while (text < end && is_space(*text))
        text++;
    while (text < end && is_space(end[-1]))
        end--;
    bool negative = text < end && *text == '-';
    text += negative || (text < end && *text == '+');
    size_t decimals = count_decimals(text, end);
    if (decimals == 0)
        return OC_VALUE_ERROR;

    size_t count = (decimals + GROUP_WIDTH - 1) / GROUP_WIDTH;
    workspace space;
    if (!workspace_open(rt, &space, count))
        return OC_NO_MEMORY;
    /* The block that long_from_non_binary_base asks for. */
    size_t room = (size_t)((double)decimals * DIGITS_PER_DECIMAL + 1);
    oc_object *made = oc_int_alloc(rt, room);
    if (made != NULL) {
        read_groups(space.groups, count, text, decimals);
        oc_decimal_to_digits(space.groups, count, space.groups + count);
        digit *digits = oc_int_writable_digits(made);
        for (size_t i = 0; i < room; i++)
            digits[i] = i < count ? space.groups[i] : 0;
        *number = oc_int_finish(rt, made, negative);
    }
    workspace_close(rt, &space);
    return made != NULL ? OC_OK : OC_NO_MEMORY;
}

/* Writes backwards from `end`. */
static void write_group(char *end, digit group, size_t width) {
    for (; width > 0; width--, group /= 10)
        *--end = (char)('0' + group % 10);
}

/* The top group is nonzero, unless it is the only one. */
static oc_status append_groups(oc_runtime *rt, oc_text *text, bool negative, const digit *groups,
                               size_t count) {
    size_t top_width = 1;
    for (digit rest = groups[count - 1]; rest >= 10; rest /= 10)
        top_width++;
    size_t decimals = (count - 1) * GROUP_WIDTH + top_width;
    if (decimals > OC_INT_MAX_TEXT_DIGITS)
        return OC_VALUE_ERROR;
    if (oc_text_reserve(rt, text, negative + decimals) != OC_OK)
        return OC_NO_MEMORY;
    char *start = text->data + text->length, *end = start + negative + decimals;
    *start = '-';
    for (size_t i = 0; i < count; i++)
        write_group(end - i * GROUP_WIDTH, groups[i], i + 1 < count ? GROUP_WIDTH : top_width);
    oc_text_resize(text, (size_t)(end - text->data));
    return OC_OK;
}

oc_status oc_int_to_text(oc_runtime *rt, const oc_object *number, oc_text *text) {
    bool negative = oc_int_sign(number) < 0;
    const digit *digits = oc_int_digits(number);
    size_t used = oc_int_digit_count(number);
    if (used <= 1 && digits[0] < GROUP_BASE)
        return append_groups(rt, text, negative, digits, 1);
    if ((double)used > OC_INT_MAX_TEXT_DIGITS * DIGITS_PER_DECIMAL + 2)
        return OC_VALUE_ERROR;

    /* A digit is worth 1.0035 groups. */
    size_t count = used + used / 256 + 1;
    workspace space;
    if (!workspace_open(rt, &space, count))
        return OC_NO_MEMORY;
    memcpy(space.groups, digits, used * sizeof *digits);
    memset(space.groups + used, 0, (count - used) * sizeof *digits);
    oc_decimal_from_digits(space.groups, count, space.groups + count);
    oc_status status =
        append_groups(rt, text, negative, space.groups, oc_digits_trim(space.groups, count));
    workspace_close(rt, &space);
    return status;
}
