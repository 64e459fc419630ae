/* Which blocks wait for the collector. All that one collection frees was dead when it began, but a
 * large structure that is dropped once may have died just before. So a line's blocks count as
 * waiting if collections free them again and again, or if they die young and as many small cycles.
 */
#include "census_pass.h"

void garbage_recall_line(holder_watch *line, const holder_watch *earlier) {
    uint64_t collected = earlier->held->collected.bytes, largest = earlier->largest_batch_bytes;
    line->makes_cycles = collected > 0 && (2 * (collected - largest) >= largest ||
                                           2 * earlier->young_bytes >= collected);
    line->is_mostly_cycles = line->makes_cycles && 2 * collected >= earlier->most_live_bytes;
}

void garbage_begin_collection(census_pass *pass, const trace_event *event) {
    garbage_watch *self = &pass->garbage;
    self->is_collecting = true;
    self->thread = event->thread;
    self->threshold = event->threshold;
    self->births_at_start = pass->births;
    self->run_bytes = self->longest_run_bytes = 0;
}

/* A majority vote finds the type's line. */
void garbage_note_cycle(census_pass *pass, census_block block) {
    pass->garbage.run_bytes = 0;
    block_watches of = watches_of(pass, block);
    if (!block.is_own || !of.each[1]->makes_cycles)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++)
        of.each[i]->held->cycles++;
    holder *type = holder_at(pass->counts->holders.types, block.type);
    const holder *line = holder_at(pass->counts->holders.lines, block.line);
    if (of.each[2]->cycle_votes == 0)
        type->cycle_line = line;
    of.each[2]->cycle_votes += type->cycle_line == line ? 1 : UINT64_MAX;
}

void garbage_note_death(census_pass *pass, census_block block, const trace_event *event) {
    garbage_watch *self = &pass->garbage;
    self->fall_bytes += event->bytes;
    if (!self->is_collecting || event->thread != self->thread ||
        block.birth > self->births_at_start || !block.is_own)
        return;
    self->run_bytes += event->bytes;
    self->longest_run_bytes = MAX(self->longest_run_bytes, self->run_bytes);

    block_watches of = watches_of(pass, block);
    holder_watch *line = of.each[1], *type = of.each[2];
    bool counts = pass->earlier == NULL || line->makes_cycles;
    if (counts && line->batch.count == 0)
        g_array_append_vals(self->batch_lines, &(uint32_t){block.line}, 1);
    if (counts && type->batch.count == 0)
        g_array_append_vals(self->batch_types, &(uint32_t){block.type}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++) {
        holder_watch *each = of.each[i];
        each->held->collected.count++;
        each->held->collected.bytes += event->bytes;
        each->batch.count += counts;
        each->batch.bytes += counts ? event->bytes : 0;
        each->young_batch_bytes += counts && block.birth > self->met_births ? event->bytes : 0;
    }
}

static void settle_batch(garbage_watch *self, holder_watch *watch, bool is_scattered,
                         bool is_largest) {
    watch->largest_batch_bytes = MAX(watch->largest_batch_bytes, watch->batch.bytes);
    watch->young_bytes += is_scattered ? watch->young_batch_bytes : 0;
    if (is_largest) {
        watch->held->waiting = watch->batch;
        g_ptr_array_add(self->waiting, watch->held);
    }
    watch->batch = (census_amount){0};
    watch->young_batch_bytes = 0;
}

void garbage_end_collection(census_pass *pass, bool is_full) {
    garbage_watch *self = &pass->garbage;
    census *counts = pass->counts;
    bool is_scattered = 4 * self->longest_run_bytes < pass->all.batch.bytes;
    bool is_largest =
        pass->earlier != NULL && pass->all.batch.bytes > pass->all.held->waiting.bytes;
    if (is_largest) {
        while (self->waiting->len > 0)
            ((holding *)g_ptr_array_steal_index(self->waiting, self->waiting->len - 1))->waiting =
                (census_amount){0};
        counts->gc_threshold = self->threshold;
    }
    for (guint i = 0; i < self->batch_lines->len; i++)
        settle_batch(self,
                     watch_at(pass->line_watches, g_array_index(self->batch_lines, uint32_t, i)),
                     is_scattered, is_largest);
    for (guint i = 0; i < self->batch_types->len; i++)
        settle_batch(self,
                     watch_at(pass->type_watches, g_array_index(self->batch_types, uint32_t, i)),
                     is_scattered, is_largest);
    settle_batch(self, &pass->all, is_scattered, is_largest);
    g_array_set_size(self->batch_lines, 0);
    g_array_set_size(self->batch_types, 0);
    self->is_collecting = false;
    self->met_births = pass->births;
    if (is_full)
        self->proven_births = pass->births;
}
