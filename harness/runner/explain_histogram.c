#include "explain_histogram.h"

/* Each doubling of the duration is cut into HISTOGRAM_STEPS buckets. */
static unsigned bucket_of(uint64_t duration_ns) {
    unsigned bits = 64 - (unsigned)__builtin_clzll(duration_ns | HISTOGRAM_STEPS);
    unsigned shift = bits - (HISTOGRAM_STEP_BITS + 1);
    return shift * HISTOGRAM_STEPS + (unsigned)(duration_ns >> shift);
}

static uint64_t longest_in(unsigned bucket) {
    unsigned shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;
    return ((uint64_t)(bucket - shift * HISTOGRAM_STEPS + 1) << shift) - 1;
}

void histogram_add(histogram *self, uint64_t duration_ns) {
    self->counts[bucket_of(duration_ns)]++;
    self->total++;
    if (duration_ns > self->max_ns)
        self->max_ns = duration_ns;
}

uint64_t histogram_quantile_ns(const histogram *self, unsigned thousandths) {
    uint64_t rank = (self->total * thousandths + 999) / 1000, seen = self->counts[0];
    unsigned bucket = 0;
    while (seen < rank)
        seen += self->counts[++bucket];
    return longest_in(bucket) < self->max_ns ? longest_in(bucket) : self->max_ns;
}
