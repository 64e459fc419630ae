/* The format: bytes written out from its documentation, round trips, and every kind of damage. */
#include "unit.h"

#include "scratch_trace.h"
#include "trace_reader.h"
#include "trace_writer.h"

#include <glib.h>
#include <unistd.h>

static scratch_trace file;

static trace_event next_event(trace_reader *reader) {
    trace_event event;
    trace_error error;
    if (!trace_read(reader, &event, &error))
        fail_msg("%s", error.text);
    return event;
}

static void expect_refusal(const char *cause) {
    trace_error error;
    const char *warning;
    assert_false(trace_check(file.path, &warning, &error));
    if (strstr(error.text, cause) == NULL)
        fail_msg("'%s' does not say '%s'", error.text, cause);
}

static void crc_is_the_standard_one(void **state) {
    (void)state;
    assert_int_equal(trace_crc32((const uint8_t *)"123456789", 9), 0xcbf43926);
}

static void reads_the_documented_example(void **state) {
    (void)state;
    static const uint8_t events[] = {0x41, 0x01, 0x00, 0xac, 0x02, 0x81, 0x02, 0x0c, 0x00};
    trace_chunk claims = {.operations = 4, .slots = 2, .peak_operation = 2, .peak_bytes = 364};
    scratch_trace_set_events(&file, claims, events, sizeof events);
    trace_error error;
    trace_reader *reader = trace_reader_open(file.path, false, &error);
    assert_non_null(reader);
    trace_event pair = next_event(reader), array = next_event(reader);
    assert_true(pair.kind == TRACE_TAKE && pair.list == TRACE_LIST_TUPLE_1 + 1 && pair.bytes == 64);
    assert_true(array.kind == TRACE_ALLOC && array.domain == TRACE_MEM && array.bytes == 300);
    trace_event give = next_event(reader), release = next_event(reader);
    assert_true(give.kind == TRACE_GIVE && give.slot == pair.slot);
    assert_true(release.kind == TRACE_FREE && release.slot == array.slot);
    assert_int_equal(next_event(reader).ending, TRACE_ENDED_WITH_FILE);
    trace_reader_close(reader);
}

static void reads_the_events_of_version_2(void **state) {
    (void)state;
    // clang-format off
    static const uint8_t events[] = {
        0x27, 1, 'a', 0x27, 1, 'f',   /* texts 1 and 2 */
        0x28, 1, 2, 7, 0,             /* site 1: the program's own line 7 */
        0x28, 2, 2, 9, 2,             /* site 2: a library's line 9, called from site 1 */
        0x2d, 5, 0x2c, 2,             /* on thread 5, at site 2 */
        0x24, 6, 0, 0x80, 0x80, 0x10, /* 256 KiB, aligned to 64 */
        0x25, 0, 10, 90,              /* a touch */
        0x29, 1, 3, 4,                /* 3 lookups of tuples, 4 unequal comparisons */
        0x2a, 0x0c, 0};               /* the thread ends, and thread 0 frees the block */
    // clang-format on
    trace_chunk claims = {.operations = 2, .slots = 1, .peak_operation = 1, .peak_bytes = 1 << 18};
    scratch_trace_set_events(&file, claims, events, sizeof events);
    trace_error error;
    trace_reader *reader = trace_reader_open(file.path, false, &error);
    assert_non_null(reader);
    assert_int_equal(next_event(reader).data[0], 'a');
    assert_int_equal(next_event(reader).text, 2);
    trace_event own = next_event(reader), called = next_event(reader), block = next_event(reader);
    assert_true(own.site == 1 && own.place.file == 1 && own.place.line == 7 &&
                !own.place.in_library);
    assert_true(called.site == 2 && called.place.in_library && called.place.caller == 1);
    assert_true(block.kind == TRACE_ALLOC && block.domain == TRACE_NATIVE &&
                block.bytes == 1 << 18);
    assert_true(block.alignment_bits == 6 && block.site == 2 && block.thread == 5);
    trace_event touch = next_event(reader), lookups = next_event(reader), end = next_event(reader);
    assert_true(touch.kind == TRACE_TOUCH && touch.old_bytes == 10 && touch.bytes == 90);
    assert_true(lookups.site == 2 && lookups.lookups == 3 && lookups.unequal_comparisons == 4);
    assert_true(end.kind == TRACE_THREAD_END && end.thread == 5);
    trace_event release = next_event(reader);
    assert_true(release.kind == TRACE_FREE && release.domain == TRACE_NATIVE &&
                release.thread == 0);
    trace_reader_close(reader);

    file.version = 1;
    scratch_trace_set_events(&file, claims, events, sizeof events);
    file.version = TRACE_VERSION;
    expect_refusal("impossible");
}

