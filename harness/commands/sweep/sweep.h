/* One setting, the values to try, and an arm for each value on each base arm. */
#pragma once

#include "pass.h"
#include "sweep_outcome.h"

#define SWEEP_MAX_VALUES 64

typedef struct {
    char *setting;
    /* As typed, except that capacities are in ascending order. */
    GPtrArray *values;
    /* As the first base arm describes it. May be NULL. */
    const setting_info *facts;
    bool is_capacity;
    /* For each base arm: itself, which is the reference, then an arm for each value. */
    GPtrArray *arms;
    /* Borrowed, to resolve more arms. */
    const installation *install;
    const arm_extras *extras;
} sweep;

/* `request` is SETTING[=V1,V2,...]. Without `base_arms` it takes the arm that has the setting. */
sweep *sweep_new(const installation *install, const char *request, const char *base_arms,
                 const arm_extras *extras, GError **error);
void sweep_free(sweep *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep, sweep_free)

/* The globs of the workloads that the setting is declared to bear on, or NULL. */
const char *sweep_own_workloads(const sweep *self);
/* Drops the jobs that no value can run. */
void sweep_keep_jobs(const sweep *self, GPtrArray *jobs);

/* The first base arm, with a list of settings that starts with a colon. */
arm *sweep_resolve_variant(const sweep *self, const char *settings, GError **error);
/* Appends ":name=value" for the setting, or for each that it stands for. */
void sweep_append_setting(GString *text, const char *setting, const char *value);

static inline guint sweep_base_count(const sweep *self) {
    return self->arms->len / (self->values->len + 1);
}

static inline const arm *sweep_base(const sweep *self, guint base) {
    return self->arms->pdata[base * (self->values->len + 1)];
}

static inline const arm *sweep_arm(const sweep *self, guint base, guint value) {
    return self->arms->pdata[base * (self->values->len + 1) + 1 + value];
}
