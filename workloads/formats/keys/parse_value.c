/* The grammar of a key, and what to tell someone who wrote something else. */
#include "line_parser.h"

#include <math.h>

#define LONGEST_QUOTED_NAME 40
#define ONE_KEY_A_LINE "write one key a line: for key in keys: print(repr(key))"
#define USE_HASHES "for keys of any type, see --hashes in 'objbench keys --help'"

static bool at_line_end(const line_parser *parser) {
    return parser->at == parser->end || *parser->at == '#';
}

static bool refuse_unexpected(line_parser *parser, const char *expected) {
    const unsigned char *at = parser->at;
    uint32_t character;
    size_t length = utf8_decode(at, &character);
    if (at_line_end(parser))
        return refuse(parser, at, "expected %s before the line ends", expected);
    if (character >= 0x2018 && character <= 0x201F)
        return refuse(parser, at, "this is a curly quote; use ' or \"");
    if (character == 0x2212 || character == 0x2013)
        return refuse(parser, at, "this is a typeset dash; use -");
    if (length != 1 || character < ' ' || character == 0x7F)
        return refuse(parser, at, "expected %s, not U+%04X", expected, (unsigned)character);
    return refuse(parser, at, "expected %s, not '%c'", expected, *at);
}

/* Reads from an opening bracket to its partner. `grouping` says that it was (x), with no comma. */
static bool parse_items(line_parser *parser, uint32_t *count, bool *grouping) {
    const unsigned char *open = parser->at++;
    unsigned char close = *open == '(' ? ')' : *open == '[' ? ']' : '}';
    if (++parser->depth > KEYS_MAX_DEPTH)
        return refuse(parser, open, "this key is nested past the limit of %d levels",
                      KEYS_MAX_DEPTH);
    bool after_item = false;
    *count = 0;
    for (skip_spacing(parser); *parser->at != close; skip_spacing(parser)) {
        if (at_line_end(parser))
            return refuse(parser, open, "this '%c' is not closed; a key takes one line", *open);
        if (!after_item) {
            if (!parse_value(parser))
                return false;
            ++*count;
        } else if (*parser->at == ',') {
            parser->at++;
        } else {
            return refuse_unexpected(parser, "a comma or the closing bracket");
        }
        after_item = !after_item;
    }
    parser->at++;
    parser->depth--;
    *grouping = *open == '(' && *count == 1 && after_item;
    return true;
}

static bool emit_container(line_parser *parser, key_step_kind kind, uint32_t count) {
    parser->values -= count;
    return emit(parser, kind, &count, sizeof count);
}

static bool parse_tuple(line_parser *parser) {
    uint32_t count = 0;
    bool grouping = false;
    if (!parse_items(parser, &count, &grouping))
        return false;
    if (!grouping)
        return emit_container(parser, KEY_TUPLE, count);
    parser->values--;
    return true;
}

static bool expect(line_parser *parser, unsigned char wanted, const char *description) {
    skip_spacing(parser);
    if (*parser->at != wanted)
        return refuse_unexpected(parser, description);
    parser->at++;
    return true;
}

static bool parse_frozenset(line_parser *parser) {
    if (!expect(parser, '(', "'(' after frozenset"))
        return false;
    skip_spacing(parser);
    const unsigned char *open = parser->at;
    uint32_t count = 0;
    bool grouping = false;
    bool bracket = *open == '{' || *open == '[' || *open == '(';
    if (bracket && !parse_items(parser, &count, &grouping))
        return false;
    if (grouping || (!bracket && *open != ')'))
        return refuse(parser, open, "write the members out, as in frozenset({1, 2})");
    return expect(parser, ')', "')' to close frozenset(") &&
           emit_container(parser, *open == '{' ? KEY_FROZENSET_OF_SET : KEY_FROZENSET_OF_ITEMS,
                          count);
}

/* float('inf') is how Python source spells what repr prints as inf. */
static bool parse_float_call(line_parser *parser, const unsigned char *name) {
    if (!expect(parser, '(', "'(' after float"))
        return false;
    skip_spacing(parser);
    unsigned char quote = *parser->at;
    if (quote == '\'' || quote == '"') {
        const unsigned char *word = ++parser->at;
        if (nonfinite_word_bytes(*word == '-' || *word == '+' ? word + 1 : word) > 0)
            return parse_number(parser) && expect(parser, quote, "a closing quote") &&
                   expect(parser, ')', "')' to close float(");
    }
    return refuse(parser, name, "write a float as a plain number, such as 1.5, inf or nan");
}

