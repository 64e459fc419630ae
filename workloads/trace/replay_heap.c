/* Objects stay untracked: the trace says when each dies, so no collector need find them. */
#include "replay_heap.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(oc_gc_head) + sizeof(oc_tuple) == TRACE_TUPLE_BASE_BYTES &&
                   (int)TRACE_LIST_TUPLE_1 == OC_FREELIST_TUPLE &&
                   (int)TRACE_LIST_INT == OC_FREELIST_INT,
               "the trace's tuples must be objcore's");

oc_freelist_id replay_core_list(trace_list list) {
    switch (list) {
    case TRACE_LIST_INT2:
        return OC_FREELIST_INT2;
    case TRACE_LIST_FLOAT:
        return OC_FREELIST_FLOAT;
    case TRACE_LIST_SET:
    case TRACE_LIST_FROZENSET:
        return OC_FREELIST_SET;
    case TRACE_LIST_LIST:
        return OC_FREELIST_LIST;
    case TRACE_LIST_LIST_ITER:
        return OC_FREELIST_LIST_ITER;
    case TRACE_LIST_TUPLE_ITER:
        return OC_FREELIST_TUPLE_ITER;
    case TRACE_LIST_DICT:
        return OC_FREELIST_DICT;
    case TRACE_LIST_DICT_KEYS:
        return OC_FREELIST_DICT_KEYS;
    default:
        return list <= TRACE_LIST_INT ? (oc_freelist_id)list : OC_FREELIST_COUNT;
    }
}

/* Reaches every page of a block that is no larger than one. */
static inline void touch(uint8_t *block, size_t bytes, uint32_t slot) {
    block[bytes - 1] = 1;
    block[bytes / 2] = 1;
    block[0] = (uint8_t)slot;
}

static void touch_pages(uint8_t *block, size_t from, size_t to) {
    for (size_t offset = from; offset < to; offset += REPLAY_PAGE_BYTES)
        block[offset] = 1;
    block[to - 1] = 1;
}

static inline uint8_t *collected_block(oc_object *object) {
    return object == NULL ? NULL : (uint8_t *)oc_gc_head_of(object);
}

static inline void fill_tuple(oc_object *tuple, size_t length) {
    for (size_t i = 0; i < length; i++)
        oc_tuple_set_item(tuple, i, oc_none());
}

static uint8_t *new_other(oc_runtime *rt, trace_list list) {
    if (list == TRACE_LIST_INT2)
        return (uint8_t *)oc_int_from_i64(rt, INT64_C(1) << OC_DIGIT_BITS);
    oc_object *set = list == TRACE_LIST_SET ? oc_set_new(rt) : oc_frozenset_new(rt);
    if (set != NULL)
        oc_gc_untrack(set);
    return collected_block(set);
}

static void adopt(uint8_t *block, trace_list list) {
    memset(block, 0, trace_lists[list].block_bytes);
    oc_object *object = (oc_object *)(block + replay_object_offset(list));
    object->word = 1;
    if (list <= TRACE_LIST_TUPLE_20) {
        object->type = &oc_tuple_type;
        ((oc_tuple *)object)->length = list + 1;
        fill_tuple(object, list + 1);
    } else if (list == TRACE_LIST_FLOAT) {
        object->type = &oc_float_type;
    } else if (list == TRACE_LIST_INT || list == TRACE_LIST_INT2) {
        object->type = &oc_int_type;
        ((oc_int *)object)->tag = (uintptr_t)(list == TRACE_LIST_INT ? 1 : 2) << OC_INT_COUNT_SHIFT;
    } else {
        oc_set *set = (oc_set *)object;
        object->type = list == TRACE_LIST_SET ? &oc_set_type : &oc_frozenset_type;
        set->table = set->inline_table;
        set->mask = OC_SET_INLINE_SLOTS - 1;
    }
}

static inline uint8_t *pop(replay_list *list, const oc_allocator *allocator, size_t bytes) {
    void **block = list->top;
    if (block == NULL) {
        OC_COUNT(list->misses);
        return allocator->alloc(allocator->ctx, bytes);
    }
    OC_COUNT(list->hits);
    list->top = *block;
    list->room++;
    return (uint8_t *)block;
}

static inline void push(replay_list *list, const oc_allocator *allocator, void *block) {
    if (list->room == 0) {
        allocator->release(allocator->ctx, block);
        return;
    }
    *(void **)block = list->top;
    list->top = block;
    list->room--;
}

