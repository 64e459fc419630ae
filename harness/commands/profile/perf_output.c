/* A sample is a line with its period, then a frame per tab-led line, innermost first:
 *
 *     <tab> 1d6d4 str_alloc
 *       impl/src/str.c:65 (inlined)
 *     <tab> 1d6d4 oc_str_from_units (/usr/libexec/objbench/objbench-run-glibc)
 *       impl/src/str.c:126
 */
#include "perf_output.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct reader {
    GArray *frames;
    /* Inlined frames print no object, and take that of the frame with their address. */
    guint64 address;
    guint first_at_address;
    const char *malloc_library;
    call_node *root;
    stack_quality *quality;
} reader;

static stack_frame *frame_at(const reader *self, guint index) {
    return &g_array_index(self->frames, stack_frame, index);
}

static void read_frame(reader *self, char *line) {
    char *function;
    guint64 address = g_ascii_strtoull(line, &function, 16);
    if (self->frames->len == 0 || address != self->address)
        self->first_at_address = self->frames->len;
    self->address = address;

    function += *function == ' ';
    stack_frame frame = {.function = function, .object = "", .source = ""};
    /* Both a C++ name and a path may hold brackets, but a path starts with one of these. */
    char *object = strstr(function, " (/");
    if (object == NULL)
        object = strstr(function, " ([");
    if (g_str_has_suffix(function, " (inlined)")) {
        function[strlen(function) - strlen(" (inlined)")] = '\0';
    } else if (object != NULL && g_str_has_suffix(object, ")")) {
        object[strlen(object) - 1] = '\0';
        *object = '\0';
        frame.object = object + 2;
    }
    /* Kernel modules and JIT-compiled filters have names of their own. */
    if (address >> 63 != 0 && address != G_MAXUINT64)
        frame.object = "[kernel]";
    g_array_append_val(self->frames, frame);
    for (guint i = self->first_at_address; i < self->frames->len; i++)
        if (*frame_at(self, i)->object == '\0')
            frame_at(self, i)->object = frame.object;
}

static bool is_one_of(const stack_frame *frame, const char *const *names) {
    g_autofree char *name = g_strndup(frame->function, strcspn(frame->function, "."));
    return g_strv_contains(names, name);
}

static void finish_sample(reader *self) {
    static const char *const callers[] = {"sample_run", "start_thread", NULL};
    static const char *const overhead[] = {"tell_perf", "add_usage", "run_region", NULL};
    guint count = 0;
    bool has_source = false, is_overhead = false;
    for (; count < self->frames->len && !is_one_of(frame_at(self, count), callers); count++) {
        has_source = has_source || strchr(frame_at(self, count)->source, '/') != NULL;
        is_overhead = is_overhead || is_one_of(frame_at(self, count), overhead);
    }
    /* A stack that perf could not unwind to its end has no known caller. */
    profile_part outside = count < self->frames->len ? PART_WORKLOAD : PART_UNKNOWN;
    if (count > 0 && !is_overhead) {
        call_tree_add(self->root, frame_at(self, 0), count, outside, self->malloc_library);
        self->quality->with_source += has_source;
    }
    g_array_set_size(self->frames, 0);
}

static void read_line(reader *self, char *line) {
    static const char lost[] = "PERF_RECORD_LOST lost ";
    if (*line == '\t') {
        read_frame(self, line);
    } else if (strstr(line, lost) != NULL) {
        self->quality->lost += g_ascii_strtoull(strstr(line, lost) + strlen(lost), NULL, 10);
    } else if (*line == '\0') {
        finish_sample(self);
    } else if (self->frames->len > 0) {
        frame_at(self, self->frames->len - 1)->source = line;
    } else if (g_ascii_isdigit(*g_strchug(line))) {
        self->quality->period_ns = g_ascii_strtod(line, NULL);
    }
}

void perf_read_stacks(char *text, const char *malloc_library, call_node *root,
                      stack_quality *quality) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(stack_frame));
    reader self = {frames, .malloc_library = malloc_library, .root = root, .quality = quality};
    while (text != NULL)
        read_line(&self, strsep(&text, "\n"));
    finish_sample(&self);
}

/* perf may print "cycles" as "cycles:u", or as "cpu_core/cycles/u" beside "cpu_atom/cycles/u". */
static bool names_event(const char *field, const char *event) {
    const char *slash = strchr(field, '/');
    const char *name = slash != NULL ? slash + 1 : field;
    if (!g_str_has_prefix(name, event))
        return false;
    char next = name[strlen(event)];
    return next == '\0' || next == ':' || next == '/';
}

/* A line is COUNT;UNIT;EVENT;TIME RUNNING;PERCENT RUNNING. perf has scaled each count up to the
 * whole run, so those of different kinds of core are averaged by their shares of it. */
double perf_read_count(const char *text, const char *event) {
    double sum = 0, shares = 0;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ";", -1);
        if (g_strv_length(fields) < 4 || !g_ascii_isdigit(*fields[0]) ||
            !names_event(fields[2], event))
            continue;
        double running_ns = g_ascii_strtod(fields[3], NULL);
        sum += running_ns * g_ascii_strtod(fields[0], NULL);
        shares += running_ns;
    }
    return shares > 0 ? sum / shares : NAN;
}
