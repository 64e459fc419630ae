/* Preloaded into a gated command; escort.h says what it does. It may run before main, in a signal
 * handler or after vfork, so its hooks allocate nothing and keep no descriptor. */
#undef _FORTIFY_SOURCE
#include "escort.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        static void *next;                                                                         \
        (__typeof__(name) *)(next != NULL ? next : (next = dlsym(RTLD_NEXT, #name)));              \
    })

enum { MOST_LOG_BYTES = 256 << 20, MOST_FLAGS = 8, MOST_PASSED_ON = 32 };

/* Copies, since a program may write its title over its environment. */
static char log_path[PATH_MAX], counts_folder[PATH_MAX];
/* The process whose count is known to start from 0. A child of vfork is not it. */
static pid_t counted;
/* Our own path, and the variables that every process must get. */
static const char *own_path;
static char *passed_on[MOST_PASSED_ON];
static size_t passed_on_count;

/* `name` may go on with = and a value. */
static const char *value_in(char *const *environment, const char *name) {
    size_t length = strcspn(name, "=");
    for (char *const *entry = environment; entry != NULL && *entry != NULL; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* A shell has a getenv of its own, which does not work before its main. */
static const char *variable(const char *name) {
    return value_in(environ, name);
}

static size_t length_of(char *const *environment) {
    size_t count = 0;
    while (environment != NULL && environment[count] != NULL)
        count++;
    return count;
}

/* A wrapper may clear the environment or set LD_PRELOAD, and we must still go along. */
static void restore_environment(char *const *given, char **whole, char preload[PATH_MAX]) {
    const char *theirs = value_in(given, "LD_PRELOAD");
    bool is_lost = own_path != NULL && (theirs == NULL || strstr(theirs, ESCORT_PART) == NULL) &&
                   snprintf(preload, PATH_MAX, "LD_PRELOAD=%s:%s", own_path,
                            theirs != NULL ? theirs : "") < PATH_MAX;
    for (size_t i = 0; i < passed_on_count; i++)
        if (value_in(given, passed_on[i]) == NULL)
            *whole++ = passed_on[i];
    for (; given != NULL && *given != NULL; given++)
        if (!is_lost || strncmp(*given, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            *whole++ = *given;
    if (is_lost)
        *whole++ = preload;
    *whole = NULL;
}

static int open_unseen(const char *path, int flags) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

/* The files that it uses */

static void log_file(char mark, int file) {
    if (*log_path == '\0' || file < 0)
        return;
    int kept_errno = errno;
    char link[32], entry[PATH_MAX + 2] = {mark};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, entry + 1, PATH_MAX);
    int log = length > 0 ? open_unseen(log_path, O_WRONLY | O_APPEND) : -1;
    if (log >= 0 && lseek(log, 0, SEEK_END) < MOST_LOG_BYTES)
        (void)!write(log, entry, (size_t)length + 2);
    if (log >= 0)
        close(log);
    errno = kept_errno;
}

static void log_named(char mark, const char *path) {
    int file = *log_path != '\0' ? open_unseen(path, O_PATH) : -1;
    log_file(mark, file);
    if (file >= 0)
        close(file);
}

/* A static executable cannot log itself. */
static void log_program(const char *name) {
    if (strchr(name, '/') != NULL)
        log_named(ESCORT_READ, name);
}

static int log_library(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size, (void)data;
    if (strstr(library->dlpi_name, ESCORT_PART) == NULL)
        log_named(ESCORT_READ, library->dlpi_name);
    return 0;
}

/* Once more at the end, for what dlopen has added. */
__attribute__((destructor)) static void log_libraries(void) {
    if (*log_path != '\0')
        dl_iterate_phdr(log_library, NULL);
}

static int log_if_read(int file, int flags) {
    if ((flags & (O_ACCMODE | O_DIRECTORY | O_PATH)) == O_RDONLY)
        log_file(ESCORT_READ, file);
    return file;
}

static FILE *log_stream(FILE *stream, const char *mode) {
    if (stream != NULL && *mode == 'r')
        log_file(ESCORT_READ, fileno(stream));
    return stream;
}

#define MODE_AFTER(flags)                                                                          \
    ({                                                                                             \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;                         \
        va_end(rest);                                                                              \
        mode;                                                                                      \
    })

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED int open(const char *path, int flags, ...) {
    return log_if_read(NEXT(open)(path, flags, MODE_AFTER(flags)), flags);
}

EXPORTED int open64(const char *path, int flags, ...) {
    return log_if_read(NEXT(open64)(path, flags, MODE_AFTER(flags)), flags);
}

EXPORTED int openat(int folder, const char *path, int flags, ...) {
    return log_if_read(NEXT(openat)(folder, path, flags, MODE_AFTER(flags)), flags);
}

EXPORTED int openat64(int folder, const char *path, int flags, ...) {
    return log_if_read(NEXT(openat64)(folder, path, flags, MODE_AFTER(flags)), flags);
}

EXPORTED FILE *fopen(const char *path, const char *mode) {
    return log_stream(NEXT(fopen)(path, mode), mode);
}

EXPORTED FILE *fopen64(const char *path, const char *mode) {
    return log_stream(NEXT(fopen64)(path, mode), mode);
}

static int spawn(__typeof__(posix_spawn) *how, pid_t *pid, const char *name,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const argv[], char *const environment[]) {
    char preload[PATH_MAX], *whole[length_of(environment) + MOST_PASSED_ON + 2];
    restore_environment(environment, whole, preload);
    log_program(name);
    return how(pid, name, actions, attributes, argv, whole);
}

#define SPAWN(name)                                                                                \
    EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,     \
                      const posix_spawnattr_t *attributes, char *const argv[],                     \
                      char *const environment[]) {                                                 \
        return spawn(NEXT(name), pid, path, actions, attributes, argv, environment);               \
    }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

/* Its instructions */

/* A child that ends at once makes cachegrind write the count so far. It sends no SIGCHLD. */
static bool write_count(char path[PATH_MAX]) {
    pid_t child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0)
        syscall(SYS_exit_group, 0);
    while (child > 0 && waitpid(child, NULL, __WALL) < 0 && errno == EINTR) {
    }
    return snprintf(path, PATH_MAX, "%s/" COUNT_FILE "%d", counts_folder, (int)child) < PATH_MAX;
}

static void note_inherited_count(void) {
    char written[PATH_MAX], inherited[PATH_MAX];
    counted = getpid();
    if (write_count(written) && snprintf(inherited, sizeof inherited, "%s/" INHERITED_FILE "%d",
                                         counts_folder, (int)counted) < PATH_MAX)
        rename(written, inherited);
}

static int execute(__typeof__(execve) *how, const char *name, char *const argv[],
                   char *const environment[]) {
    char written[PATH_MAX], preload[PATH_MAX], *whole[length_of(environment) + MOST_PASSED_ON + 2];
    restore_environment(environment, whole, preload);
    log_program(name);
    bool has_written = getpid() == counted && write_count(written);
    how(name, argv, whole);
    int cause = errno;
    if (has_written)
        unlink(written);
    errno = cause;
    return -1;
}

static int execute_list(__typeof__(execve) *how, const char *name, const char *first, va_list rest,
                        bool has_environment) {
    va_list again;
    va_copy(again, rest);
    size_t count = 0;
    for (const char *word = first; word != NULL; word = va_arg(again, const char *))
        count++;
    va_end(again);
    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return execute(how, name, argv, has_environment ? va_arg(rest, char **) : environ);
}

EXPORTED int execve(const char *path, char *const argv[], char *const environment[]) {
    return execute(NEXT(execve), path, argv, environment);
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const environment[]) {
    return execute(NEXT(execvpe), name, argv, environment);
}

EXPORTED int execv(const char *path, char *const argv[]) {
    return execute(NEXT(execve), path, argv, environ);
}

EXPORTED int execvp(const char *name, char *const argv[]) {
    return execute(NEXT(execvpe), name, argv, environ);
}

#define EXECUTE_LIST(name, how, has_environment)                                                   \
    EXPORTED int name(const char *path, const char *first, ...) {                                  \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(NEXT(how), path, first, rest, has_environment);                  \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
EXECUTE_LIST(execl, execve, false)
EXECUTE_LIST(execle, execve, true)
EXECUTE_LIST(execlp, execvpe, false)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Its start */

static void restore_python_path(void) {
    const char *ours = variable(ESCORT_PYTHONPATH), *now = variable("PYTHONPATH");
    if (ours == NULL || (now != NULL && strncmp(now, ours, strlen(ours)) == 0))
        return;
    if (dlsym(RTLD_DEFAULT, "Py_GetVersion") == NULL) {
        dlerror();
        return;
    }
    bool has_own = now != NULL && *now != '\0';
    char joined[strlen(ours) + (has_own ? strlen(now) : 0) + 2];
    snprintf(joined, sizeof joined, "%s%s%s", ours, has_own ? ":" : "", has_own ? now : "");
    setenv("PYTHONPATH", joined, true);
}

static bool has_line(const char *lines, const char *line) {
    size_t length = strlen(line);
    for (const char *at = lines; (at = strstr(at, line)) != NULL; at++)
        if ((at == lines || at[-1] == '\n') && (at[length] == '\0' || at[length] == '\n'))
            return true;
    return false;
}

static int first_free_number(const char *folder) {
    char path[PATH_MAX];
    int number = 0;
    while (snprintf(path, sizeof path, "%s/%d", folder, number) < PATH_MAX &&
           access(path, F_OK) == 0)
        number++;
    return number;
}

/* A wrapper need not pass its arguments on, and its own flags would override any variable. */
static void restart_with_flags(int argc, char **argv) {
    const char *executables = variable(ESCORT_EXECUTABLES), *flags = variable(ESCORT_FLAGS);
    char self[PATH_MAX] = "";
    if (executables == NULL || flags == NULL ||
        readlink("/proc/self/exe", self, sizeof self - 1) <= 0 || !has_line(executables, self))
        return;
    const char *listing = variable(ESCORT_LISTING), *results = variable(ESCORT_RESULTS);
    char text[strlen(flags) + 16], *words[argc + MOST_FLAGS + 1], *rest = text;
    int length = snprintf(text, sizeof text, "%s", flags);
    if (listing != NULL)
        dup2(open_unseen(listing, O_WRONLY | O_CREAT | O_APPEND), STDOUT_FILENO);
    else if (results != NULL)
        snprintf(text + length, sizeof text - (size_t)length, "%d", first_free_number(results));
    memcpy(words, argv, (size_t)argc * sizeof *argv);
    int count = argc;
    while (rest != NULL && count < argc + MOST_FLAGS)
        words[count++] = strsep(&rest, "\n");
    words[count] = NULL;
    unsetenv(ESCORT_FLAGS);
    execv(self, words);
}

static void remember_environment(void) {
    static char copies[1 << 16];
    const char *const starts[] = {"OBJBENCH_", "PYTHONHASHSEED=", "ASAN_OPTIONS=", "BENCHMARK_"};
    char *next = copies;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
            if (strncmp(*entry, starts[i], strlen(starts[i])) != 0 ||
                passed_on_count == MOST_PASSED_ON ||
                strlen(*entry) >= sizeof copies - (size_t)(next - copies))
                continue;
            passed_on[passed_on_count++] = next;
            next = stpcpy(next, *entry) + 1;
        }
    }
    Dl_info library;
    own_path = dladdr(copies, &library) != 0 ? library.dli_fname : NULL;
}

__attribute__((constructor)) static void begin(int argc, char **argv) {
    if (variable(ESCORT_LOG) != NULL)
        snprintf(log_path, sizeof log_path, "%s", variable(ESCORT_LOG));
    log_named(ESCORT_EXECUTED, "/proc/self/exe");
    log_libraries();
    if (variable(ESCORT_COUNTS) != NULL) {
        snprintf(counts_folder, sizeof counts_folder, "%s", variable(ESCORT_COUNTS));
        counted = getpid();
        pthread_atfork(NULL, NULL, note_inherited_count);
    }
    restore_python_path();
    restart_with_flags(argc, argv);
    remember_environment();
}