static inline void note_length_by_size(replay_heap *heap, size_t bytes) {
#ifdef OC_COUNTING
    oc_freelist_id id = oc_size_list_of(bytes);
    uint32_t *longest = &heap->longest_by_size[id - OC_FREELIST_SIZE];
    if (oc_freelist_length(heap->rt, id) > *longest)
        *longest = (uint32_t)oc_freelist_length(heap->rt, id);
#else
    (void)heap;
    (void)bytes;
#endif
}

static inline void note_length(replay_heap *heap, trace_list id) {
#ifdef OC_COUNTING
    note_length_by_size(heap, trace_lists[id].block_bytes);
    replay_list *list = &heap->lists[id];
    uint32_t length = id < TRACE_FIRST_MODELLED_LIST
                          ? (uint32_t)oc_freelist_length(heap->rt, replay_core_list(id))
                          : list->capacity - list->room;
    if (length > list->longest)
        list->longest = length;
#else
    (void)heap;
    (void)id;
#endif
}

static void clear_lists(replay_heap *heap) {
    const oc_allocator *allocator = &heap->rt->allocator;
    oc_freelists_clear(heap->rt);
    for (int id = TRACE_FIRST_MODELLED_LIST; id < TRACE_LISTS; id++) {
        replay_list *list = &heap->lists[id];
        while (list->top != NULL) {
            void **block = list->top;
            list->top = *block;
            allocator->release(allocator->ctx, block);
        }
        list->room = list->capacity;
    }
}

/* A native block is at least 2 bytes and so has an even address, as has every other. */
static inline uint8_t *start_of(uint8_t *slot_value) {
    return (uintptr_t)slot_value & 1 ? slot_value - 1 : slot_value;
}

static void note_native(const replay_heap *heap, void *block, size_t bytes) {
    if (heap->note_native != NULL)
        heap->note_native(block, bytes);
}

static void free_native(const replay_heap *heap, uint8_t *slot_value) {
    note_native(heap, start_of(slot_value), 0);
    free(start_of(slot_value));
}

/* Gives the slot's new value, or NULL. */
static uint8_t *run_native(const replay_heap *heap, const replay_step *step) {
    void *block = NULL;
    if (step->kind == STEP_NATIVE_RESIZE) {
        note_native(heap, start_of(heap->blocks[step->slot]), 0);
        block = realloc(start_of(heap->blocks[step->slot]), step->bytes);
    } else if (step->list < NATIVE_ALIGNED) {
        block = step->list == NATIVE_CALLOC ? calloc(1, step->bytes) : malloc(step->bytes);
    } else {
        size_t alignment = (size_t)1 << (step->list - NATIVE_ALIGNED);
        if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment,
                           step->bytes) != 0)
            block = NULL;
    }
    if (block == NULL)
        return NULL;
    note_native(heap, block, step->bytes);
    if (step[1].bytes < step->bytes)
        touch_pages(block, step[1].bytes, step->bytes);
    return (uint8_t *)block + 1;
}

void replay_heap_clear(replay_heap *heap, size_t slots) {
    const oc_allocator *allocator = &heap->rt->allocator;
    for (size_t slot = 0; slot < slots; slot++) {
        if (heap->blocks[slot] != start_of(heap->blocks[slot]))
            free_native(heap, heap->blocks[slot]);
        else if (heap->blocks[slot] != NULL)
            allocator->release(allocator->ctx, heap->blocks[slot]);
        heap->blocks[slot] = NULL;
    }
    clear_lists(heap);
}

/* The program reads a block as it dies. So must we, or an allocator that keeps its own lists
 * outside the blocks would be spared a cache miss that the others pay. */
static inline uint8_t *vacate(uint8_t **slot, uint64_t *checksum) {
    uint8_t *block = *slot;
    *slot = NULL;
    *checksum = *checksum * 31 + block[0];
    return block;
}

