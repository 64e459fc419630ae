#include "loader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static bool start(char *const *argv, const char *variable, int output, pid_t *child) {
    size_t count = 0;
    while (environ[count] != NULL)
        count++;
    char *environment[count + 2];
    environment[0] = (char *)variable;
    memcpy(environment + 1, environ, (count + 1) * sizeof *environ);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure =
        posix_spawn(child, argv[0], &actions, NULL, argv, environment + (variable == NULL));
    posix_spawn_file_actions_destroy(&actions);
    return failure == 0;
}

bool oc_backend_ask_loader(const char *const *arguments, const char *variable, char *text,
                           size_t size) {
    Dl_info loader;
    int ends[2];
    if (!dladdr((const void *)getauxval(AT_BASE), &loader) || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    char *argv[5] = {(char *)loader.dli_fname};
    for (size_t i = 0; i < 3 && arguments[i] != NULL; i++)
        argv[i + 1] = (char *)arguments[i];
    pid_t child;
    bool started = start(argv, variable, ends[1], &child);
    close(ends[1]);
    size_t length = 0;
    for (ssize_t got; (got = read(ends[0], text + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    text[length] = '\0';
    close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
    return started;
}
