/* The entry point of objbench-run-<backend>. */
#include "passes.h"

int main(int argc, char **argv) {
    static const runner_mode modes[] = {
        {"time", pass_time},
        {"memory", pass_memory},
        {"fixed", pass_fixed},
        {"breakdown", pass_breakdown},
        {"latency", pass_latency},
        {"pinned", pass_pinned},
        {0},
    };
    return runner_main(argc, argv, modes);
}