/* Inlined into its caller, the loop would lose registers. */
__attribute__((noinline)) replay_steps_status
replay_heap_run(replay_heap *heap, const replay_step *steps, size_t count,
                const replay_values *values, const replay_check *checks) {
    oc_runtime *const rt = heap->rt;
    const oc_allocator *const allocator = &rt->allocator;
    uint8_t **const blocks = heap->blocks;
    uint64_t checksum = heap->checksum;
    for (const replay_step *step = steps, *end = steps + count; step < end; step++) {
        __builtin_prefetch(&blocks[step[REPLAY_LOOKAHEAD].slot]);
        const uint32_t slot = step->slot;
        const size_t bytes = step->bytes;
        uint8_t *block;
        switch ((replay_step_kind)step->kind) {
        case STEP_ALLOC:
            if ((block = allocator->alloc(allocator->ctx, bytes)) != NULL)
                touch(block, bytes, slot);
            break;
        case STEP_ALLOC_PAGES:
            if ((block = allocator->alloc(allocator->ctx, bytes)) != NULL)
                touch_pages(block, 0, bytes);
            break;
        case STEP_ALLOC_ZEROED:
            if ((block = allocator->zalloc(allocator->ctx, bytes)) != NULL)
                touch_pages(block, 0, bytes);
            break;
        case STEP_RESIZE:
            block = allocator->resize(allocator->ctx, blocks[slot],
                                      step++->list ? oc_size_class_bytes(bytes) : bytes);
            if (block != NULL && bytes > step->bytes)
                touch_pages(block, step->bytes, bytes);
            break;
        case STEP_FREE:
            allocator->release(allocator->ctx, vacate(&blocks[slot], &checksum));
            continue;
        case STEP_ALLOC_LARGE:
            if ((block = allocator->alloc(allocator->ctx, bytes)) != NULL)
                block[0] = 1;
            break;
        case STEP_ALLOC_LARGE_ZEROED:
            if ((block = allocator->zalloc(allocator->ctx, bytes)) != NULL)
                block[0] = 1;
            break;
        case STEP_TOUCH:
            step++;
            touch_pages(start_of(blocks[slot]), step->bytes, bytes);
            continue;
        case STEP_NATIVE_ALLOC:
        case STEP_NATIVE_RESIZE:
            block = run_native(heap, step++);
            break;
        case STEP_NATIVE_FREE:
            free_native(heap, blocks[slot]);
            blocks[slot] = NULL;
            continue;
        case STEP_NEW_TUPLE: {
            oc_object *tuple = oc_tuple_alloc(rt, step->list + 1u);
            if (tuple != NULL)
                fill_tuple(tuple, step->list + 1u);
            block = collected_block(tuple);
            break;
        }
        case STEP_NEW_INT:
            block = (uint8_t *)oc_int_from_i64(rt, OC_SMALL_INT_LIMIT + 1);
            break;
        case STEP_NEW_FLOAT:
            block = (uint8_t *)oc_float_new(rt, 0.5);
            break;
        case STEP_NEW_OTHER:
            block = new_other(rt, step->list);
            break;
        case STEP_ADOPT:
            adopt(blocks[slot], step->list);
            continue;
        case STEP_DECREF:
            oc_decref(rt, (oc_object *)(vacate(&blocks[slot], &checksum) + bytes));
            note_length(heap, step->list);
            continue;
        case STEP_POP:
            if ((block = pop(&heap->lists[step->list], allocator, bytes)) != NULL)
                touch(block, bytes, slot);
            break;
        case STEP_PUSH:
            push(&heap->lists[step->list], allocator, vacate(&blocks[slot], &checksum));
            note_length(heap, step->list);
            continue;
        case STEP_CLEAR_LISTS:
            clear_lists(heap);
            continue;
        case STEP_CHECK:
            if (!replay_check_holds(values, checks))
                return STEPS_MISMATCH;
            checksum = checksum * 31 + (uint64_t)checks++->expected;
            continue;
        case STEP_TAKE_BY_SIZE:
            if ((block = oc_size_lists_take(rt, bytes)) != NULL)
                touch(block, bytes, slot);
            break;
        case STEP_TAKE_BY_SIZE_ZEROED:
            if ((block = oc_size_lists_take(rt, bytes)) != NULL)
                touch_pages(memset(block, 0, bytes), 0, bytes);
            break;
        case STEP_GIVE_BY_SIZE:
            oc_size_lists_give(rt, vacate(&blocks[slot], &checksum), bytes);
            note_length_by_size(heap, bytes);
            continue;
        default:
            __builtin_unreachable();
        }
        if (block == NULL)
            return STEPS_OUT_OF_MEMORY;
        blocks[slot] = block;
    }
    heap->checksum = checksum;
    return STEPS_DONE;
}
