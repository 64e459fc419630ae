#include "recorded_process.h"

#include "child.h"
#include "errors.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded[] = {SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGWINCH, SIGABRT};

static child *running;
static volatile pid_t program;
static sem_t *volatile program_news;

/* What the terminal sends, the program gets too, as it is in our process group. */
static void forward(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved_errno = errno;
    bool hung_up_on_us_alone = number == SIGHUP && getsid(0) == getpid();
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

bool recorded_process_start(char **argv, char **environment, sem_t *news, GError **error) {
    program_news = news;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = announce, .sa_flags = SA_RESTART}, NULL);
    child_request request = {.argv = (const char *const *)argv,
                             .environment = (const char *const *)environment,
                             .place = CHILD_STAND_IN};
    g_autoptr(GError) failure = NULL;
    if ((running = child_start(&request, &failure)) == NULL)
        return fail_input(error, "cannot start '%s': %s", argv[0], failure->message);
    program = child_pid(running);
    install_handlers();
    return true;
}

bool recorded_process_ended(int *wait_status) {
    if (!child_wait(running, 0))
        return false;
    program = 0;
    g_auto(child_result) result = {0};
    child_finish(g_steal_pointer(&running), &result);
    *wait_status = result.wait_status;
    return true;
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
