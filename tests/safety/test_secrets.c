#include "scratch.h"
#include "secrets.h"
#include "unit.h"

static void assert_shown(char *text, const char *wanted) {
    g_autoptr(GRegex) mark = g_regex_new("hidden-[0-9a-f]{4}-[0-9a-f]{8}", 0, 0, NULL);
    g_autofree char *shown = g_regex_replace_literal(mark, text, -1, 0, "#", 0, NULL);
    g_free(text);
    assert_string_equal(shown, wanted);
}

static char *through(char *(*show)(const char *const *), const char *line) {
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    return show((const char *const *)words);
}

static void commands_lose_their_credentials(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"app --token=x1 -n 3", "app --token=# -n 3"},
        {"app --db-password 'x 2' in.csv", "app --db-password # in.csv"},
        {"app '--apiKey=x 3;&'", "app --apiKey=#"},
        {"env API_KEY=x4 'MODE=a b' low=x5 app n=1", "env API_KEY=# MODE=# low=# app n=1"},
        {"env -i low=x MALLOC_ARENA_MAX=2 app", "env -i low=# MALLOC_ARENA_MAX=2 app"},
        {"app postgres://u:x/@6@host/db", "app 'postgres://u:#@host/db'"},
        {"app redis://:x7@host", "app 'redis://:#@host'"},
        {"app 'http://h/?a=1&access_token=x8&b=2'", "app 'http://h/?a=1&access_token=#&b=2'"},
        {"sh -c 'A=x9 app --secret \"x 10\" go'", "sh -c 'A=# app --secret \"#\" go'"},
        {"curl -H 'Authorization: Bearer x11' -u me:x12", "curl -H 'Authorization: #' -u me:#"},
        {"live --load 'curl -H \"Authorization: Basic x13\" h'",
         "live --load 'curl -H \"Authorization: #\" h'"},
        {"app '{\"password\": \"x14\", \"n\": 1}'", "app '{\"password\": \"#\", \"n\": 1}'"},
        {"mysql -u me -px15 db", "mysql -u me -p# db"},
        {"redis-cli -a x16 ping", "redis-cli -a # ping"},
        {"app ghp_0000aaaa0000aaaa0000 aB3dE6gH9jK2mN5pQ8sT1v", "app # #"},
        {"app -pHunter17 -p x18-x18", "app -p# -p #"},
        {"app -u me -p letters", "app -u me -p #"},
        {"app --dbpass=x19 --sshKey x20 --creds x21", "app --dbpass=# --sshKey # --creds #"},
        {"app https://hooks.example/T1/x22", "app https://hooks.example/#"},
        {"sh -c 'app \"--password\" \"x-23\"; ls'", "sh -c 'app \"--password\" \"#\"; ls'"},
        {"live --load 'curl \"-u\" \"me:x-24\" -H \"Cookie: a=x25; b=x26\"'",
         "live --load 'curl \"-u\" \"me:#\" -H \"Cookie: #\"'"},
        {"app from-the-environment", "app #"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_shown(through(secrets_command, cases[i][0]), cases[i][1]);
}

static void other_commands_stay_whole(G_GNUC_UNUSED void **state) {
    static const char *const lines[] = {
        "run --keys my.keys --arms glibc:env.MY_KEY=1,pymalloc --allocator mine=lib.so",
        "python -c 'print(sorted(words, key=len))'",
        "app --max-tokens 5 --tokenizer bpe --bypass on --no-auth in.csv -p 8000",
        "gunicorn -b 127.0.0.1:8000 app:app 'http://host:80/a@b'",
        "gate 31b5e18c0ffee31b5e18c0ffee31b5e18c0ffee0 HEAD",
        "sh -c 'app --token $TOKEN'",
        "pytest -p no:cacheprovider -p xdist -p python3 -p8000 -pthread -p out/v1.2",
        "python -u app.py -p plugin",
        "/usr/bin/true",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        assert_shown(through(secrets_command, lines[i]), lines[i]);
}

static void processes_lose_their_arguments(G_GNUC_UNUSED void **state) {
    assert_shown(through(secrets_process, "/bin/python3 -S src/app.py x"), "python3 app.py");
    assert_shown(through(secrets_process, "python3 -m http.server x"), "python3 -m http.server");
    assert_shown(through(secrets_process, "sh -c 'echo x'"), "sh -c");
    assert_shown(through(secrets_process, "upload x"), "upload");
    assert_shown(through(secrets_process, "'worker: upload x/y'"), "worker:");
}

static void programs_cannot_repeat_them(G_GNUC_UNUSED void **state) {
    g_free(through(secrets_command, "app --password tiger"));
    g_free(through(secrets_process, "upload --token of-a-child"));
    assert_shown(secrets_text("tiger, tigers, of-a-child, plain-but-private: KeyError: 'a'"),
                 "#, tigers, #, #: KeyError: 'a'");
    assert_shown(secrets_text("Command '['up', '--token', 'x']' failed"),
                 "Command '['up', #]' failed");
    assert_shown(secrets_text("['-ptiger', 'atiger']"), "['-p#', 'atiger']");
    assert_shown(secrets_text("args=['up', '--token', 'x']"), "args=['up', '--token', '#']");
    g_autoptr(GString) digested = g_string_new("as tiger.");
    secrets_remove(digested);
    assert_string_equal(digested->str, "as .");
    g_autoptr(GBytes) output = g_bytes_new_static("\0tiger", 7), hidden = secrets_output(output);
    assert_shown(g_strdup((const char *)g_bytes_get_data(hidden, NULL) + 1), "#");
}

static void hidden_values_can_be_told_apart(G_GNUC_UNUSED void **state) {
    assert_shown(secrets_variable("LD_SDK_KEY=a"), "LD_SDK_KEY=#");
    assert_shown(secrets_variable("MALLOC_CONF=a"), "MALLOC_CONF=a");
    g_autofree char *a = secrets_variable("A=1"), *again = secrets_variable(a),
                    *b = secrets_variable("A=2");
    assert_int_equal(secrets_compare(a, again), SECRETS_SAME);
    assert_int_equal(secrets_compare(a, b), SECRETS_DIFFERENT);
    assert_int_equal(secrets_compare("A=hidden-0000-00000000", "A=hidden-1111-11111111"),
                     SECRETS_UNRESOLVED);
    assert_int_equal(secrets_compare("A=hidden-0000-00000000 1", "A=hidden-1111-11111111 2"),
                     SECRETS_DIFFERENT);
}

int main(void) {
    g_autoptr(scratch_folder) cache = scratch_folder_new(NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_setenv("SERVICE_TOKEN", "from-the-environment", TRUE);
    g_setenv("USE_AUTH", "true", TRUE);
    g_setenv("CUSTOMER", "plain-but-private", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_lose_their_credentials),
        cmocka_unit_test(other_commands_stay_whole),
        cmocka_unit_test(processes_lose_their_arguments),
        cmocka_unit_test(programs_cannot_repeat_them),
        cmocka_unit_test(hidden_values_can_be_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