static bool is_word(const unsigned char *name, size_t length, const char *word) {
    return length == strlen(word) && memcmp(name, word, length) == 0;
}

static bool refuse_name(line_parser *parser, const unsigned char *name, size_t length) {
    static const struct {
        const char *name, *cause;
    } known[] = {
        {"set", "a set is unhashable; " ONE_KEY_A_LINE},
        {"list", "a list is unhashable; " ONE_KEY_A_LINE},
        {"dict", "a dict is unhashable; " ONE_KEY_A_LINE},
        {"dict_keys", "these are all the keys of a dict; " ONE_KEY_A_LINE},
        {"bytearray", "a bytearray is unhashable; write it as b'...'"},
        {"tuple", "write a tuple as (1, 2), without the name"},
        {"true", "Python spells this True"},
        {"TRUE", "Python spells this True"},
        {"false", "Python spells this False"},
        {"FALSE", "Python spells this False"},
        {"null", "Python spells this None"},
        {"none", "Python spells this None"},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is_word(name, length, known[i].name))
            return refuse(parser, name, "%s", known[i].cause);

    int shown = length < LONGEST_QUOTED_NAME ? (int)length : LONGEST_QUOTED_NAME;
    if (name[length] == '(')
        return refuse(
            parser, name,
            "%.*s(...) is not supported; write a namedtuple as a plain tuple, or " USE_HASHES,
            shown, name);
    return refuse(parser, name,
                  "%.*s is not a Python literal; text needs quotes, as repr prints it; " USE_HASHES,
                  shown, name);
}

/* To the nearest value of a binary format with this many significant bits, whose least step is
 * 2^least_exponent and whose values stay below 2^limit_exponent. */
static double narrowed(double value, int bits, int least_exponent, int limit_exponent) {
    if (!isfinite(value))
        return value;
    int exponent;
    frexp(value, &exponent);
    int step = exponent - bits > least_exponent ? exponent - bits : least_exponent;
    value = ldexp(nearbyint(ldexp(value, -step)), step);
    return fabs(value) < ldexp(1, limit_exponent) ? value : copysign(INFINITY, value);
}

static double as_float32(double value) {
    return narrowed(value, 24, -149, 128);
}

static double as_float16(double value) {
    return narrowed(value, 11, -24, 16);
}

/* The scalars of NumPy 2, which hash and compare as the plain values do. */
typedef struct {
    const char *name;
    /* The steps that its argument may be. */
    key_step_kind first, last;
    /* np.float32(0.1) is not 0.1, though it prints so. */
    double (*round)(double value);
} numpy_scalar;

#define NUMPY_INT(name)                                                                            \
    { name, KEY_INT32, KEY_INT64, NULL }
static const numpy_scalar numpy_scalars[] = {
    NUMPY_INT("int8"),
    NUMPY_INT("int16"),
    NUMPY_INT("int32"),
    NUMPY_INT("int64"),
    NUMPY_INT("longlong"),
    NUMPY_INT("uint8"),
    NUMPY_INT("uint16"),
    NUMPY_INT("uint32"),
    NUMPY_INT("uint64"),
    NUMPY_INT("ulonglong"),
    {"float64", KEY_FLOAT, KEY_FLOAT, NULL},
    {"float32", KEY_FLOAT, KEY_FLOAT, as_float32},
    {"float16", KEY_FLOAT, KEY_FLOAT, as_float16},
    {"str_", KEY_STR1, KEY_STR4, NULL},
    {"bytes_", KEY_BYTES, KEY_BYTES, NULL},
};

static bool parse_numpy_call(line_parser *parser, const numpy_scalar *type) {
    if (!expect(parser, '(', "'(' after a NumPy type"))
        return false;
    skip_spacing(parser);
    const unsigned char *argument = parser->at;
    size_t start = parser->code->size;
    if (at_line_end(parser) || *argument == ')')
        return refuse_unexpected(parser, "a number or text");
    if (!(starts_string(argument) ? parse_string(parser) : parse_number(parser)))
        return false;
    key_step step;
    key_next_step(parser->code->data + start, &step);
    key_step_kind kind = step.kind >= KEY_BIG_POSITIVE ? KEY_INT64 : step.kind;
    if (kind < type->first || kind > type->last)
        return refuse(parser, argument, "this is not how repr prints a np.%s", type->name);
    if (type->round != NULL) {
        step.real = type->round(step.real);
        memcpy(parser->code->data + start + 1, &step.real, sizeof step.real);
    }
    return expect(parser, ')', "')' to close a NumPy scalar");
}

