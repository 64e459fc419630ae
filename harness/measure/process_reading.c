#include "process_reading.h"

#include "support/kernel_file.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>

/* The kernel gives the size of instructions alone, which come with constants and symbols. */
#define CODE_PER_TEXT 2

static bool read_status(const char *folder, kernel_file *status) {
    return kernel_file_read(status, folder, "status") > 0 &&
           kernel_file_after(status, "State:\t") != NULL;
}

/* Leaves the main thread's status if no other lives. */
static void move_to_living_thread(char **folder, kernel_file *status) {
    g_autofree char *threads = g_build_filename(*folder, "task", NULL);
    g_autoptr(GDir) all = g_dir_open(threads, 0, NULL);
    for (const char *name; all != NULL && (name = g_dir_read_name(all)) != NULL;) {
        g_autofree char *thread = g_build_filename(threads, name, NULL);
        kernel_file its;
        if (read_status(thread, &its) && kernel_file_bytes(&its, "VmSize:") > 0) {
            *status = its;
            g_free(*folder);
            *folder = g_steal_pointer(&thread);
            return;
        }
    }
}

bool process_read_counters(char **folder, process_counters *into) {
    char *thread = strstr(*folder, "/task/");
    if (thread != NULL)
        *thread = '\0';
    kernel_file status;
    if (!read_status(*folder, &status))
        return false;
    if (kernel_file_bytes(&status, "VmSize:") == 0 && kernel_file_value(&status, "Threads:") > 1)
        move_to_living_thread(folder, &status);
    const char *ignored = kernel_file_after(&status, "SigIgn:");
    double reserved = kernel_file_bytes(&status, "HugetlbPages:");
    double text = kernel_file_bytes(&status, "VmExe:") + kernel_file_bytes(&status, "VmLib:");
    *into = (process_counters){
        .parent = (pid_t)fmax(kernel_file_value(&status, "PPid:"), 0),
        .state = *kernel_file_after(&status, "State:\t"),
        .ignores_children = ignored != NULL && (strtoull(ignored, NULL, 16) >> (SIGCHLD - 1) & 1),
        .is_another_users = kernel_file_value(&status, "Uid:") != getuid(),
        .size_bytes = kernel_file_bytes(&status, "VmSize:"),
        .anonymous_bytes = kernel_file_bytes(&status, "RssAnon:") + reserved,
        .mapped_bytes =
            kernel_file_bytes(&status, "RssFile:") + kernel_file_bytes(&status, "RssShmem:"),
        .code_bytes = fmin(kernel_file_bytes(&status, "RssFile:"), CODE_PER_TEXT * text),
        .reserved_bytes = reserved,
        .peak_bytes = kernel_file_bytes(&status, "VmHWM:")};
    into->mapped_data_bytes = into->mapped_bytes - into->code_bytes;
    status.text[1 + strcspn(status.text + 1, "\n")] = '\0';
    into->name_hash = g_str_hash(status.text);
    return true;
}

pages_access process_read_pages(const char *folder, process_pages *into) {
    kernel_file file;
    errno = 0;
    if (kernel_file_read(&file, folder, "smaps_rollup") == 0) {
        /* Some sandboxes have no such file. */
        bool is_absent = errno == ENOENT && access(folder, F_OK) == 0;
        return errno == EACCES || errno == EPERM || is_absent ? PAGES_FORBIDDEN : PAGES_GONE;
    }
    double pss = kernel_file_bytes(&file, "Pss:");
    double anonymous = kernel_file_bytes(&file, "Anonymous:");
    double own_reserved = kernel_file_bytes(&file, "Private_Hugetlb:");
    double shared_reserved = kernel_file_bytes(&file, "Shared_Hugetlb:");
    double own =
        kernel_file_bytes(&file, "Private_Clean:") + kernel_file_bytes(&file, "Private_Dirty:");
    double file_pss = kernel_file_bytes(&file, "Pss_File:");
    double mapped_pss = file_pss + kernel_file_bytes(&file, "Pss_Shmem:");
    *into = (process_pages){.anonymous_bytes = anonymous + own_reserved + shared_reserved,
                            .mapped_bytes = kernel_file_bytes(&file, "Rss:") - anonymous,
                            .huge_bytes = kernel_file_bytes(&file, "AnonHugePages:"),
                            .pss_bytes = pss + own_reserved,
                            .shared_reserved_bytes = shared_reserved,
                            .shared_pss_bytes = fmax(pss - own, 0),
                            .mapped_pss_bytes = mapped_pss,
                            .file_pss_bytes = file_pss,
                            .copyable_bytes = fmax(anonymous - (pss - mapped_pss), 0)};
    return PAGES_READ;
}

double process_read_faults(const char *folder) {
    enum { FIELDS_AFTER_THE_NAME = 8 };
    kernel_file file;
    kernel_file_read(&file, folder, "stat");
    const char *at = strrchr(file.text, ')');
    for (int i = 0; at != NULL && i < FIELDS_AFTER_THE_NAME; i++)
        at = strchr(at + 1, ' ');
    return at != NULL ? (double)strtoull(at, NULL, 10) : 0;
}

static GBytes *read_whole(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes = NULL;
    gsize length = 0;
    g_file_get_contents(path, &bytes, &length, NULL);
    return g_bytes_new_take(bytes, length);
}

GStrv process_read_words(const char *folder) {
    enum { MOST_BYTES = 2048 };
    g_autoptr(GBytes) file = read_whole(folder, "cmdline");
    gsize length;
    const char *line = g_bytes_get_data(file, &length);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (gsize at = 0; at < MIN(length, MOST_BYTES); at += strlen(line + at) + 1) {
        g_autofree char *word = g_strndup(line + at, MOST_BYTES);
        g_strv_builder_add(words, word);
    }
    return length > 0 ? g_strv_builder_end(words) : NULL;
}

guint64 process_read_image(const char *folder) {
    g_autoptr(GBytes) file = read_whole(folder, "auxv");
    gsize length;
    const Elf64_auxv_t *vector = g_bytes_get_data(file, &length);
    for (gsize i = 0; i < length / sizeof *vector; i++)
        if (vector[i].a_type == AT_RANDOM)
            return vector[i].a_un.a_val;
    return 0;
}
