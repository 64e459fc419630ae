#include "sample.h"

#include "host.h"
#include "json_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static wl_env *open_env(wl_context *context) {
    (void)context;
    return host_open(true);
}

static void close_env(wl_context *context, wl_env *env) {
    (void)context;
    host_close(env);
}

static const char *setting(wl_context *context, const char *name) {
    return runner_setting_value(sample_of(context)->options, name);
}

void sample_init(sample *self, const wl_workload *workload, const runner_options *options) {
    /* This also makes the whole struct resident before any RSS baseline. */
    memset(self, 0, sizeof *self);
    self->options = options;
    self->hooks = (wl_hooks){.open_env = open_env, .close_env = close_env, .setting = setting};
    self->context = (wl_context){.workload = workload,
                                 .hooks = &self->hooks,
                                 .scale = options->scale,
                                 .seed = options->seed,
                                 .input = options->input,
                                 .paced = options->paced};
}

bool sample_fail(sample *self, const char *format, ...) {
    if (self->context.error[0] == '\0') {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(self->context.error, sizeof self->context.error, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool sample_open(sample *self) {
    wl_context *context = &self->context;
    /* A trace brings its interpreter's start-up with it. */
    context->env = host_open(!(context->workload->flags & WL_READS_TRACE));
    if (context->env == NULL)
        return sample_fail(self, "out of memory for a runtime");
    if (context->workload->load == NULL || context->workload->load(context))
        return true;
    sample_teardown(self);
    sample_close(self);
    return sample_fail(self, "loading the input failed");
}

bool sample_setup(sample *self) {
    if (!self->context.workload->setup(&self->context))
        return sample_fail(self, "set-up failed");
    return self->context.operations > 0 || sample_fail(self, "there is nothing to measure");
}

bool sample_run(sample *self, uint64_t passes) {
    for (uint64_t i = 0; i < passes; i++) {
        uint64_t checksum = 0;
        if (!self->context.workload->run(&self->context, &checksum))
            return sample_fail(self, "a pass failed");
        if (self->has_checksum && checksum != self->checksum)
            return sample_fail(self, "the checksum changed from one pass to the next");
        self->checksum = checksum;
        self->has_checksum = true;
        if (++self->context.pass == self->options->input_cycle)
            self->context.pass = 0;
    }
    return true;
}

bool sample_warm_up(sample *self) {
    return sample_run(self, self->context.workload->flags & WL_COLD ? 0 : 1);
}

void sample_teardown(sample *self) {
    if (self->context.workload->teardown != NULL)
        self->context.workload->teardown(&self->context);
}

void sample_close(sample *self) {
    host_close(self->context.env);
    self->context.env = NULL;
}

static double *metric_named(sample *self, const char *name_format, va_list arguments) {
    sample_metric wanted = {0};
    vsnprintf(wanted.name, sizeof wanted.name, name_format, arguments);
    for (size_t i = 0; i < self->metric_count; i++)
        if (strcmp(self->metrics[i].name, wanted.name) == 0)
            return &self->metrics[i].value;
    if (self->metric_count == MAX_METRICS) {
        fputs("the workload reports too many metrics\n", stderr);
        abort();
    }
    self->metrics[self->metric_count] = wanted;
    return &self->metrics[self->metric_count++].value;
}

void sample_set(sample *self, double value, const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    *metric_named(self, name_format, arguments) = value;
    va_end(arguments);
}

void sample_add(sample *self, double value, const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    *metric_named(self, name_format, arguments) += value;
    va_end(arguments);
}

static void take_metric(wl_context *context, const char *name, double value) {
    sample_set(sample_of(context), value, "%s", name);
}

void sample_accept_metrics(sample *self) {
    self->hooks.metric = take_metric;
}

static void print_measurements(const sample *self) {
    printf(",\"operations\":%" PRIu64 ",\"checksum\":\"%016" PRIx64 "\",\"metrics\":{",
           self->context.operations, self->checksum);
    for (size_t i = 0; i < self->metric_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        json_print_string(self->metrics[i].name);
        printf(":%.17g", self->metrics[i].value);
    }
    fputs("},\"timeline\":[", stdout);
    for (size_t i = 0; i < self->point_count; i++)
        printf("%s[%.3f,%.0f]", i > 0 ? "," : "", self->timeline[i].elapsed_ms,
               self->timeline[i].rss_bytes);
    putchar(']');
}

void sample_print(const sample *self, bool succeeded) {
    /* The newline first keeps the line whole if an allocator has been printing. */
    fputs("\n{\"workload\":", stdout);
    json_print_string(self->context.workload->name);
    if (succeeded) {
        print_measurements(self);
    } else {
        json_print_field("error", self->context.error);
        printf(",\"bad_input\":%s", self->context.bad_input ? "true" : "false");
    }
    puts("}");
    fflush(stdout);
}
