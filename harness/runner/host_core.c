/* Our core on the linked backend. Each environment is a runtime with a heap of its own. */
#include "host_core.h"

#include "hash_library.h"
#include "objects.h"
#include "trace/replay_settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_CLASSES = 32, SIZE_CLASS_BYTES = 16 };

typedef struct home {
    oc_allocator backend;
    void *residents[SIZE_CLASSES];
    oc_runtime *rt;
    struct home *next;
} home;

static home *homes;
static pthread_mutex_t homes_lock = PTHREAD_MUTEX_INITIALIZER;
static host_wrapper *wrap_allocator;
static void (*on_closing)(wl_env *env);

static oc_config *config(void) {
    static oc_config settings;
    static bool ready;
    if (!ready) {
        settings = oc_config_default();
        settings.extra_hashes = hash_library_of_process();
        ready = true;
    }
    return &settings;
}

const oc_backend_ops *host_backend(void) {
    return &oc_backend;
}

oc_config_setting host_core_setting(size_t index) {
    size_t own = 0;
    while (oc_config_settings[own].name != NULL)
        own++;
    if (index < own) {
        oc_config_setting setting = oc_config_settings[index];
        /* A runner's seed comes from --hash-seed. */
        if (strcmp(setting.name, "hash_seed") == 0)
            setting.default_value = NULL;
        return setting;
    }
    oc_config_setting capacity = *oc_config_find("freelist.float");
    capacity.name = replay_setting_name(index - own);
    capacity.help = "Capacity of this freelist in the replay of a trace";
    capacity.default_value = NULL;
    return capacity;
}

static bool is_replay_setting(const char *name) {
    const char *known;
    for (size_t i = 0; (known = replay_setting_name(i)) != NULL; i++)
        if (strcmp(known, name) == 0)
            return true;
    return false;
}

/* The replay reads the value for itself, through its hooks. */
static bool check_replay_setting(const char *name, const char *value, oc_backend_error *error) {
    uint32_t capacity;
    if (replay_setting_parse(value, &capacity))
        return true;
    snprintf(error->text, sizeof error->text, "%s takes 0..%d, not '%s'", name,
             OC_FREELIST_MAX_CAPACITY, value);
    return false;
}

bool host_is_core_setting(const char *name) {
    return oc_config_find(name) != NULL || is_replay_setting(name);
}

bool host_apply_core_setting(const char *name, const char *value, oc_backend_error *error) {
    if (is_replay_setting(name))
        return check_replay_setting(name, value, error);
    char now[OC_CONFIG_VALUE_BYTES];
    if (oc_config_set(config(), name, value) == OC_OK &&
        oc_config_get(config(), name, now) == OC_OK && strcmp(now, value) == 0)
        return true;
    snprintf(error->text, sizeof error->text, "%s takes %s, not '%s'", name,
             oc_config_find(name)->values, value);
    return false;
}

bool host_prove(const runner_options *options, oc_backend_error *error) {
    if (runner_setting_value(options, "hash_seed") == NULL &&
        !host_apply_core_setting("hash_seed", options->hash_seed, error))
        return false;
    oc_allocator allocator;
    if (!oc_backend.open(&allocator)) {
        snprintf(error->text, sizeof error->text, "cannot open %s", oc_backend.name);
        return false;
    }
    bool proven = oc_backend.prove(&allocator, options->library, error);
    if (oc_backend.close != NULL)
        oc_backend.close(&allocator);
    return proven;
}

void host_watch(host_wrapper *wrap, void (*closing)(wl_env *env)) {
    wrap_allocator = wrap;
    on_closing = closing;
}

/* A started interpreter has live blocks in every size class. Without them, a loop that holds one
 * object at a time would set up and retire a pool in each turn, as no real program does. */
static bool house_residents(home *place) {
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        place->residents[i] = place->backend.alloc(place->backend.ctx, (i + 1) * SIZE_CLASS_BYTES);
        if (place->residents[i] == NULL)
            return false;
    }
    return true;
}

static void leave_home(home *place) {
    for (size_t i = 0; i < SIZE_CLASSES && place->residents[i] != NULL; i++)
        place->backend.release(place->backend.ctx, place->residents[i]);
    if (oc_backend.close != NULL)
        oc_backend.close(&place->backend);
    free(place);
}

wl_env *host_open(bool as_started) {
    home *place = calloc(1, sizeof *place);
    if (place == NULL || !oc_backend.open(&place->backend)) {
        free(place);
        return NULL;
    }
    oc_allocator used = wrap_allocator != NULL ? wrap_allocator(&place->backend) : place->backend;
    if (!as_started || house_residents(place))
        place->rt = oc_runtime_new(&used, config());
    if (place->rt == NULL) {
        leave_home(place);
        return NULL;
    }
    pthread_mutex_lock(&homes_lock);
    place->next = homes;
    homes = place;
    pthread_mutex_unlock(&homes_lock);
    return wl_env_of(place->rt);
}

static home *home_of(wl_env *env, bool unlink) {
    pthread_mutex_lock(&homes_lock);
    home **link = &homes;
    while ((*link)->rt != wl_runtime(env))
        link = &(*link)->next;
    home *place = *link;
    if (unlink)
        *link = place->next;
    pthread_mutex_unlock(&homes_lock);
    return place;
}

const oc_allocator *host_backend_allocator(wl_env *env) {
    return &home_of(env, false)->backend;
}

void host_close(wl_env *env) {
    if (on_closing != NULL)
        on_closing(env);
    home *place = home_of(env, true);
    oc_runtime_free(place->rt);
    leave_home(place);
}

void *host_alloc(wl_env *env, size_t size) {
    const oc_allocator *allocator = &wl_runtime(env)->allocator;
    return allocator->alloc(allocator->ctx, size);
}

void host_release(wl_env *env, void *block) {
    const oc_allocator *allocator = &wl_runtime(env)->allocator;
    allocator->release(allocator->ctx, block);
}

bool host_purge(wl_env *env) {
    oc_freelists_clear(wl_runtime(env));
    if (oc_backend.purge != NULL)
        oc_backend.purge(host_backend_allocator(env));
    return oc_backend.purge != NULL &&
           (oc_backend.traits == NULL || (oc_backend.traits() & OC_BACKEND_CAN_PURGE));
}