static bool parse_dotted_name(line_parser *parser, const unsigned char *name, size_t length) {
    const unsigned char *dot = memchr(name, '.', length);
    if (dot == NULL || !(is_word(name, (size_t)(dot - name), "np") ||
                         is_word(name, (size_t)(dot - name), "numpy")))
        return refuse_name(parser, name, length);
    size_t rest = (size_t)(name + length - ++dot);
    if (is_word(dot, rest, "True_") || is_word(dot, rest, "False_"))
        return emit(parser, *dot == 'T' ? KEY_TRUE : KEY_FALSE, NULL, 0);
    for (size_t i = 0; i < sizeof numpy_scalars / sizeof *numpy_scalars; i++)
        if (is_word(dot, rest, numpy_scalars[i].name))
            return parse_numpy_call(parser, &numpy_scalars[i]);
    return refuse_name(parser, name, length);
}

static bool parse_name(line_parser *parser) {
    const unsigned char *name = parser->at;
    if (nonfinite_word_bytes(name) > 0)
        return parse_number(parser);
    while (is_name_character(*parser->at) || *parser->at == '.')
        parser->at++;
    size_t length = (size_t)(parser->at - name);
    if (is_word(name, length, "None"))
        return emit(parser, KEY_NONE, NULL, 0);
    if (is_word(name, length, "True"))
        return emit(parser, KEY_TRUE, NULL, 0);
    if (is_word(name, length, "False"))
        return emit(parser, KEY_FALSE, NULL, 0);
    if (is_word(name, length, "frozenset"))
        return parse_frozenset(parser);
    if (is_word(name, length, "float"))
        return parse_float_call(parser, name);
    return parse_dotted_name(parser, name, length);
}

static bool parse_any(line_parser *parser) {
    const unsigned char *at = parser->at;
    if (is_digit(*at) || *at == '-' || *at == '+' || (*at == '.' && is_digit(at[1])))
        return parse_number(parser);
    if (*at == '(')
        return parse_tuple(parser);
    if (starts_string(at))
        return parse_string(parser);
    if (is_name_character(*at))
        return parse_name(parser);
    if (*at == '[')
        return refuse(parser, at, "a list is unhashable; " ONE_KEY_A_LINE);
    if (*at == '{')
        return refuse(parser, at, "a set or a dict is unhashable; " ONE_KEY_A_LINE);
    if (*at == '<')
        return refuse(parser, at, "objects and enums are not supported; " USE_HASHES);
    return refuse_unexpected(parser, "a key");
}

bool parse_value(line_parser *parser) {
    if (!parse_any(parser))
        return false;
    if (++parser->values > parser->most_values)
        parser->most_values = parser->values;
    return true;
}

bool parse_hash(line_parser *parser) {
    const unsigned char *start = parser->at;
    bool negative = *start == '-';
    uint64_t hash = 0;
    bool too_wide = false;
    for (parser->at += negative; is_digit(*parser->at); parser->at++)
        too_wide |= __builtin_mul_overflow(hash, 10, &hash) ||
                    __builtin_add_overflow(hash, *parser->at - '0', &hash);
    if (parser->at == start + negative)
        return refuse(
            parser, start,
            "a line starts with hash(key) in decimal; 'objbench keys --help' shows how to write the file");
    if (too_wide || (negative && hash > UINT64_C(1) << 63))
        return refuse(parser, start, "this number is wider than a hash, which has 64 bits");
    const unsigned char *end = parser->at;
    skip_spacing(parser);
    if (parser->at == end && end != parser->end)
        return refuse_unexpected(parser, "a space or a tab between the hash and its label");
    hash = negative ? -hash : hash;
    return emit(parser, KEY_INT64, &hash, sizeof hash);
}

bool parse_line_end(line_parser *parser) {
    skip_spacing(parser);
    if (at_line_end(parser))
        return true;
    /* Python would make a tuple, but this may as well be a line cut from a list, or 1,000. */
    if (*parser->at == ',')
        return refuse(parser, parser->at,
                      "a comma outside parentheses is ambiguous; write one key a line with no "
                      "comma after it, and a tuple as (1, 2) or (1,)");
    return refuse_unexpected(parser, "the line to end after one key");
}
