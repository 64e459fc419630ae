#include "passes.h"

bool pass_breakdown(sample *self) {
    return sample_fail(self, "not built");
}

bool pass_latency(sample *self) {
    return sample_fail(self, "not built");
}
