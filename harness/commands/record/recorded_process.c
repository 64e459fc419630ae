/* GLib's spawn would reset signals and close descriptors, so this forks by itself. */
#include "recorded_process.h"

#include "errors.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGWINCH, SIGABRT};

static volatile pid_t program;
static sem_t *volatile program_news;

/* What the terminal sends, the program gets too, as it is in our process group. */
static void forward(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved_errno = errno;
    gboolean hung_up_on_us_alone = number == SIGHUP && getsid(0) == getpid();
    if (program > 0 && (info->si_code != SI_KERNEL || hung_up_on_us_alone) &&
        info->si_pid != program)
        kill(program, number);
    errno = saved_errno;
}

static void announce(int number) {
    (void)number;
    if (program > 0)
        sem_post(program_news);
}

static void install_handlers(void) {
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++)
        sigaction(forwarded[i], &action, NULL);
    /* A file size limit or a closed pipe then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

G_NORETURN static void become_program(char **argv, char **environment, pid_t parent, int report) {
    /* SIGKILL cannot be forwarded any other way. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent)
        execvpe(argv[0], argv, environment);
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) == sizeof failure ? 127 : 126);
}

gboolean recorded_process_start(char **argv, char **environment, sem_t *news, GError **error) {
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return fail_run(error, "cannot make a pipe: %s", g_strerror(errno));
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    struct sigaction on_child = {.sa_handler = announce, .sa_flags = SA_RESTART}, inherited;
    sigaction(SIGCHLD, &on_child, &inherited);
    program_news = news;
    pid_t parent = getpid();
    program = fork();
    if (program == 0) {
        sigaction(SIGCHLD, &inherited, NULL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become_program(argv, environment, parent, report[1]);
    }
    int failure = program < 0 ? errno : 0;
    install_handlers();
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(report[1]);
    if (program > 0 && read(report[0], &failure, sizeof failure) > 0)
        waitpid(program, NULL, 0);
    close(report[0]);
    if (failure == 0)
        return TRUE;
    program = 0;
    return fail_input(error, "cannot start '%s': %s", argv[0], g_strerror(failure));
}

gboolean recorded_process_ended(int *wait_status) {
    if (waitpid(program, wait_status, WNOHANG) != program)
        return FALSE;
    program = 0;
    return TRUE;
}

int recorded_process_mimic(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    /* Our core file would only hide the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}
