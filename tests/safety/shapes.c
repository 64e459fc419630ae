/* shapes SHAPE N: processes whose memory or time is hard to see from outside. Those that hold
 * memory add up their own PSS meanwhile, and append it in KiB to the file `truth`. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { HOLD_US = 700000 };

static char *volatile block;

static void hold(long mib) {
    block = malloc((size_t)mib << 20);
    memset(block, 1, (size_t)mib << 20);
}

static long pss_kib(const char *path) {
    char line[256];
    long kib = 0;
    FILE *file = fopen(path, "re");
    while (file != NULL && fgets(line, sizeof line, file) != NULL)
        if (strncmp(line, "Pss:", 4) == 0)
            kib += strtol(line + 4, NULL, 10);
    if (file != NULL)
        fclose(file);
    return kib;
}

static void tell_truth(const pid_t *workers, long count) {
    long kib = pss_kib("/proc/thread-self/smaps_rollup");
    for (long i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/smaps_rollup", (int)workers[i]);
        kib += pss_kib(path);
    }
    dprintf(open("truth", O_WRONLY | O_CREAT | O_APPEND, 0666), "%ld\n", kib);
}

static void take_new_pages(void) {
    hold(1);
}

/* Its RSS does not change. */
static void write_to_inherited_pages(void) {
    usleep(HOLD_US);
    memset(block, 2, 1 << 20);
}

/* As changing user does, this closes its PSS to all who lack CAP_SYS_PTRACE. */
static void turn_private(void) {
    prctl(PR_SET_DUMPABLE, 0);
}

static void run_workers(long count, void (*work)(void)) {
    pid_t workers[count];
    int ready[2];
    char byte = 0;
    if (pipe(ready) != 0)
        exit(1);
    for (long i = 0; i < count; i++) {
        if ((workers[i] = fork()) != 0)
            continue;
        work();
        if (write(ready[1], &byte, 1) == 1)
            pause();
        _exit(1);
    }
    for (long i = 0; i < count; i++)
        if (read(ready[0], &byte, 1) != 1)
            exit(1);
    usleep(HOLD_US);
    tell_truth(workers, count);
    for (long i = 0; i < count; i++)
        kill(workers[i], SIGKILL);
    while (wait(NULL) > 0)
        continue;
}

static void *hold_later(void *mib) {
    usleep(50000);
    hold(*(long *)mib);
    usleep(HOLD_US / 2);
    tell_truth(NULL, 0);
    return NULL;
}

static void burn(long ms) {
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        continue;
}

/* The test suspends objbench on seeing `started`, and then makes `go`. */
static void hold_when_told(long mib) {
    close(open("started", O_WRONLY | O_CREAT, 0666));
    while (access("go", F_OK) != 0)
        usleep(1000);
    hold_later(&mib);
}

/* Every page of the file `data`. */
static void map_file(int protection) {
    int file = open("data", O_RDONLY);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    if (mmap(NULL, size, protection, MAP_SHARED | MAP_POPULATE, file, 0) == MAP_FAILED)
        exit(1);
}

static void map_as_data(void) {
    map_file(PROT_READ);
}

int main(int argc, char **argv) {
    static long n;
    const char *shape = argc == 3 ? argv[1] : "";
    n = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    pthread_t thread;
    if (n <= 0)
        return 2;
    if (strcmp(shape, "workers") == 0) {
        run_workers(n, take_new_pages);
    } else if (strcmp(shape, "copiers") == 0) {
        hold(1);
        run_workers(n, write_to_inherited_pages);
    } else if (strcmp(shape, "private") == 0) {
        hold(n);
        run_workers(3, turn_private);
    } else if (strcmp(shape, "leader") == 0) {
        pthread_create(&thread, NULL, hold_later, &n);
        pthread_exit(NULL);
    } else if (strcmp(shape, "told") == 0) {
        hold_when_told(n);
    } else if (strcmp(shape, "library") == 0) {
        map_file(PROT_READ | PROT_EXEC);
        close(open("mapped", O_WRONLY | O_CREAT, 0666));
        usleep((useconds_t)n * 1000);
    } else if (strcmp(shape, "remapper") == 0) {
        for (long i = 0; i < n; i++)
            map_as_data();
        run_workers(2, map_as_data);
    } else if (strcmp(shape, "flash") == 0) {
        hold(n);
    } else if (strcmp(shape, "disowned") == 0) {
        signal(SIGCHLD, SIG_IGN);
        for (long i = 0; i < n; i++, wait(NULL))
            if (fork() == 0)
                burn(2), _exit(0);
    } else {
        return 2;
    }
    return 0;
}