static void reads_the_events_of_version_3(void **state) {
    (void)state;
    // clang-format off
    static const uint8_t events[] = {
        0x32, 9, 0x20, 1, 'T',        /* recording 9; type 2 */
        0x2f, 1, 0x02, 2, 48,         /* an import makes one of 48 bytes */
        0x31, 7, 1, 'l',              /* library l has mapped 7 bytes */
        0x2e, 0xd0, 0x0f,             /* a collection, under a threshold of 2,000 */
        0x33, 0, 0x30, 0};            /* the block is in a cycle, and garbage at exit */
    // clang-format on
    trace_chunk claims = {.operations = 1, .slots = 1, .peak_operation = 1, .peak_bytes = 48};
    scratch_trace_set_events(&file, claims, events, sizeof events);
    trace_error error;
    trace_reader *reader = trace_reader_open(file.path, false, &error);
    assert_non_null(reader);
    assert_int_equal(next_event(reader).recording, 9);
    assert_int_equal(next_event(reader).kind, TRACE_TYPE_NAME);
    assert_true(next_event(reader).importing);
    assert_int_equal(next_event(reader).type, 2);
    trace_event mapper = next_event(reader);
    assert_true(mapper.kind == TRACE_MAPPER && mapper.bytes == 7 && mapper.data[0] == 'l');
    assert_int_equal(next_event(reader).threshold, 2000);
    assert_int_equal(next_event(reader).kind, TRACE_CYCLE);
    trace_event garbage = next_event(reader);
    assert_true(garbage.kind == TRACE_GARBAGE && garbage.slot == 0 && garbage.bytes == 48);
    trace_reader_close(reader);

    file.version = 2;
    scratch_trace_set_events(&file, claims, events, sizeof events);
    file.version = TRACE_VERSION;
    expect_refusal("impossible");
}

/* Blocks of random sizes and lifetimes, some of them far older than the window of ages. */
static GArray *write_random(guint count, uint64_t max_bytes, trace_written *written) {
    scratch_trace_set(&file, "", 0);
    lseek(file.fd, 0, SEEK_SET);
    trace_writer *writer =
        trace_writer_new(file.fd, &(trace_header){0}, &(trace_writer_options){1, max_bytes});
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    GArray *events = g_array_new(FALSE, FALSE, sizeof(trace_event));
    for (bool writing = true; writing && events->len < count;) {
        int choice = g_rand_int_range(random, 0, 10);
        trace_event event = {.kind = TRACE_ALLOC, .domain = choice % TRACE_NATIVE};
        event.bytes = (uint64_t)g_rand_int(random) << 8 >> g_rand_int_range(random, 0, 40);
        if (choice >= 5 && live->len > 0) {
            guint index = choice == 5 ? live->len - 1 : g_rand_int(random) % live->len;
            event.kind = choice == 9 ? TRACE_RESIZE : TRACE_FREE;
            event.slot = g_array_index(live, uint32_t, index);
            if (event.kind == TRACE_FREE) {
                event.bytes = trace_writer_block_bytes(writer, event.slot);
                g_array_remove_index_fast(live, index);
            }
        }
        writing = trace_write(writer, &event);
        if (event.kind == TRACE_ALLOC)
            g_array_append_val(live, event.slot);
        g_array_append_val(events, event);
    }
    *written = trace_writer_finish(writer, TRACE_ENDED_NORMALLY);
    return events;
}

/* Returns how many of the events the file has. */
static guint expect_prefix(const GArray *events, trace_ending ending) {
    trace_error error;
    trace_reader *reader = trace_reader_open(file.path, false, &error);
    assert_non_null(reader);
    guint count = 0;
    trace_event event;
    for (; (event = next_event(reader)).kind != TRACE_END; count++) {
        assert_true(count < events->len);
        const trace_event *wanted = &g_array_index(events, trace_event, count);
        assert_true(event.kind == wanted->kind && event.slot == wanted->slot &&
                    event.bytes == wanted->bytes);
    }
    assert_int_equal(event.ending, ending);
    assert_int_equal(trace_reader_outline(reader)->operations, count);
    trace_reader_close(reader);
    return count;
}

static void round_trips_over_several_chunks(void **state) {
    (void)state;
    trace_written written;
    g_autoptr(GArray) events = write_random(500000, 0, &written);
    assert_true(written.bytes > TRACE_MAX_CHUNK_BYTES);
    assert_int_equal(expect_prefix(events, TRACE_ENDED_NORMALLY), events->len);
}

static void stops_within_a_size_limit(void **state) {
    (void)state;
    trace_written written;
    g_autoptr(GArray) events = write_random(500000, TRACE_MIN_SIZE_LIMIT, &written);
    assert_in_range(lseek(file.fd, 0, SEEK_END), TRACE_MIN_SIZE_LIMIT * 3 / 4,
                    TRACE_MIN_SIZE_LIMIT);
    assert_int_equal(expect_prefix(events, TRACE_ENDED_AT_SIZE_LIMIT), written.operations);
}

