/* The parser's limits and refusals. test_each.sh checks values against real CPython. */
#include "keys_file.h"
#include "unit.h"

#include <glib.h>
#include <math.h>

static void assert_refused(const char *text, size_t size, const char *start) {
    keys_file file;
    assert_false(keys_file_parse(&file, "f", text, size));
    if (!g_str_has_prefix(file.message, start))
        fail_msg("%.60s gave: %s", text, file.message);
}

static void refusals_name_the_place_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "f:1:1: no keys"},
        {"\n# nothing\r\n", "f:1:1: no keys"},
        {"1\n(2, [3])", "f:2:5: a list is unhashable"},
        {"1\r\n\r\n{1}", "f:3:1: a set or a dict is unhashable"},
        {"1\r2\rset()", "f:3:1: a set is unhashable"},
        {"\xEF\xBB\xBF('é€', [])", "f:1:8: a list"},
        {"Point(x=1, y=2)", "f:1:1: Point(...) is not supported; write a namedtuple as a plain"},
        {"<C.RED: 1>",
         "f:1:1: objects and enums are not supported; for keys of any type, see --hashes"},
        {"{1, 2}", "f:1:1: a set or a dict is unhashable; write one key a line"},
        {"np.int64(1.5)", "f:1:10: this is not how repr prints a np.int64"},
        {"np.datetime64(1)", "f:1:1: np.datetime64(...) is not supported"},
        {"datetime.date(2020, 1, 1)", "f:1:1: datetime.date(...) is not supported"},
        {"<Color.RED: 1>", "f:1:1: objects and enums"},
        {"apple", "f:1:1: apple is not a Python literal"},
        {"(true,)", "f:1:2: Python spells this True"},
        {"'caf\xE9'", "f:1:5: not UTF-8"},
        {"1 # \xC0\x80", "f:1:5: not UTF-8"},
        {"'\xED\xA0\x80'", "f:1:2: not UTF-8"},
        {"'\xF4\x90\x80\x80'", "f:1:2: not UTF-8"},
        {"'\xE2\x82", "f:1:2: not UTF-8"},
        {"\xFF\xFE(", "f:1:1: not UTF-8 but UTF-16"},
        {"(1, 2),", "f:1:7: a comma outside parentheses is ambiguous"},
        {"1,000", "f:1:2: a comma outside"},
        {"1 2", "f:1:3: expected the line to end"},
        {"('a' 'b')", "f:1:6: expected a comma"},
        {"(1,,2)", "f:1:4: expected a key"},
        {"(1, (2,\n3))", "f:1:5: this '(' is not closed"},
        {"(1]", "f:1:3: expected a comma"},
        {"'open\\", "f:1:1: this string is not closed"},
        {"'''open''", "f:1:1: this string is not closed"},
        {"‘a’", "f:1:1: this is a curly quote"},
        {"'C:\\Users'", "f:1:4: \\U needs 8 hex digits"},
        {"'\\x1'", "f:1:2: \\x needs 2 hex digits"},
        {"'\\U00110000'", "f:1:2: this escape is past"},
        {"'\\N{DASH}'", "f:1:2: \\N{name} is not supported"},
        {"b'é'", "f:1:3: bytes hold only ASCII"},
        {"007", "f:1:1: an int has no leading zeros"},
        {"1__0", "f:1:1: this is not a number"},
        {"1.2.3", "f:1:1: this is not a number"},
        {"1e", "f:1:1: this is not a number"},
        {"0x", "f:1:1: expected digits"},
        {"0b12", "f:1:1: this is not a number"},
        {"2j", "f:1:1: complex numbers"},
        {"-'a'", "f:1:1: expected a number"},
        {"frozenset(range(3))", "f:1:11: write the members out"},
        {"frozenset((1))", "f:1:11: write the members out"},
        {"frozenset({1: 2})", "f:1:13: expected a comma"},
        {"float('1.5')", "f:1:1: write a float as a plain number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("(\0001\0", 4, "f:1:2: not UTF-8 text");
}

static void line_ends_and_spacing_change_nothing(void **state) {
    (void)state;
    static const char clean[] = "(1, 'a')\n\n2.5\n";
    static const char *const others[] = {
        "\xEF\xBB\xBF(1, 'a')\r\n\r\n2.5\r\n",
        "(1, 'a')\r\r2.5",
        "\t( 1,\xC2\xA0\"a\", )  # note\n  # comment\n\xEF\xBB\xBF 2.5 \n\n\n",
    };
    keys_file wanted, file;
    assert_true(keys_file_parse(&wanted, "f", clean, strlen(clean)));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_true(keys_file_parse(&file, "f", others[i], strlen(others[i])));
        assert_int_equal(file.count, 2);
        assert_int_equal(keys_file_entry(&file, 1)->line, 3);
        assert_int_equal(file.code.size, wanted.code.size);
        assert_memory_equal(file.code.data, wanted.code.data, wanted.code.size);
        keys_file_release(&file);
    }
    keys_file_release(&wanted);
}

static void nan_marks_only_its_own_key(void **state) {
    (void)state;
    static const char text[] = "(1, (nan,))\ninf\n'nan'\nfloat('NaN')\n";
    keys_file file;
    assert_true(keys_file_parse(&file, "f", text, strlen(text)));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(keys_file_entry(&file, i)->holds_nan, i == 0 || i == 3);
    key_step step;
    key_next_step(keys_file_code(&file, 3), &step);
    assert_true(step.kind == KEY_FLOAT && isnan(step.real));
    keys_file_release(&file);
}

/* `count` of `open`, then as many of `close`, is the last that is accepted. */
static void assert_limit(char open, char close, size_t count, const char *message) {
    for (size_t length = count; length <= count + 1; length++) {
        g_autofree char *opening = g_strnfill(length, open);
        g_autofree char *closing = g_strnfill(length, close);
        g_autofree char *text = g_strconcat(opening, closing, NULL);
        keys_file file;
        if (length > count) {
            assert_refused(text, strlen(text), message);
        } else {
            assert_true(keys_file_parse(&file, "f", text, strlen(text)));
            keys_file_release(&file);
        }
    }
}

static void limits_are_exact(void **state) {
    (void)state;
    assert_limit('(', ')', 500, "f:1:501: this key is nested past the limit of 500 levels");
    assert_limit('9', ' ', 100000, "f:1:1: this int is past the limit of 100000 decimal digits");
}

static void check_refuses_what_cannot_be_read_twice(void **state) {
    (void)state;
    char message[KEYS_MESSAGE_BYTES];
    assert_true(keys_check(TEST_DIR "/every_form.keys", message));
    assert_false(keys_check("/dev/stdin", message));
    assert_non_null(strstr(message, "regular file"));
    assert_false(keys_check(TEST_DIR, message));
    assert_non_null(strstr(message, "Is a directory"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_name_the_place_and_the_cause),
        cmocka_unit_test(line_ends_and_spacing_change_nothing),
        cmocka_unit_test(nan_marks_only_its_own_key),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(check_refuses_what_cannot_be_read_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
