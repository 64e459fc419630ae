#include "options.h"

#include "hash_library.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const struct option known[] = {
    {"mode", required_argument, NULL, 'm'},
    {"set", required_argument, NULL, 's'},
    {"library", required_argument, NULL, 'l'},
    {"input", required_argument, NULL, 'i'},
    {"hash", required_argument, NULL, 'H'},
    {"output", required_argument, NULL, 'o'},
    {"hash-seed", required_argument, NULL, 'h'},
    {"perf-control", required_argument, NULL, 'c'},
    {"perf-ack", required_argument, NULL, 'a'},
    {"scale", required_argument, NULL, 'x'},
    {"min-time-ms", required_argument, NULL, 't'},
    {"seconds", required_argument, NULL, 'd'},
    {"seed", required_argument, NULL, 'r'},
    {"passes", required_argument, NULL, 'n'},
    {"settle-ms", required_argument, NULL, 'w'},
    {"paced", no_argument, NULL, 'p'},
    {"checkpoints", no_argument, NULL, 'k'},
    {"in-turns", no_argument, NULL, 'u'},
    {0},
};

static bool add_setting(runner_options *options, char *text) {
    char *equals = strchr(text, '=');
    if (equals == NULL || options->setting_count == MAX_SETTINGS)
        return false;
    *equals = '\0';
    options->settings[options->setting_count++] = (runner_setting){text, equals + 1};
    return true;
}

static bool take(runner_options *options, int option, char *text) {
    switch (option) {
    case 'm':
        options->mode = text;
        return true;
    case 's':
        return add_setting(options, text);
    case 'l':
        options->library = text;
        return true;
    case 'i':
        options->input = text;
        return true;
    case 'H':
        return hash_library_add_to_process(text);
    case 'o':
        options->output = text;
        return true;
    case 'h':
        options->hash_seed = text;
        return true;
    case 'c':
        options->perf_control = text;
        return true;
    case 'a':
        options->perf_ack = text;
        return true;
    case 'x':
        options->scale = strtod(text, NULL);
        return options->scale > 0;
    case 't':
        options->min_time_ms = strtod(text, NULL);
        return options->min_time_ms > 0;
    case 'd':
        options->seconds = strtod(text, NULL);
        return true;
    case 'r':
        options->seed = strtoull(text, NULL, 10);
        return true;
    case 'n':
        options->passes = strtoull(text, NULL, 10);
        return true;
    case 'w':
        options->settle_ms = strtoull(text, NULL, 10);
        return true;
    case 'p':
        options->paced = true;
        return true;
    case 'u':
        options->in_turns = true;
        return true;
    case 'k':
        options->checkpoints = true;
        return true;
    default:
        return false;
    }
}

bool runner_options_parse(int argc, char **argv, runner_options *options) {
    *options = (runner_options){.hash_seed = "0", .scale = 1, .min_time_ms = 5, .seed = 1};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;)
        if (!take(options, option, optarg))
            return false;
    options->workloads = argv + optind;
    options->workload_count = argc - optind;
    return options->mode != NULL;
}

const char *runner_setting_value(const runner_options *options, const char *name) {
    for (size_t i = options->setting_count; i-- > 0;)
        if (strcmp(options->settings[i].name, name) == 0)
            return options->settings[i].value;
    return NULL;
}
