/* CPython 3.14's cached ints, and the design small_ints=N: a longer table of them. */
#include "small_ints.h"

#include "scalar.h"

#include <pthread.h>
#include <string.h>

#define CACHED(sign, count, magnitude)                                                             \
    {                                                                                              \
        OC_STATIC_HEAD(&oc_int_type), (count) << OC_INT_COUNT_SHIFT | OC_INT_CACHED | (sign), {    \
            magnitude                                                                              \
        }                                                                                          \
    }
#define NEGATIVE(magnitude) CACHED(OC_INT_NEGATIVE, 1, magnitude)
#define POSITIVE(magnitude) CACHED(OC_INT_POSITIVE, 1, magnitude)

static oc_int usual[OC_SMALL_INT_MAX - OC_SMALL_INT_MIN + 1] = {
    NEGATIVE(5),
    NEGATIVE(4),
    NEGATIVE(3),
    NEGATIVE(2),
    NEGATIVE(1),
    CACHED(OC_INT_ZERO, 0, 0),
    OC_EACH_128(POSITIVE, 1),
    OC_EACH_128(POSITIVE, 129),
};

/* Filled only as far as a runtime has asked, so the rest takes no memory. */
static oc_int longer[OC_SMALL_INT_LIMIT - OC_SMALL_INT_MIN + 1];
static uint32_t filled_to;
static pthread_mutex_t filling = PTHREAD_MUTEX_INITIALIZER;

oc_int *oc_small_ints_up_to(uint32_t most) {
    if (most <= OC_SMALL_INT_MAX)
        return usual;
    pthread_mutex_lock(&filling);
    if (filled_to == 0) {
        memcpy(longer, usual, sizeof usual);
        filled_to = OC_SMALL_INT_MAX;
    }
    while (filled_to < most) {
        filled_to++;
        longer[filled_to - OC_SMALL_INT_MIN] = (oc_int)POSITIVE(filled_to);
    }
    pthread_mutex_unlock(&filling);
    return longer;
}
