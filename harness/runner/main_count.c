/* The entry point of objbench-count. Counts do not depend on the backend, so one runner serves. */
#include "passes.h"

int main(int argc, char **argv) {
    static const runner_mode modes[] = {{"count", pass_count}, {0}};
    return runner_main(argc, argv, modes);
}
