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

static void write_grid(GString *text) {
    write_range_product(text, 256, 0, 2, pair);
}

static void write_cube(GString *text) {
    write_range_product(text, 100, 0, 3, (const char *[]){"(", ", ", ", ", ")\n"});
}

static void write_signed(GString *text) {
    gint64 values[18];
    for (gint64 value = -10, i = 0; value <= 8; value++)
        if (value != -1)
            values[i++] = value;
    write_product(text, values, G_N_ELEMENTS(values), 4,
                  (const char *[]){"(", ", ", ", ", ", ", ")\n"});
}

static void write_high_bit_ints(GString *text) {
    write_range_product(text, 16384, 40, 1, (const char *[]){"", "\n"});
}

static void write_high_bit_pairs(GString *text) {
    write_range_product(text, 128, 53, 2, pair);
}

static void write_nested(GString *text) {
    write_range_product(text, 32, 0, 3, (const char *[]){"(", ", (", ", ", "))\n"});
}

static void write_subsets(GString *text) {
    enum { MEMBERS = 14 };
    for (unsigned subset = 0; subset < 1u << MEMBERS; subset++) {
        g_string_append(text, "frozenset([");
        for (int member = 0; member < MEMBERS; member++)
            if (subset >> member & 1)
                append_int(text, member, ", ");
        g_string_append(text, "])\n");
    }
}

static void write_high_bit_subsets(GString *text) {
    for (gint64 a = 0; a < 64; a++) {
        for (gint64 b = a + 1; b < 64; b++) {
            for (gint64 c = b + 1; c < 64; c++) {
                g_string_append(text, "frozenset([");
                append_int(text, a << 55, ", ");
                append_int(text, b << 55, ", ");
                append_int(text, c << 55, "])\n");
            }
        }
    }
}

const key_family key_families[] = {
    {"grid", "(x, y) over 0..255", write_grid, TRUE, TRUE},
    {"cube", "(x, y, z) over 0..99", write_cube, TRUE, FALSE},
    {"signed small ints", "4-tuples over -10..8 without -1", write_signed, TRUE, TRUE},
    {"high-bit pairs", "(i << 53, j << 53) over 0..127", write_high_bit_pairs, TRUE, TRUE},
    {"nested tuples", "(a, (b, c)) over 0..31", write_nested, TRUE, TRUE},
    {"high-bit ints", "i << 40 over 0..16383", write_high_bit_ints, FALSE, TRUE},
    {"subsets", "every frozenset of 0..13", write_subsets, FALSE, TRUE},
    {"high-bit subsets", "frozensets of three i << 55 over 0..63", write_high_bit_subsets, FALSE,
     TRUE},
    {0},
};
