/* The two choices of hash, as the survey measures and stores them. */
#pragma once

#include "key_families.h"

#define SURVEY_VERSION 1
/* Frozensets have one other hash. It is not timed here, and its findings go beside CPython's. */
#define FROZENSET_SETTING "frozenset_hash"
#define FROZENSET_OTHER_HASH "mixed"

enum { HASH_KINDS = 2, TIMED_SIZES = 3 };

typedef struct {
    family_kind families;
    const char *setting, *noun;
    /* The survey's members for it. */
    const char *families_member, *avalanche_member;
    /* The first is the one plotted against quality. A NULL workload ends the list. */
    struct {
        const char *workload, *title;
    } timed[TIMED_SIZES + 1];
} hash_kind;

extern const hash_kind hash_kinds[HASH_KINDS];
