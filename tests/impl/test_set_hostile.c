/* Keys whose comparison fails, or changes the sets that are being worked on. */
#include "fixture.h"

enum { OPERATIONS = 18, HASHES = 3 };

static oc_object *sets[2];
static uint64_t seed;
static size_t mischief_left;

/* The sets hold the only references to these, so that removing one frees it. */
static void add_puppets(oc_object *set, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t rank = (int64_t)(next_random(&seed) % 30);
        oc_object *key = puppet_new(rank % HASHES, rank);
        assert_ok(oc_set_add(rt, set, key));
        oc_decref(rt, key);
    }
}

static void pop_keys(oc_object *set, size_t count) {
    oc_object *key;
    for (; count > 0 && oc_set_pop(rt, set, &key) == OC_OK; count--)
        oc_decref(rt, key);
}

static oc_status make_mischief(puppet *left, puppet *right) {
    (void)left;
    (void)right;
    if (mischief_left == 0 || next_random(&seed) % 4 != 0)
        return OC_OK;
    mischief_left--;
    puppet_hook = NULL;
    oc_object *set = sets[next_random(&seed) % 2];
    uint64_t choice = next_random(&seed) % 5;
    if (choice <= 1)
        assert_ok(oc_set_clear(rt, set));
    if (choice == 1 || choice == 2)
        add_puppets(set, 1 + next_random(&seed) % 25);
    if (choice == 3)
        pop_keys(set, 1 + next_random(&seed) % 10);
    puppet_hook = make_mischief;
    return choice == 4 ? OC_RUNTIME_ERROR : OC_OK;
}

static oc_status operate(size_t operation, oc_object *set, oc_object *other, oc_object *key,
                         oc_object **made) {
    bool answer;
    oc_set_location location;
    switch (operation) {
    case 0:
        return oc_set_add(rt, set, key);
    case 1:
        return oc_set_contains(rt, set, key, &answer);
    case 2:
        return oc_set_discard(rt, set, key, NULL);
    case 3:
        return oc_set_locate(rt, set, key, &location);
    case 4:
        return oc_set_add_batch(rt, set, &key, 1);
    case 5:
        return oc_set_union(rt, set, other, made);
    case 6:
        return oc_set_intersection(rt, set, other, made);
    case 7:
        return oc_set_difference(rt, set, other, made);
    case 8:
        return oc_set_symmetric_difference(rt, set, other, made);
    case 9:
        return oc_set_update(rt, set, other);
    case 10:
        return oc_set_intersection_update(rt, set, other);
    case 11:
        return oc_set_difference_update(rt, set, other);
    case 12:
        return oc_set_symmetric_difference_update(rt, set, other);
    case 13:
        return oc_set_is_subset(rt, set, other, &answer);
    case 14:
        return oc_set_is_superset(rt, set, other, &answer);
    case 15:
        return oc_set_is_disjoint(rt, set, other, &answer);
    case 16:
        return oc_object_compare(rt, set, other, OC_EQ, &answer);
    default:
        return oc_frozenset_from_iterable(rt, other, made);
    }
}

static void assert_sound(oc_object *object) {
    const oc_set *set = (oc_set *)object;
    size_t live = 0, filled = 0;
    for (size_t i = 0; i <= set->mask; i++) {
        filled += set->table[i].key != NULL;
        if (oc_set_entry_is_live(&set->table[i])) {
            live++;
            assert_true(has_key(object, set->table[i].key));
        }
    }
    assert_int_equal(live, set->used);
    assert_int_equal(filled, set->fill);
    assert_true(filled <= set->mask);
}

static void every_operation_survives_mischief(void **state) {
    (void)state;
    size_t failures = 0;
    for (uint64_t trial = 0; trial < 1000 * OPERATIONS; trial++) {
        seed = trial;
        for (size_t i = 0; i < 2; i++) {
            sets[i] = oc_set_new(rt);
            add_puppets(sets[i], next_random(&seed) % 24);
            pop_keys(sets[i], next_random(&seed) % 4);
        }
        oc_object *key = puppet_new(0, 3), *other = sets[1], *made = NULL;
        if (next_random(&seed) % 3 == 0)
            assert_ok(oc_object_iter(rt, sets[1], &other));
        else
            oc_incref(other);
        mischief_left = 3;
        puppet_hook = make_mischief;
        oc_status status = operate(trial % OPERATIONS, sets[0], other, key, &made);
        puppet_hook = NULL;
        assert_true(status == OC_OK || (status == OC_RUNTIME_ERROR && made == NULL));
        failures += status != OC_OK;
        oc_object *results[] = {sets[0], sets[1], made};
        for (size_t i = 0; i < 3 && results[i] != NULL; i++) {
            assert_sound(results[i]);
            oc_decref(rt, results[i]);
        }
        oc_decref(rt, other);
        oc_decref(rt, key);
        oc_freelists_clear(rt);
        assert_int_equal(ledger.live_blocks, 1);
    }
    assert_in_range(failures, 1000, 500 * OPERATIONS);
}

static oc_status take_the_dummy(puppet *left, puppet *right) {
    (void)left;
    (void)right;
    puppet_hook = NULL;
    return oc_set_add(rt, sets[0], value("8"));
}

static void a_dummy_that_a_comparison_reused_is_not_overwritten(void **state) {
    (void)state;
    oc_object *set = sets[0] = value("{0}");
    assert_ok(oc_set_add(rt, set, keep(puppet_new(0, 1))));
    assert_ok(oc_set_remove(rt, set, value("0")));
    puppet_hook = take_the_dummy;
    assert_ok(oc_set_add(rt, set, keep(puppet_new(0, 2))));
    assert_true(has_key(set, value("8")));
    assert_sound(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(every_operation_survives_mischief),
        CORE_TEST(a_dummy_that_a_comparison_reused_is_not_overwritten),
    };
    return RUN_UNDER_EACH_DESIGN(tests);
}
