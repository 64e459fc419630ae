#include "key_families.h"

/* Several times faster than printf, which would be most of the survey's time. */
static void append_int(GString *text, gint64 value, const char *after) {
    char digits[24], *start = digits + sizeof digits;
    guint64 magnitude = (guint64)ABS(value);
    do
        *--start = (char)('0' + magnitude % 10);
    while ((magnitude /= 10) != 0);
    if (value < 0)
        *--start = '-';
    g_string_append_len(text, start, digits + sizeof digits - start);
    for (; *after != '\0'; after++)
        g_string_append_c(text, *after);
}

/* Every choice of `length` items from `values`. `pieces` is the text before, between and after. */
static void write_product(GString *text, const gint64 *values, size_t count, size_t length,
                          const char *const *pieces) {
    size_t total = 1;
    for (size_t i = 0; i < length; i++)
        total *= count;
    for (size_t choice = 0; choice < total; choice++) {
        g_string_append(text, pieces[0]);
        for (size_t i = 0, weight = total / count; i < length; i++, weight /= count)
            append_int(text, values[choice / weight % count], pieces[i + 1]);
    }
}

static void write_range_product(GString *text, size_t count, unsigned shift, size_t length,
                                const char *const *pieces) {
    g_autofree gint64 *values = g_new(gint64, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (gint64)i << shift;
    write_product(text, values, count, length, pieces);
}

static const char *const pair[] = {"(", ", ", ")\n"};

static void write_grid(GString *text, unsigned size) {
    write_range_product(text, size, 0, 2, pair);
}

static void write_cube(GString *text, unsigned size) {
    write_range_product(text, size, 0, 3, (const char *[]){"(", ", ", ", ", ")\n"});
}

static void write_signed(GString *text, unsigned size) {
    g_autofree gint64 *values = g_new(gint64, size);
    for (gint64 value = -(gint64)(size / 2) - 1, i = 0; i < size; value++)
        if (value != -1)
            values[i++] = value;
    write_product(text, values, size, 4, (const char *[]){"(", ", ", ", ", ", ", ")\n"});
}

static void write_high_bit_ints(GString *text, unsigned size) {
    write_range_product(text, size, 40, 1, (const char *[]){"", "\n"});
}

static void write_high_bit_pairs(GString *text, unsigned size) {
    write_range_product(text, size, 53, 2, pair);
}

static void write_nested(GString *text, unsigned size) {
    write_range_product(text, size, 0, 3, (const char *[]){"(", ", (", ", ", "))\n"});
}

static void write_subsets(GString *text, unsigned size) {
    for (unsigned subset = 0; subset < 1u << size; subset++) {
        g_string_append(text, "frozenset([");
        for (unsigned member = 0; member < size; member++)
            if (subset >> member & 1)
                append_int(text, member, ", ");
        g_string_append(text, "])\n");
    }
}

static void write_high_bit_subsets(GString *text, unsigned size) {
    for (gint64 a = 0; a < size; a++) {
        for (gint64 b = a + 1; b < size; b++) {
            for (gint64 c = b + 1; c < size; c++) {
                g_string_append(text, "frozenset([");
                append_int(text, a << 55, ", ");
                append_int(text, b << 55, ", ");
                append_int(text, c << 55, "])\n");
            }
        }
    }
}

static void write_edges(GString *text, unsigned size) {
    for (unsigned a = 0; a < size; a++)
        for (unsigned b = a + 1; b < size; b++)
            g_string_append_printf(text, "frozenset([%u, %u])\n", a, b);
}

static void write_cell_sets(GString *text, unsigned size) {
    for (unsigned a = 0; a < size * size; a++)
        for (unsigned b = a + 1; b < size * size; b++)
            g_string_append_printf(text, "frozenset([(%u, %u), (%u, %u)])\n", a / size, a % size,
                                   b / size, b % size);
}

static void write_nested_sets(GString *text, unsigned size) {
    write_range_product(
        text, size, 0, 3,
        (const char *[]){"frozenset([frozenset([", "]), frozenset([-9, ", "]), ", "])\n"});
}

static void write_user_ids(GString *text, unsigned size) {
    write_range_product(text, size, 0, 1, (const char *[]){"'user_", "'\n"});
}

static void write_urls(GString *text, unsigned size) {
    write_range_product(
        text, size, 0, 2,
        (const char *[]){"'https://example.org/shop/", "/items/", "/index.html'\n"});
}

static void write_short_words(GString *text, unsigned size) {
    for (unsigned i = 0; i < size * size * size; i++)
        g_string_append_printf(text, "'%c%c%c'\n", 'a' + i / size / size, 'a' + i / size % size,
                               'a' + i % size);
}

/* What varies is the high end of each 8-byte word, which a multiplication cannot carry downwards.
 */
static void write_records(GString *text, unsigned size) {
    for (unsigned i = 0; i < size * size; i++)
        g_string_append_printf(text, "'%8u%8u%8u'\n", i / size, i % size, 0);
}

static void write_wide_pairs(GString *text, unsigned size) {
    for (unsigned i = 0; i < size * size; i++)
        g_string_append_printf(text, "'\\u%x\\u%x'\n", 0x4E00 + i / size, 0x4E00 + i % size);
}

const key_family key_families[] = {
    {"grid", write_grid, FAMILY_OF_TUPLES, {256, "(x, y) over 0..255"}, {64, "(x, y) over 0..63"}},
    {"cube",
     write_cube,
     FAMILY_OF_TUPLES,
     {100, "(x, y, z) over 0..99"},
     {20, "(x, y, z) over 0..19"}},
    {"signed small ints",
     write_signed,
     FAMILY_OF_TUPLES,
     {18, "4-tuples over -10..8 without -1"},
     {10, "4-tuples over -6..4 without -1"}},
    {"high-bit pairs",
     write_high_bit_pairs,
     FAMILY_OF_TUPLES,
     {128, "(i << 53, j << 53) over 0..127"},
     {64, "(i << 53, j << 53) over 0..63"}},
    {"nested tuples",
     write_nested,
     FAMILY_OF_TUPLES,
     {32, "(a, (b, c)) over 0..31"},
     {16, "(a, (b, c)) over 0..15"}},
    {"high-bit ints",
     write_high_bit_ints,
     FAMILY_OF_OTHERS,
     {16384, "i << 40 over 0..16383"},
     {4096, "i << 40 over 0..4095"}},
    {"subsets",
     write_subsets,
     FAMILY_OF_FROZENSETS,
     {14, "every frozenset of 0..13"},
     {11, "every frozenset of 0..10"}},
    {"high-bit subsets",
     write_high_bit_subsets,
     FAMILY_OF_FROZENSETS,
     {64, "frozensets of three i << 55 over 0..63"},
     {32, "frozensets of three i << 55 over 0..31"}},
    {"edges",
     write_edges,
     FAMILY_OF_FROZENSETS,
     {256, "frozensets of two of 0..255"},
     {64, "frozensets of two of 0..63"}},
    {"sets of cells",
     write_cell_sets,
     FAMILY_OF_FROZENSETS,
     {16, "frozensets of two (x, y) over 0..15"},
     {8, "frozensets of two (x, y) over 0..7"}},
    {"nested sets",
     write_nested_sets,
     FAMILY_OF_FROZENSETS,
     {24, "{{a}, {-9, b}, c} over 0..23"},
     {12, "{{a}, {-9, b}, c} over 0..11"}},
    {"user ids",
     write_user_ids,
     FAMILY_OF_STRS,
     {16384, "f'user_{i}' over 0..16383"},
     {4096, "f'user_{i}' over 0..4095"}},
    {"URLs",
     write_urls,
     FAMILY_OF_STRS,
     {128, "two numbers over 0..127 inside a URL"},
     {64, "two numbers over 0..63 inside a URL"}},
    {"short words",
     write_short_words,
     FAMILY_OF_STRS,
     {26, "three letters from a to z"},
     {16, "three letters from a to p"}},
    {"padded columns",
     write_records,
     FAMILY_OF_STRS,
     {128, "f'{i:8}{j:8}{0:8}' over 0..127"},
     {64, "f'{i:8}{j:8}{0:8}' over 0..63"}},
    {"CJK pairs",
     write_wide_pairs,
     FAMILY_OF_STRS,
     {128, "two of the 128 characters from U+4E00"},
     {64, "two of the 64 characters from U+4E00"}},
    {0},
};
