/* awkward SHAPE: programs that are easy to measure wrongly. The file `amount` holds N. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 20000000 };

static void spin(long steps) {
    for (volatile long i = 0; i < steps; i++) {
    }
}

static void *sleep_for_ever(void *unused) {
    pause();
    return unused;
}

static int work_beside_sleepers(long threads) {
    for (pthread_t thread; threads-- > 0;)
        pthread_create(&thread, NULL, sleep_for_ever, NULL);
    spin(10L * STEPS);
    return 0;
}

/* A stop makes the wait fail with EINTR. */
static int wait_for_nothing(void) {
    struct epoll_event event;
    return epoll_wait(epoll_create1(0), &event, 1, 60) != 0;
}

static int stop_own_child(void) {
    pid_t child = fork();
    if (child == 0)
        return pause();
    kill(child, SIGSTOP);
    spin(3L * STEPS);
    kill(child, SIGKILL);
    return wait(NULL) != child;
}

static int work_unless_locked(void) {
    if (flock(open(getenv("LOCK"), O_RDONLY | O_CREAT, 0600), LOCK_EX | LOCK_NB) == 0)
        spin(5L * STEPS);
    return 0;
}

static void *work_under(void *lock) {
    pthread_mutex_lock(lock);
    spin(10L * STEPS);
    pthread_mutex_unlock(lock);
    return NULL;
}

static int work_in_two_threads(long share_a_lock) {
    static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    pthread_t other;
    pthread_create(&other, NULL, work_under, &locks[!share_a_lock]);
    work_under(&locks[0]);
    return pthread_join(other, NULL);
}

static int work_in_children(long steps) {
    signal(SIGCHLD, SIG_IGN);
    for (int i = 0; i < 4; i++, wait(NULL)) {
        spin(1000000);
        if (fork() == 0) {
            spin(steps);
            _exit(0);
        }
    }
    return 0;
}

int main(int argc, char **argv) {
    char text[32];
    FILE *file = fopen("amount", "r");
    if (argc != 2 || file == NULL || fgets(text, sizeof text, file) == NULL)
        return 2;
    fclose(file);
    long n = strtol(text, NULL, 10);
    if (strcmp(argv[1], "sleepers") == 0)
        return work_beside_sleepers(n);
    if (strcmp(argv[1], "epoll") == 0)
        return wait_for_nothing();
    if (strcmp(argv[1], "stopper") == 0)
        return stop_own_child();
    if (strcmp(argv[1], "locked") == 0)
        return work_unless_locked();
    if (strcmp(argv[1], "threads") == 0)
        return work_in_two_threads(n);
    if (strcmp(argv[1], "children") == 0)
        return work_in_children(n);
    spin(n);
    if (strcmp(argv[1], "exec") == 0)
        return execlp("true", "true", NULL);
    return 0;
}
