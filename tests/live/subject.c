/* A program that is not Python, and takes a known amount of CPU time and memory. Its arguments are
 * steps, each with a number. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept;

static void burn(long ms) {
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        continue;
}

static void touch(long mib) {
    size_t bytes = (size_t)mib << 20;
    kept = malloc(bytes);
    memset(kept, 1, bytes);
}

/* Frees small blocks beneath one that stays, which glibc cannot give back. */
static void burst(long mib) {
    void **list = NULL;
    for (long i = 0; i < mib * 1024; i++) {
        void **block = memset(malloc(1024), 1, 1024);
        *block = list;
        list = block;
    }
    kept = malloc(1024);
    for (void **next; list != NULL; list = next) {
        next = *list;
        free((void *)list);
    }
}

static void log_pid(void) {
    FILE *log = fopen("pids", "a");
    fprintf(log, "%d\n", (int)getpid());
    fclose(log);
}

static const struct sockaddr_un address = {AF_UNIX, "socket"};

/* Each request is a number of MiB to keep, or negative to crash. */
static void serve(void) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(address.sun_path);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 8) != 0)
        exit(1);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        long mib = 0;
        if (read(client, &mib, sizeof mib) > 0 && mib < 0) {
            fputs("asked to crash\n", stderr);
            exit(7);
        }
        touch(mib);
        send(client, "", 1, MSG_NOSIGNAL);
    }
}

static void request(long mib) {
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    char answer;
    if (connect(server, (const struct sockaddr *)&address, sizeof address) != 0 ||
        write(server, &mib, sizeof mib) < 0 || read(server, &answer, 1) != 1)
        exit(1);
}

int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *step = argv[i];
        long number = strtol(argv[i + 1], NULL, 10);
        if (strcmp(step, "burn") == 0)
            burn(number);
        else if (strcmp(step, "touch") == 0)
            touch(number);
        else if (strcmp(step, "burst") == 0)
            burst(number);
        else if (strcmp(step, "sleep") == 0)
            usleep((useconds_t)number * 1000);
        else if (strcmp(step, "ignore") == 0)
            signal((int)number, SIG_IGN);
        else if (strcmp(step, "serve") == 0)
            serve();
        else if (strcmp(step, "request") == 0)
            request(number);
        else if (strcmp(step, "log") == 0)
            log_pid();
        else if (strcmp(step, "daemon") == 0 && (fork() != 0 || setsid() < 0))
            return 0;
        /* The children take the remaining steps. */
        if (strcmp(step, "fork") != 0)
            continue;
        while (number > 0 && fork() != 0)
            number--;
        if (number > 0)
            continue;
        while (wait(NULL) > 0)
            continue;
        return 0;
    }
    return 0;
}
