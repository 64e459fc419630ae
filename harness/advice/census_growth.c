/* What piles up. A first reading finds the final release: the last high point of the live bytes,
 * before the program frees them on its way out. A second follows the kept bytes up to there. Those
 * are what the process's own work made, less what may be dead cycles. */
#include "census_pass.h"

enum {
    /* The release lies within this part of the steps, or within so many if the run is short. */
    EXIT_PARTS = 10,
    EXIT_STEPS = 5000,
    LEAST_RELEASE_BYTES = 1 << 19,
    /* The parts before the first are warm-up. */
    FIRST_PART = 2,
    FIRST_LATE_PART = 5,
    /* A burst does little but make what it keeps: it takes fewer steps a block, and less time. */
    BURST_STEPS = 5,
    BURST_BLOCK_US = 10,
    BURST_BYTES_PER_US = 40,
    /* A process that stays for longer, and for longer than the rise took, was not finishing. */
    LEAST_STAY_US = 200000,
    MARKED_RISE_DIVISOR = 20,
    /* More than it takes to stop and print a traceback. */
    LEAST_LEVEL_STEPS = 3000,
};

static void find_release(growth_watch *self, const census_pass *earlier) {
    const growth_watch *first = &earlier->growth;
    if (first->steps == 0)
        return;
    uint64_t exit_steps = MAX(first->steps / EXIT_PARTS, MIN(EXIT_STEPS, first->steps * 2 / 3));
    size_t from = (first->steps - 1 - exit_steps) / first->stride;
    size_t last = (first->steps - 1) / first->stride;
    uint64_t end_bytes = earlier->all.held->tally.live.bytes, most_bytes = end_bytes;
    for (size_t i = from; i <= last; i++)
        most_bytes = MAX(most_bytes, first->stretches[i].most_bytes);
    self->proven_births = first->stretches[from].proven_births;
    self->release_step = first->steps;
    if (most_bytes - end_bytes < LEAST_RELEASE_BYTES)
        return;
    while (first->stretches[last].most_bytes < most_bytes - (most_bytes - end_bytes) / 10)
        last--;
    self->release_step = first->stretches[last].most_step;
}

void growth_begin(census_pass *pass) {
    pass->growth = (growth_watch){.stride = 1, .part = -1};
    if (pass->earlier != NULL)
        find_release(&pass->growth, pass->earlier);
}

void growth_add(census_pass *pass, census_block *block, uint64_t bytes) {
    growth_watch *self = &pass->growth;
    block_watches of = watches_of(pass, *block);
    holder_watch *line = of.each[1];
    line->steps++;
    line->visits += block->line != self->last_line;
    self->last_line = block->line;
    line->most_live_bytes = MAX(line->most_live_bytes, line->held->tally.live.bytes);
    /* Only a full collection proves that a block is alive. */
    block->is_kept = !line->is_mostly_cycles || block->birth <= self->proven_births;
    for (size_t i = 0; block->is_kept && i < G_N_ELEMENTS(of.each); i++) {
        of.each[i]->kept.count++;
        of.each[i]->kept.bytes += bytes;
    }
}

void growth_remove(census_pass *pass, census_block block, uint64_t bytes) {
    int part = MAX(pass->growth.part, 0);
    block_watches of = watches_of(pass, block);
    for (size_t i = 0; i < G_N_ELEMENTS(of.each); i++) {
        holder_watch *each = of.each[i];
        each->kept.count--;
        each->kept.bytes -= bytes;
        each->floors[part] = MIN(each->floors[part], each->kept.bytes);
    }
}

static growth_stretch joined(growth_stretch first, growth_stretch second) {
    second.proven_births = first.proven_births;
    return first.most_bytes > second.most_bytes ? first : second;
}

static void extend_stretches(census_pass *pass) {
    growth_watch *self = &pass->growth;
    if (self->steps - 1 == self->stride * GROWTH_STRETCHES) {
        for (size_t i = 0; i < GROWTH_STRETCHES / 2; i++)
            self->stretches[i] = joined(self->stretches[2 * i], self->stretches[2 * i + 1]);
        self->stride *= 2;
    }
    growth_stretch *stretch = &self->stretches[(self->steps - 1) >> __builtin_ctzll(self->stride)];
    growth_stretch now = {pass->all.held->tally.live.bytes, self->steps,
                          pass->garbage.proven_births};
    *stretch = ((self->steps - 1) & (self->stride - 1)) == 0 ? now : joined(*stretch, now);
}

static void for_each_watch(census_pass *pass, void (*visit)(holder_watch *watch, int argument),
                           int argument) {
    visit(&pass->all, argument);
    for (guint i = 0; i < pass->line_watches->len; i++)
        visit(watch_at(pass->line_watches, i), argument);
    for (guint i = 0; i < pass->type_watches->len; i++)
        visit(watch_at(pass->type_watches, i), argument);
}

