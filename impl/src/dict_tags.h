/* The design dict_index=tagged: each slot of a dict's table also has a one-byte tag, taken from its
 * key's hash, and a search examines a group of 16 tags at once. A miss then reads no entry, and
 * seldom anything but one group. Entries, their order and the sizes of tables stay CPython's.
 *
 * The tags lie just before the table's header, in the same block. They alone say which slots are in
 * use. A search ends at the first group that has an empty slot. */
#pragma once

#include <oc/dict.h>

#include <string.h>

enum { OC_TAG_EMPTY, OC_TAG_DUMMY, OC_TAG_LEAST, OC_TAGS_A_GROUP = 16 };

#ifdef __SSE2__
#include <emmintrin.h>

typedef __m128i oc_tag_group;

OC_INLINE oc_tag_group oc_tag_group_load(const uint8_t *tags) {
    return _mm_loadu_si128((const __m128i *)tags);
}

/* A bit for each slot of the group that has this tag. */
OC_INLINE unsigned oc_tag_group_matches(oc_tag_group group, uint8_t tag) {
    __m128i tags = _mm_set1_epi32((int)(tag * UINT32_C(0x01010101)));
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(group, tags));
}
#else
typedef struct oc_tag_group {
    uint64_t halves[2];
} oc_tag_group;

OC_INLINE oc_tag_group oc_tag_group_load(const uint8_t *tags) {
    oc_tag_group group;
    memcpy(&group, tags, sizeof group);
    return group;
}

/* A bit for each byte that is zero. The sum carries into the top bit of every other byte, and the
 * product gathers the eight top bits. */
OC_INLINE unsigned oc_zero_bytes(uint64_t word) {
    const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
    uint64_t tops = ~(((word & low_bits) + low_bits) | word | low_bits);
    return (unsigned)((tops >> 7) * UINT64_C(0x0102040810204080) >> 56);
}

OC_INLINE unsigned oc_tag_group_matches(oc_tag_group group, uint8_t tag) {
    uint64_t tags = tag * UINT64_C(0x0101010101010101);
    return oc_zero_bytes(group.halves[0] ^ tags) | oc_zero_bytes(group.halves[1] ^ tags) << 8;
}
#endif

OC_INLINE bool oc_dict_is_tagged(const oc_dict_keys *keys) {
    return keys->plain_log2_slots == OC_DICT_NOT_PLAIN;
}

/* A table of 8 slots has a whole group too. It holds five keys, so only its first slots are used.
 */
OC_INLINE size_t oc_tags_bytes(unsigned log2_slots) {
    return ((((size_t)1 << log2_slots) - 1) | (OC_TAGS_A_GROUP - 1)) + 1;
}

OC_INLINE uint8_t *oc_tags_of(const oc_dict_keys *keys) {
    return (uint8_t *)keys - oc_tags_bytes(keys->log2_slots);
}

/* A place on the path of groups that a hash leads along. */
typedef struct oc_tag_path {
    uint8_t *header;
    /* Where the group's tags are, counted from the header. It is negative: the number of the
     * group's first slot, with the bits of `above` set. */
    ptrdiff_t offset;
    size_t above, stride;
    uint8_t tag;
} oc_tag_path;

OC_INLINE ptrdiff_t oc_tag_group_offset(size_t bits, size_t above) {
    return (ptrdiff_t)((bits | above) & ~(size_t)(OC_TAGS_A_GROUP - 1));
}

/* An int is its own hash, so the bits are mixed first: the two halves of a product are folded. */
OC_INLINE oc_tag_path oc_tag_path_start(const oc_dict_keys *keys, oc_hash hash) {
    __extension__ unsigned __int128 product =
        (unsigned __int128)(uint64_t)hash * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (uint64_t)product ^ (uint64_t)(product >> 64);
    size_t above = SIZE_MAX << keys->log2_slots;
    unsigned tag = (unsigned)(mixed >> 56);
    return (oc_tag_path){.header = (uint8_t *)keys,
                         .offset = oc_tag_group_offset(mixed, above),
                         .above = above,
                         .tag = (uint8_t)(tag < OC_TAG_LEAST ? OC_TAG_LEAST : tag)};
}

/* Strides of 1, 2, 3... groups visit every group once. */
OC_INLINE void oc_tag_path_step(oc_tag_path *path) {
    path->stride += OC_TAGS_A_GROUP;
    path->offset = oc_tag_group_offset((size_t)path->offset + path->stride, path->above);
}

/* The first slot of the path's group. */
OC_INLINE size_t oc_tag_path_slot(oc_tag_path path) {
    return (size_t)path.offset & ~path.above;
}

/* A bit for each slot of the path's group that has this tag. */
OC_INLINE unsigned oc_tag_path_slots_with(const oc_tag_path *path, uint8_t tag) {
    return oc_tag_group_matches(oc_tag_group_load(path->header + path->offset), tag);
}

/* Tags the first empty slot or dummy on a hash's path, and returns it. */
OC_INLINE size_t oc_tags_claim(oc_dict_keys *keys, oc_hash hash) {
    for (oc_tag_path path = oc_tag_path_start(keys, hash);; oc_tag_path_step(&path)) {
        unsigned vacant = oc_tag_path_slots_with(&path, OC_TAG_EMPTY) |
                          oc_tag_path_slots_with(&path, OC_TAG_DUMMY);
        if (OC_LIKELY(vacant != 0)) {
            unsigned place = (unsigned)__builtin_ctz(vacant);
            path.header[path.offset + place] = path.tag;
            return oc_tag_path_slot(path) + place;
        }
    }
}

/* A search that can be interrupted, and its table changed, between two slots. */
typedef struct oc_tag_cursor {
    oc_tag_path path;
    /* How many slots of the group lie behind. */
    unsigned passed;
} oc_tag_cursor;

/* Gives the next slot with the path's tag; or returns false, and gives the empty slot at which the
 * path ends. Counts each group as one probe. */
OC_INLINE bool oc_tag_cursor_next(oc_tag_cursor *cursor, size_t *slot, size_t *probes) {
    oc_tag_path *path = &cursor->path;
    for (;; oc_tag_path_step(path), cursor->passed = 0) {
        *probes += cursor->passed == 0;
        unsigned ahead = oc_tag_path_slots_with(path, path->tag) & (~0u << cursor->passed);
        unsigned stops = ahead != 0 ? ahead : oc_tag_path_slots_with(path, OC_TAG_EMPTY);
        if (stops != 0) {
            cursor->passed = (unsigned)__builtin_ctz(stops) + 1;
            *slot = oc_tag_path_slot(*path) + cursor->passed - 1;
            return ahead != 0;
        }
    }
}
