#include "output_likeness.h"

#include "secrets.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Start-up alone can be a good part of a short run. */
#define UNDONE_COST_RATIO 0.5
#define FNV_BASIS 0xcbf29ce484222325u
#define FNV_PRIME 0x100000001b3u

enum { HOLDS_DIGIT = 1, SHRUNK_BY = 4 };

static const char *const complaints[] = {
    "abort",   "aborted", "aborting", "already", "cannot",   "could",     "denied",     "error",
    "errors",  "failed",  "failure",  "fatal",   "invalid",  "exception", "missing",    "refused",
    "skipped", "unable",  "unknown",  "usage",   "skipping", "traceback", "unsupported"};

static guint64 hash_bytes(guint64 hash, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (guchar)bytes[i]) * FNV_PRIME;
    return hash;
}

static bool holds(const output_sketch *self, guint32 word) {
    for (guint i = 0; i < self->word_count; i++)
        if (self->words[i] == word)
            return true;
    return false;
}

static void keep_if_low(output_sketch *self, guint32 word) {
    if ((self->word_count == SKETCH_WORDS && word > self->words[SKETCH_WORDS - 1]) ||
        holds(self, word))
        return;
    guint at = MIN(self->word_count, SKETCH_WORDS - 1);
    self->word_count = at + 1;
    for (; at > 0 && self->words[at - 1] > word; at--)
        self->words[at] = self->words[at - 1];
    self->words[at] = word;
}

/* By the word's end, so that "ImportError" counts. */
static guint complaints_in(const char *word, size_t length) {
    guint found = 0;
    for (guint i = 0; i < G_N_ELEMENTS(complaints); i++) {
        size_t tail = strlen(complaints[i]);
        if (length >= tail && g_ascii_strncasecmp(word + length - tail, complaints[i], tail) == 0)
            found |= 1u << i;
    }
    return found;
}

/* A time such as 0.5, 12:30 or 40ms may repeat by chance, and a faster run rightly changes it. */
static bool may_be_time(const char *word, size_t length) {
    return g_ascii_isdigit(word[0]) &&
           (word[length - 1] == 's' || memchr(word, '.', length) || memchr(word, ':', length));
}

static void add_word(output_sketch *self, const char *word, size_t length) {
    if (may_be_time(word, length))
        return;
    bool holds_digit = false;
    for (size_t i = 0; i < length; i++)
        holds_digit |= g_ascii_isdigit(word[i]);
    guint32 hash = (guint32)((hash_bytes(FNV_BASIS, word, length) * 0x9e3779b97f4a7c15u) >> 32);
    keep_if_low(self, (hash & ~(guint32)HOLDS_DIGIT) | (holds_digit ? HOLDS_DIGIT : 0));
    self->complaints |= complaints_in(word, length);
}

static bool is_in_word(const char *text, size_t at, size_t length) {
    if (text[at] == '.' || text[at] == ':')
        return at > 0 && at + 1 < length && g_ascii_isdigit(text[at - 1]) &&
               g_ascii_isdigit(text[at + 1]);
    return g_ascii_isalnum(text[at]) || (guchar)text[at] >= 0x80;
}

void output_sketch_add_text(output_sketch *self, const char *text, size_t length) {
    self->bytes += length;
    g_autoptr(GString) public = g_string_new_len(text, (gssize)length);
    secrets_remove(public);
    self->digest = hash_bytes(self->digest, public->str, public->len);
    for (size_t at = 0, start = 0; at <= length; at++) {
        if (at < length && is_in_word(text, at, length))
            continue;
        if (at > start)
            add_word(self, text + start, at - start);
        start = at + 1;
    }
}

void output_sketch_add_file(output_sketch *self, int file) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || facts.st_size == 0)
        return;
    size_t length = (size_t)MIN(facts.st_size, SKETCH_BYTES);
    off_t from = facts.st_size - (off_t)length;
    g_autofree char *text = g_malloc(length);
    ssize_t got = pread(file, text, length, from);
    self->bytes += (guint64)from;
    output_sketch_add_text(self, text, (size_t)MAX(got, 0));
}

/* The first run stays, as it is the furthest in time from the others. */
void output_habit_add(output_habit *self, const output_sketch *usual) {
    if (self->count == HABIT_RUNS)
        memmove(&self->runs[1], &self->runs[2], (--self->count - 1) * sizeof *usual);
    self->runs[self->count++] = *usual;
}

static bool is_same(const output_sketch *a, const output_sketch *b) {
    return a->bytes == b->bytes && a->digest == b->digest;
}

bool output_habit_is_exact(const output_habit *self) {
    for (guint i = 1; i < self->count; i++)
        if (!is_same(&self->runs[0], &self->runs[i]))
            return false;
    return self->count > 1;
}

/* A full sketch says nothing of hashes above its last. */
static bool may_hold(const output_sketch *self, guint32 word) {
    return self->word_count < SKETCH_WORDS || word <= self->words[SKETCH_WORDS - 1];
}

static bool is_steady(const output_habit *usual, guint32 word) {
    for (guint i = 1; i < usual->count; i++)
        if (!holds(&usual->runs[i], word))
            return false;
    return usual->count > 1 || (word & HOLDS_DIGIT) == 0;
}

static bool lacks_steady_words(const output_habit *usual, const output_sketch *run) {
    guint steady = 0, kept = 0;
    for (guint i = 0; i < usual->runs[0].word_count; i++) {
        guint32 word = usual->runs[0].words[i];
        if (is_steady(usual, word) && may_hold(run, word)) {
            steady++;
            kept += holds(run, word);
        }
    }
    return steady > 0 && 2 * kept <= steady;
}

output_likeness output_compare(const output_habit *usual, const output_sketch *run) {
    guint64 least_bytes = G_MAXUINT64, most_bytes = 0;
    guint usual_complaints = 0;
    for (guint i = 0; i < usual->count; i++) {
        if (is_same(&usual->runs[i], run))
            return OUTPUT_SAME;
        least_bytes = MIN(least_bytes, usual->runs[i].bytes);
        most_bytes = MAX(most_bytes, usual->runs[i].bytes);
        usual_complaints |= usual->runs[i].complaints;
    }
    bool is_other = usual->count > 0 &&
                    (most_bytes == 0 || run->bytes * SHRUNK_BY < least_bytes ||
                     (run->complaints & ~usual_complaints) != 0 || lacks_steady_words(usual, run));
    return is_other ? OUTPUT_OTHER : OUTPUT_ALIKE;
}

bool output_shows_work_undone(const output_habit *usual, const output_sketch *run,
                              double cost_ratio) {
    return cost_ratio < UNDONE_COST_RATIO && output_compare(usual, run) == OUTPUT_OTHER;
}
