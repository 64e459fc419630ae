/* objbench-floor [ROUNDS]: times lookups in our set and dicts beside Boost's unordered_flat_map.
 *
 * All hold the same boxed keys, hash and compare them with the core's inline code, and are asked
 * through one call a lookup. Probes equal a key but are other objects. The tables take turns in
 * shuffled order, in one process, so an interval covers the rounds and not the heap's layout. */
extern "C" {
#include "equality.h"
#include "stats.h"
}

#include <oc/oc.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string>
#include <vector>

namespace {

/* The cycle of probes is too long for a branch predictor to learn. */
constexpr size_t CYCLE = 1 << 19, TURN = CYCLE / 4, MOST_CACHED_KEYS = 10000;

oc_runtime *rt, *tagged_rt;

void require(bool condition, const char *problem) {
    if (!condition) {
        std::fprintf(stderr, "objbench-floor: %s\n", problem);
        std::exit(3);
    }
}

struct boxed_hash {
    size_t operator()(oc_object *key) const {
        oc_hash hash = 0;
        require(oc_object_hash(rt, key, &hash) == OC_OK, "a key has no hash");
        return static_cast<size_t>(hash);
    }
};

struct boxed_equal {
    bool operator()(oc_object *left, oc_object *right) const {
        if (left == right)
            return true;
        if (oc_is_str(left) && oc_is_str(right))
            return oc_same_ascii(left, right) || oc_str_equal(left, right);
        return oc_same_compact_int(left, right) || oc_items_equal(rt, left, right) == 1;
    }
};

using boost_map = boost::unordered_flat_map<oc_object *, oc_object *, boxed_hash, boxed_equal>;

__attribute__((noinline)) bool in_boost(void *table, oc_object *key) {
    return static_cast<boost_map *>(table)->contains(key);
}

__attribute__((noinline)) bool in_set(void *table, oc_object *key) {
    bool found = false;
    return oc_set_contains(rt, static_cast<oc_object *>(table), key, &found) == OC_OK && found;
}

template <oc_runtime **runtime>
__attribute__((noinline)) bool in_dict(void *table, oc_object *key) {
    bool found = false;
    return oc_dict_contains(*runtime, static_cast<oc_object *>(table), key, &found) == OC_OK &&
           found;
}

struct arm {
    void *table;
    bool (*contains)(void *table, oc_object *key);
};

enum { BOOST, SET, DICT, TAGGED, ARMS };

/* Different ids give different keys. */
oc_object *make_key(bool is_str, size_t id) {
    const uint64_t mask = (1 << 29) - 1;
    uint64_t bits = id * 0x2545f491 & mask;
    bits = (bits ^ bits >> 15) * 0x1b873593 & mask;
    int64_t value = 1000 + static_cast<int64_t>(bits ^ bits >> 13);
    std::string text = "key-" + std::to_string(value);
    oc_object *key = nullptr;
    oc_status status =
        is_str ? oc_str_from_utf8(rt, text.data(), text.size(), &key) : oc_int_box(rt, value, &key);
    require(status == OC_OK, "out of memory");
    boxed_hash{}(key);
    return key;
}

/* A program holds the key that it looks up, so probes are few enough to stay in the cache, or else
 * lie in the order of their use. */
std::vector<oc_object *> make_probes(bool is_str, size_t keys, bool hit, std::mt19937_64 &random) {
    size_t first = hit ? 0 : keys;
    std::vector<oc_object *> pool, probes;
    for (size_t id = 0; keys <= MOST_CACHED_KEYS && id < keys; id++)
        pool.push_back(make_key(is_str, first + id));
    for (size_t i = 0; i < CYCLE; i++)
        probes.push_back(pool.empty() ? make_key(is_str, first + random() % keys)
                                      : oc_incref(pool[random() % keys]));
    for (oc_object *key : pool)
        oc_decref(rt, key);
    return probes;
}

double cpu_ns() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

double time_turn(arm self, oc_object *const *probes, bool hit) {
    size_t found = 0;
    double start = cpu_ns();
    for (size_t i = 0; i < TURN; i++)
        found += self.contains(self.table, probes[i]);
    double elapsed = cpu_ns() - start;
    require(found == (hit ? TURN : 0), "a lookup gave a wrong answer");
    return elapsed / TURN;
}

void print_ratio(const std::vector<double> &times, const std::vector<double> &reference) {
    std::vector<double> ratios;
    for (size_t i = 0; i < times.size(); i++)
        ratios.push_back(times[i] / reference[i]);
    stats_estimate ratio = stats_median_estimate(ratios.data(), ratios.size());
    std::printf("  %.2f (%.2f-%.2f)", ratio.value, ratio.low, ratio.high);
}

void measure(const std::array<arm, ARMS> &arms, const std::vector<oc_object *> &probes, bool hit,
             long rounds, std::mt19937_64 &random) {
    std::array<std::vector<double>, ARMS> times;
    std::array<size_t, ARMS> order = {BOOST, SET, DICT, TAGGED};
    for (long round = 0; round < rounds; round++) {
        std::shuffle(order.begin(), order.end(), random);
        oc_object *const *half = probes.data() + round % 2 * 2 * TURN;
        for (size_t a : order) {
            /* The first turn wins back the caches from the arm before. */
            time_turn(arms[a], half, hit);
            times[a].push_back(time_turn(arms[a], half + TURN, hit));
        }
    }
    for (const std::vector<double> &each : times)
        std::printf(" %7.1f", stats_median(each.data(), each.size()));
    for (size_t a : {SET, DICT, TAGGED})
        print_ratio(times[a], times[BOOST]);
    print_ratio(times[TAGGED], times[DICT]);
    std::printf("\n");
}

void measure_keys(bool is_str, size_t keys, long rounds) {
    boost_map map;
    oc_object *set = oc_set_new(rt), *dict = oc_dict_new(rt), *tagged = oc_dict_new(tagged_rt);
    require(set != nullptr && dict != nullptr && tagged != nullptr, "out of memory");
    for (size_t id = 0; id < keys; id++) {
        oc_object *key = make_key(is_str, id);
        map.emplace(key, key);
        require(oc_set_add(rt, set, key) == OC_OK && oc_dict_set(rt, dict, key, key) == OC_OK &&
                    oc_dict_set(tagged_rt, tagged, key, key) == OC_OK,
                "out of memory");
        oc_decref(rt, key);
    }
    std::mt19937_64 random(1);
    for (bool hit : {true, false}) {
        std::vector<oc_object *> probes = make_probes(is_str, keys, hit, random);
        std::printf("%7zu %s %-4s", keys, is_str ? "strs" : "ints", hit ? "hit" : "miss");
        measure({{{&map, in_boost},
                  {set, in_set},
                  {dict, in_dict<&rt>},
                  {tagged, in_dict<&tagged_rt>}}},
                probes, hit, rounds, random);
        for (oc_object *probe : probes)
            oc_decref(rt, probe);
    }
    oc_decref(tagged_rt, tagged);
    oc_decref(rt, dict);
    oc_decref(rt, set);
}

} // namespace

int main(int argc, char **argv) {
    char *rest = nullptr;
    long rounds = argc == 2 ? std::strtol(argv[1], &rest, 10) : 15;
    if (argc > 2 || rounds < 6 || (rest != nullptr && *rest != '\0')) {
        std::fprintf(stderr, "usage: objbench-floor [ROUNDS], with 6 rounds or more\n");
        return 2;
    }
    oc_config tagged = oc_config_default();
    tagged.tagged_dict_index = true;
    rt = oc_runtime_new(nullptr, nullptr);
    tagged_rt = oc_runtime_new(nullptr, &tagged);
    require(rt != nullptr && tagged_rt != nullptr, "out of memory");
    std::printf("%-17s %7s %7s %7s %7s  %-16s  %-16s  %-16s  %s\n", "ns a lookup", "Boost", "set",
                "dict", "tagged", "set/Boost", "dict/Boost", "tagged/Boost", "tagged/dict");
    for (size_t keys : {1000, 1000000})
        for (bool is_str : {false, true})
            measure_keys(is_str, keys, rounds);
    oc_runtime_free(tagged_rt);
    oc_runtime_free(rt);
}