static void a_truncated_file_keeps_its_whole_chunks(void **state) {
    (void)state;
    trace_written written;
    g_autoptr(GArray) events = write_random(12000, TRACE_MIN_SIZE_LIMIT, &written);
    guint kept = events->len, steps = 0;
    for (off_t size = (off_t)written.bytes - 1; size > TRACE_MIN_SIZE_LIMIT / 4; size -= 499) {
        assert_int_equal(ftruncate(file.fd, size), 0);
        guint now = expect_prefix(events, TRACE_ENDED_WITH_FILE);
        assert_in_range(now, 1, kept);
        steps += now < kept;
        kept = now;
    }
    assert_true(steps >= 2);
    for (off_t size = 100; size >= 8; size--) {
        assert_int_equal(ftruncate(file.fd, size), 0);
        expect_refusal("truncated");
    }
}

static void any_changed_or_added_byte_is_refused(void **state) {
    (void)state;
    trace_written written;
    g_array_unref(write_random(100, 0, &written));
    uint8_t bytes[1024] = {0};
    size_t count = (size_t)pread(file.fd, bytes, sizeof bytes, 0);
    assert_in_range(count, 200, sizeof bytes - 1);
    for (size_t i = 0; i < count; i++) {
        bytes[i] ^= 1u << i % 8;
        scratch_trace_set(&file, bytes, count);
        expect_refusal(i < 8             ? "not an objbench trace"
                       : i > 8 && i < 12 ? "format version"
                                         : "damaged");
        bytes[i] ^= 1u << i % 8;
    }
    scratch_trace_set(&file, bytes, count + 1);
    expect_refusal("after the end");
    scratch_trace_set(&file, bytes, 0);
    expect_refusal("empty");
}

static void impossible_events_are_refused_despite_their_checksums(void **state) {
    (void)state;
    static const struct {
        uint8_t events[8];
        uint32_t count, operations;
        const char *cause;
    } cases[] = {
        {{0x41, 0x0c, 0x00, 0x0c, 0x00}, 5, 3, "impossible"}, /* freed twice */
        {{0x41, 0x0c, 0x7f}, 3, 2, "impossible"},             /* a slot out of range */
        {{0x41, 0x93, 0x00}, 3, 2, "impossible"},             /* a pair as a 20-tuple */
        {{0x41, 0x41}, 2, 2, "impossible"},                   /* more slots than claimed */
        {{0x7f}, 1, 1, "impossible"},                         /* no such list */
        {{0x02, 0x09, 0x10}, 3, 1, "impossible"},             /* no such type */
        {{0x02, 0x00, 0x80}, 3, 1, "impossible"},             /* a number cut off */
        {{0x2c, 0x01, 0x41}, 3, 1, "impossible"},             /* no such site */
        {{0x41, 0x28, 1, 1, 1, 0}, 6, 1, "impossible"},       /* no such text */
        {{0x2d, 0x80, 0x20, 0x41}, 4, 1, "impossible"},       /* thread 4096 */
        {{0x41, 0x2a}, 2, 1, "impossible"},                   /* the end of thread 0 */
        {{0x03, 0x00, 0x40, 0x81, 0x00}, 5, 2, "impossible"}, /* malloc's block to a freelist */
        {{0x41, 0x0b, 0x00, 0x10}, 4, 2, "impossible"},       /* a tuple to realloc */
        {{0x41, 0x25, 0x00, 0x00, 0x10}, 5, 1, "impossible"}, /* a touch of a small block */
        {{0x02, 0x00, 0xff, 0x7f}, 4, 1, "does not match"},   /* above the claimed peak */
        {{0x41, 0x0d, 0x02, 0x08, 0x05, 0x00}, 6, 2, "malformed value"}, /* items missing */
        {{0x41, 0x14, 0x02, 0x0a, 0x00}, 5, 2, "malformed value"},       /* an opaque operand */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        trace_chunk claims = {.operations = cases[i].operations, .slots = 1, .peak_bytes = 1000};
        scratch_trace_set_events(&file, claims, cases[i].events, cases[i].count);
        expect_refusal(cases[i].cause);
    }
}

int main(void) {
    file = scratch_trace_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crc_is_the_standard_one),
        cmocka_unit_test(reads_the_documented_example),
        cmocka_unit_test(reads_the_events_of_version_2),
        cmocka_unit_test(reads_the_events_of_version_3),
        cmocka_unit_test(round_trips_over_several_chunks),
        cmocka_unit_test(stops_within_a_size_limit),
        cmocka_unit_test(a_truncated_file_keeps_its_whole_chunks),
        cmocka_unit_test(any_changed_or_added_byte_is_refused),
        cmocka_unit_test(impossible_events_are_refused_despite_their_checksums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
