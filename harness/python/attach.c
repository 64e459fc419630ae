/* The preloaded library. It names no symbol of Python's, so that it loads into any program. */
#include "attach.h"

#include "built_for.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Other preloads stay: they may be the allocator that the user runs with. */
static void leave_preload_list(const char *library) {
    const char *list = getenv("LD_PRELOAD");
    const char *name = list == NULL ? NULL : strstr(list, library);
    if (name == NULL)
        return;
    const char *start = name, *rest = name + strlen(library);
    while (start > list && start[-1] != ':' && start[-1] != ' ')
        start--;
    char *others;
    if (start == list && *rest == '\0') {
        unsetenv("LD_PRELOAD");
    } else if (asprintf(&others, "%.*s%s", (int)(start - list), list, rest + (*rest != '\0')) >=
               0) {
        setenv("LD_PRELOAD", others, 1);
        free(others);
    }
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    for (; *text != '\0'; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t mix_file(uint64_t hash, const char *path) {
    struct stat file = {0};
    char text[96];
    stat(path, &file);
    snprintf(text, sizeof text, "%lu %ld %ld.%ld", file.st_ino, file.st_size, file.st_mtim.tv_sec,
             file.st_mtim.tv_nsec);
    return mix_text(hash, text);
}

/* A link remembers the answer for this very interpreter and objbench, so that the cost of asking
 * does not fall on the runs that are measured. */
static void name_link(char link[PATH_MAX], const char *version, const char *installed) {
    char recipe[PATH_MAX];
    snprintf(recipe, sizeof recipe, "%.*s../../" OBJBENCH_SHARE "/python/modules.ini",
             (int)(basename(installed) - installed), installed);
    uint64_t hash = mix_text(mix_text(UINT64_C(0xcbf29ce484222325), version), installed);
    hash = mix_file(mix_file(hash, "/proc/self/exe"), recipe);
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache != NULL && *cache != '\0';
    snprintf(link, PATH_MAX, "%s%s/objbench/modules/links/%016lx.so",
             named          ? cache
             : home != NULL ? home
                            : "/dev/null",
             named ? "" : "/.cache", hash);
}

/* Runs objbench-find-module, which says why if it fails. It must not be attached to itself. */
static bool ask_objbench(char *python, const char *installed, char *link, char found[PATH_MAX]) {
    char finder[PATH_MAX], module[NAME_MAX];
    const char *file = basename(installed);
    snprintf(finder, sizeof finder, "%.*s../objbench-find-module", (int)(file - installed),
             installed);
    snprintf(module, sizeof module, "%.*s", (int)strcspn(file, "."), file);
    size_t count = 0;
    while (environ[count] != NULL)
        count++;
    char *environment[count + 1], **kept = environment;
    for (char **entry = environ; *entry != NULL; entry++)
        if (strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            *kept++ = *entry;
    *kept = NULL;

    int answer[2];
    if (pipe2(answer, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, answer[1], STDOUT_FILENO);
    pid_t pid;
    int failure = posix_spawn(&pid, finder, &actions, NULL,
                              (char *[]){finder, python, module, link, NULL}, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(answer[1]);
    if (failure != 0)
        fprintf(stderr, "objbench: cannot start %s: %s\n", finder, strerror(failure));
    while (failure == 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    ssize_t length = read(answer[0], found, PATH_MAX);
    close(answer[0]);
    if (length > 0)
        found[length - 1] = '\0';
    return length > 0;
}

/* Plug-ins read the interpreter's internals, which change even between patch releases, so each
 * interpreter gets its own. NULL once it has said why there is none. */
static const char *plugin_for(const char *version, const char *installed, char found[PATH_MAX]) {
    if (strcmp(version, BUILT_FOR_PYTHON) == 0)
        return installed;
    char python[PATH_MAX] = "", link[PATH_MAX];
    name_link(link, version, installed);
    if (realpath(link, found) != NULL)
        return found;
    if (realpath("/proc/self/exe", python) != NULL && strcasestr(basename(python), "python"))
        return ask_objbench(python, installed, link, found) ? found : NULL;
    /* A program that embeds Python cannot be started just to be asked about it. */
    int length = (int)strcspn(version, " ");
    if (strncmp(version, BUILT_FOR_PYTHON, (size_t)length + 1) == 0 &&
        !strstr(version, "free-threading") == !strstr(BUILT_FOR_PYTHON, "free-threading") &&
        dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") == NULL)
        return installed;
    fprintf(stderr,
            "objbench: %s embeds Python %.*s; rebuild objbench with OBJBENCH_PYTHON naming that "
            "release's interpreter\n",
            python, length, version);
    return NULL;
}

__attribute__((constructor)) static void attach(void) {
    const char *installed = getenv(ATTACH_PLUGIN_VARIABLE);
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (installed == NULL || get_version == NULL)
        return;
    bool follows = getenv(ATTACH_FOLLOW_VARIABLE) != NULL;
    char found[PATH_MAX];
    const char *path = plugin_for(get_version(), installed, found);
    void *plugin = path == NULL ? NULL : dlopen(path, RTLD_NOW);
    void (*load)(void) = plugin == NULL ? NULL : dlsym(plugin, "objbench_plugin_load");
    if (load == NULL && path != NULL)
        fprintf(stderr, "objbench: cannot load its plug-in into Python: %s\n", dlerror());
    if (load == NULL && follows)
        return;
    if (load == NULL)
        _exit(ATTACH_REFUSED_STATUS);
    if (!follows) {
        unsetenv(ATTACH_PLUGIN_VARIABLE);
        leave_preload_list(ATTACH_LIBRARY);
        leave_preload_list(INTERPOSE_LIBRARY);
    }
    load();
}
