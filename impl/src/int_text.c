/* Ints to and from decimal text. */
#include "int_block.h"
#include "int_decimal.h"

#include <string.h>

/* log(10) / log(2^30). */
#define DIGITS_PER_DECIMAL 0.11073093649624542

enum { LOCAL_GROUPS = 64 };
_Static_assert(LOCAL_GROUPS <= DECIMAL_CUTOFF, "the stack has no room for scratch");

/* The groups of a number with scratch behind them, on the stack if they fit. */
typedef struct {
    digit *groups;
    digit local[LOCAL_GROUPS];
} workspace;

static bool workspace_open(oc_runtime *rt, workspace *space, size_t count) {
    space->groups = count <= LOCAL_GROUPS
                        ? space->local
                        : oc_memory_alloc(rt, (count + oc_decimal_scratch(count)) * sizeof(digit));
    return space->groups != NULL;
}

static void workspace_close(oc_runtime *rt, workspace *space) {
    if (space->groups != space->local)
        oc_memory_release(rt, space->groups);
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The next eight characters, each less '0'. */
static uint64_t load_eight(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word ^ EACH_BYTE('0');
}

static bool are_decimals(uint64_t eight) {
    return ((eight | (eight + EACH_BYTE(6))) & EACH_BYTE(0xf0)) == 0;
}

/* Joins neighbours into pairs, fours and then the whole. The first character is the lowest byte. */
static digit value_of(uint64_t eight) {
    uint64_t pairs = (eight * 10 + (eight >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (digit)(fours * 10000 + (fours >> 32));
}

/* 0 unless the text is digits with single underscores between them, and within the limit. */
static size_t count_decimals(const char *text, const char *end) {
    size_t count = 0;
    for (; end - text >= 8 && count <= OC_INT_MAX_TEXT_DIGITS && are_decimals(load_eight(text));
         text += 8)
        count += 8;
    bool after_digit = count > 0;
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
        if (width >= 8 && are_decimals(load_eight(text))) {
            group = value_of(load_eight(text));
            text += 8;
            width -= 8;
        }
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
        if (count > 1)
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
