/* watch COMMAND...: runs it as live and gate do, and prints what was measured as JSON. It must lie
 * as deep in the build as objbench does, to find the keeper. */
#include "json_file.h"
#include "programs.h"

int main(G_GNUC_UNUSED int argc, char **argv) {
    interrupts_catch();
    g_auto(program_outcome) outcome = {0};
    if (!program_run(&(program){.argv = (const char *const *)argv + 1}, &outcome, NULL))
        return 3;
    g_autoptr(json_object) root = json_object_new_object();
    json_add_number(root, "peak_kib", outcome.memory.peak_pss_bytes / 1024);
    json_add_number(root, "mean_kib", outcome.memory.mean_pss_bytes / 1024);
    json_add_number(root, "cpu_ms", outcome.cpu_ns / 1e6);
    json_add_number(root, "wall_ms", outcome.wall_ns / 1e6);
    json_add_number(root, "sampling_ms", outcome.sampling_cpu_ns / 1e6);
    json_add_number(root, "points", outcome.timeline->len);
    json_add_text(root, "memory_missing", outcome.memory.missing);
    json_add_text(root, "cpu_missing", outcome.cpu_missing);
    g_print("%s\n", json_object_to_json_string(root));
    return outcome.exit_status;
}