static void begin_part(holder_watch *watch, int part) {
    watch->floors[part] = watch->kept.bytes;
    watch->kept_at_release = watch->kept;
}

static bool has_stayed_since(const census_pass *pass, growth_moment moment) {
    return pass->counts->duration_us - moment.clock_us >
           MAX(LEAST_STAY_US, moment.clock_us - pass->growth.first_clock_us);
}

void growth_step(census_pass *pass) {
    growth_watch *self = &pass->growth;
    self->steps++;
    if (pass->earlier == NULL) {
        extend_stretches(pass);
        return;
    }
    growth_moment now = {self->steps, pass->counts->duration_us, pass->all.kept};
    while (self->part < GROWTH_PARTS && self->steps >= self->next_part_step) {
        for_each_watch(pass, begin_part, ++self->part);
        self->next_part_step = self->release_step * (uint64_t)(self->part + 1) / GROWTH_PARTS;
        if (self->part <= FIRST_PART)
            self->first_clock_us = now.clock_us;
        self->release = now;
        self->release_live_bytes = pass->all.held->tally.live.bytes;
    }
    if (now.kept.bytes > self->top.kept.bytes + self->top.kept.bytes / MARKED_RISE_DIVISOR) {
        self->top = now;
        self->level_steps = 0;
    }
    self->level_steps += self->part >= FIRST_PART && has_stayed_since(pass, self->top);
}

/* A part's rise is that of the level below which the kept bytes never fell again, so what comes and
 * goes adds nothing. Data that is loaded and then kept, and a cache that has filled, have no late
 * rise. A result that is built at the end rises just once. */
static uint64_t steady_rise(const holder_watch *watch, bool to_release) {
    enum { RISE_DIVISOR = 20, LATE_DIVISOR = 10 };
    uint64_t top = to_release ? watch->kept_at_release.bytes : watch->kept.bytes;
    uint64_t levels[GROWTH_PARTS + 1] = {[GROWTH_PARTS] = top};
    uint64_t level = to_release ? top : MIN(top, watch->floors[GROWTH_PARTS]);
    for (int part = GROWTH_PARTS - 1; part >= FIRST_PART; part--)
        levels[part] = level = MIN(level, watch->floors[part]);
    /* At the release the last part's temporary objects are still there, so it proves nothing. */
    int end = to_release ? GROWTH_PARTS - 1 : GROWTH_PARTS, rises = 0;
    uint64_t rise = levels[end] - levels[FIRST_PART];
    for (int part = FIRST_PART; part < end; part++)
        rises += levels[part + 1] - levels[part] > rise / RISE_DIVISOR;
    if (rises < 2 || levels[end] - levels[FIRST_LATE_PART] <= rise / LATE_DIVISOR)
        return 0;
    return MIN(top - levels[FIRST_PART], rise + rise / 2);
}

static void settle_growth(holder_watch *watch, int to_release) {
    watch->held->grown_bytes =
        MAX(steady_rise(watch, false), to_release ? steady_rise(watch, true) : 0);
}

static bool is_burst_until(const census_pass *pass, growth_moment end) {
    return end.step <= BURST_STEPS * end.kept.count + EXIT_STEPS &&
           end.clock_us <= pass->growth.first_clock_us + BURST_BLOCK_US * end.kept.count +
                               end.kept.bytes / BURST_BYTES_PER_US;
}

/* Data that a program builds in one go and then drops is no leak, even as its last act. It shows by
 * coming from one statement or from a module's own code, or by leaving survivors. */
static bool was_built_on_purpose(const census_pass *pass) {
    if (!is_burst_until(pass, pass->growth.release))
        return false;
    uint32_t leading = 0;
    for (guint i = 1; i < pass->line_watches->len; i++)
        if (watch_at(pass->line_watches, i)->kept_at_release.bytes >
            watch_at(pass->line_watches, leading)->kept_at_release.bytes)
            leading = i;
    const holder_watch *line = watch_at(pass->line_watches, leading);
    return line->visits < line->steps / 10 || line->kept.count > 0 ||
           g_strcmp0(holder_at(pass->counts->holders.lines, leading)->function, "<module>") == 0;
}

void growth_conclude(census_pass *pass) {
    const growth_watch *self = &pass->growth;
    /* A service that loads its data may make most of its blocks before it begins to serve. */
    if (pass->earlier == NULL ||
        (self->level_steps >= LEAST_LEVEL_STEPS && is_burst_until(pass, self->top)))
        return;
    uint64_t end_bytes = pass->all.held->tally.live.bytes;
    bool to_release = self->release_live_bytes >= end_bytes + LEAST_RELEASE_BYTES &&
                      !has_stayed_since(pass, self->release) &&
                      steady_rise(&pass->all, true) > steady_rise(&pass->all, false) &&
                      !was_built_on_purpose(pass);
    pass->counts->released_bytes = to_release ? self->release_live_bytes - end_bytes : 0;
    for_each_watch(pass, settle_growth, to_release);
}
