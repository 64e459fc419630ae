/* Keys and values whose comparison fails, or changes the dicts that are being worked on. */
#include "fixture.h"

enum { OPERATIONS = 20, HASHES = 3 };

static oc_object *dicts[2];
static uint64_t seed;
static size_t mischief_left;

/* The dicts hold the only references to these, so that removing one frees it. */
static void store_puppets(oc_object *dict, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t rank = (int64_t)(next_random(&seed) % 30);
        oc_object *key = puppet_new(rank % HASHES, rank), *stored = puppet_new(0, rank % 2);
        assert_ok(oc_dict_set(rt, dict, key, stored));
        oc_decref(rt, key);
        oc_decref(rt, stored);
    }
}

static void pop_items(oc_object *dict, size_t count) {
    oc_object *pair;
    for (; count > 0 && oc_dict_pop_item(rt, dict, &pair) == OC_OK; count--)
        oc_decref(rt, pair);
}

static void delete_oldest(oc_object *dict) {
    oc_dict_item item;
    size_t position = 0;
    if (oc_dict_next(dict, &position, &item))
        assert_ok(oc_dict_delete(rt, dict, item.key));
}

static oc_status make_mischief(puppet *left, puppet *right) {
    (void)left;
    (void)right;
    if (mischief_left == 0 || next_random(&seed) % 4 != 0)
        return OC_OK;
    mischief_left--;
    puppet_hook = NULL;
    oc_object *dict = dicts[next_random(&seed) % 2];
    uint64_t choice = next_random(&seed) % 7;
    if (choice <= 1)
        oc_dict_clear(rt, dict);
    /* The new table can be of the other kind, at the old one's address. */
    if (choice == 0 && next_random(&seed) % 2 == 0)
        assert_ok(oc_dict_set(rt, dict, parse("'a'"), oc_none()));
    if (choice == 3 || choice == 4)
        pop_items(dict, 1 + next_random(&seed) % 10);
    if (choice == 1 || choice == 2 || choice == 3)
        store_puppets(dict, 1 + next_random(&seed) % 25);
    if (choice == 5)
        delete_oldest(dict);
    puppet_hook = make_mischief;
    return choice == 6 ? OC_VALUE_ERROR : OC_OK;
}

static oc_status operate(size_t operation, oc_object *key, oc_object *const *views,
                         oc_object **made) {
    oc_object *dict = dicts[0], *other = dicts[1], *borrowed;
    bool answer;
    oc_dict_location location;
    switch (operation) {
    case 0:
        return oc_dict_set(rt, dict, key, key);
    case 1:
        return oc_dict_get(rt, dict, key, &borrowed);
    case 2:
        return oc_dict_set_default(rt, dict, key, key, &borrowed);
    case 3:
        return oc_dict_pop(rt, dict, key, made);
    case 4:
        return oc_dict_locate(rt, dict, key, &location);
    case 5:
    case 6:
        return oc_dict_merge(rt, dict, other, operation == 5);
    case 7:
        return oc_dict_update(rt, dict, views[1]);
    case 8:
        return oc_dict_union(rt, dict, other, made);
    case 9:
        return oc_dict_from_keys(rt, other, key, made);
    case 10:
        return oc_object_compare(rt, dict, other, OC_EQ, &answer);
    case 11:
        return oc_object_compare(rt, views[0], views[1], OC_LE, &answer);
    case 12:
        return oc_dict_view_union(rt, views[0], other, made);
    case 13:
        return oc_dict_view_intersection(rt, views[0], views[1], made);
    case 14:
        return oc_dict_view_difference(rt, views[0], other, made);
    case 15:
        return oc_dict_view_symmetric_difference(rt, views[0], views[1], made);
    case 16:
        return oc_dict_view_symmetric_difference(rt, views[0], other, made);
    case 17:
        return oc_dict_view_is_disjoint(rt, views[0], views[1], &answer);
    case 18:
        return oc_set_difference(rt, views[2], dict, made);
    default:
        return oc_set_from_iterable(rt, other, made);
    }
}

static void assert_sound(oc_object *dict) {
    const oc_dict_keys *keys = ((oc_dict *)dict)->keys;
    size_t live = 0;
    oc_dict_item item;
    for (size_t position = 0; oc_dict_next(dict, &position, &item); live++) {
        oc_dict_location location;
        assert_ok(oc_dict_locate(rt, dict, item.key, &location));
        assert_true(location.found);
    }
    assert_int_equal(live, oc_dict_length(dict));
    assert_true(keys->entry_count + keys->usable <= 2 * oc_dict_slots(dict) / 3);
}

static void every_operation_survives_mischief(void **state) {
    (void)state;
    size_t failures = 0;
    for (uint64_t trial = 0; trial < 500 * OPERATIONS; trial++) {
        bool alike = trial / OPERATIONS % 2 == 0, of_items = trial / OPERATIONS % 4 < 2;
        oc_object *views[3], *key = puppet_new(0, 3), *made = NULL;
        for (size_t i = 0; i < 2; i++) {
            seed = alike ? trial : 2 * trial + i;
            dicts[i] = oc_dict_new(rt);
            store_puppets(dicts[i], next_random(&seed) % 24);
            delete_oldest(dicts[i]);
            views[i] = (of_items ? oc_dict_items_view : oc_dict_keys_view)(rt, dicts[i]);
        }
        assert_ok(oc_set_from_iterable(rt, dicts[1], &views[2]));
        mischief_left = 3;
        puppet_hook = make_mischief;
        oc_status status = operate(trial % OPERATIONS, key, views, &made);
        puppet_hook = NULL;
        assert_true(status == OC_OK || made == NULL);
        failures += status == OC_VALUE_ERROR || status == OC_RUNTIME_ERROR;
        oc_object *all[] = {dicts[0], dicts[1], made, views[0], views[1], views[2], key};
        for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
            if (all[i] != NULL && oc_is_dict(all[i]))
                assert_sound(all[i]);
            oc_xdecref(rt, all[i]);
        }
        oc_freelists_clear(rt);
        assert_int_equal(ledger.live_blocks, 1);
    }
    assert_in_range(failures, 500, 300 * OPERATIONS);
}

int main(void) {
    const struct CMUnitTest tests[] = {CORE_TEST(every_operation_survives_mischief)};
    return RUN_UNDER_EACH_DESIGN(tests);
}
