/* Fuzzes everything that reads a trace. An input with the format's magic is a whole file. Any other
 * is a chunk's events, and gets valid checksums, which mutation alone would never reach. One in
 * four of those is of version 1. */
#include "census.h"
#include "scratch_trace.h"
#include "trace/replay_batch.h"

#include <string.h>

enum { MAX_INPUT_BYTES = 1 << 16, MAX_LIVE_BYTES = 1 << 24 };

/* Runs the steps before a fault too, since the workload would have run earlier batches of them. */
static void replay(trace_reader *reader, const oc_config *config) {
    static replay_batch batch;
    static uint8_t *blocks[MAX_INPUT_BYTES], born_in[MAX_INPUT_BYTES];
    const trace_outline *outline = trace_reader_outline(reader);
    if (outline->slots >= MAX_INPUT_BYTES || outline->peak_bytes > MAX_LIVE_BYTES ||
        outline->inherited_peak_bytes > MAX_LIVE_BYTES)
        return;
    if (batch.values.arena == NULL)
        replay_values_open(&batch.values, &outline->header);
    batch.reader = reader;
    batch.born_in = born_in;
    replay_batch_rewind(&batch);
    replay_heap heap = {.rt = oc_runtime_new(NULL, config), .blocks = blocks};
    for (int id = TRACE_FIRST_MODELLED_LIST; id < TRACE_LISTS; id++)
        heap.lists[id].room = heap.lists[id].capacity = 2;
    for (bool going = true; going;) {
        trace_error error;
        going =
            replay_batch_fill(&batch, config, &error) == BATCH_READY && batch.end != BATCH_AT_END;
        if (replay_heap_run(&heap, batch.steps, batch.count, &batch.values, batch.checks) !=
            STEPS_DONE)
            going = false;
    }
    replay_heap_clear(&heap, outline->slots);
    oc_runtime_free(heap.rt);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t count) {
    static scratch_trace file;
    if (file.fd == 0)
        file = scratch_trace_open();
    if (count >= MAX_INPUT_BYTES)
        return 0;
    file.version = count % 4 == 3 ? 1 : TRACE_VERSION;
    trace_chunk claims = {.operations = count, .slots = count, .peak_bytes = MAX_LIVE_BYTES};
    if (count >= 8 && memcmp(data, "OBJTRACE", 8) == 0)
        scratch_trace_set(&file, data, count);
    else
        scratch_trace_set_events(&file, claims, data, count);

    trace_error error;
    const char *warning;
    trace_check(file.path, &warning, &error);
    g_autoptr(census) counts =
        census_take(file.path, CENSUS_TWICE | (count % 2 == 0 ? CENSUS_INHERITED_APART : 0), NULL);
    trace_reader *reader = trace_reader_open(file.path, false, &error);
    if (reader == NULL)
        return 0;
    oc_config config = oc_config_default();
    config.freelist_capacity[OC_FREELIST_SET] = config.freelist_capacity[OC_FREELIST_INT2] = 2;
    config.tuple_hash = count % 2 == 0 ? OC_TUPLE_HASH_XXHASH : OC_TUPLE_HASH_LEGACY;
    replay(reader, &config);
    trace_reader_close(reader);
    return 0;
}
