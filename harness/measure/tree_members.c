#include "tree_members.h"

#include "resources.h"
#include "seconds.h"
#include "secrets.h"
#include "support/kernel_file.h"

#include <dirent.h>

enum { SAMPLES_BETWEEN_SEARCHES = 32 };

static void member_free(gpointer data) {
    member *self = data;
    g_free(self->folder);
    g_strfreev(self->words);
    g_free(self);
}

void tree_members_init(tree_members *self) {
    *self = (tree_members){.keeper = -1,
                           .all = g_ptr_array_new_with_free_func(member_free),
                           .living = g_ptr_array_new(),
                           .by_pid = g_hash_table_new(NULL, NULL),
                           .strangers = g_hash_table_new(NULL, NULL)};
    tree_members_search(self);
}

void tree_members_clear(tree_members *self) {
    g_ptr_array_unref(self->living);
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->by_pid);
    g_hash_table_unref(self->strangers);
}

void member_identify(member *self) {
    GStrv words = process_read_words(self->folder);
    if (words != NULL) {
        g_strfreev(self->words);
        self->words = words;
    }
    guint64 image = process_read_image(self->folder);
    self->seen.image = image != 0 ? image : self->seen.image;
}

const tree_process *member_shown(member *self) {
    g_autofree char *name =
        self->words != NULL ? secrets_process((const char *const *)self->words) : g_strdup("");
    g_strlcpy(self->seen.command, name, sizeof self->seen.command);
    return &self->seen;
}

typedef enum { OURS, STRANGER, VANISHED } kinship;

/* Takes in a process that descends from the keeper, after those of its ancestors that are new. */
static kinship adopt(tree_members *self, pid_t pid) {
    if (pid == self->keeper || tree_member_of(self, pid) != NULL)
        return OURS;
    if (pid <= 1 || self->keeper < 0 ||
        g_hash_table_contains(self->strangers, GINT_TO_POINTER(pid)))
        return STRANGER;
    g_autofree char *folder = g_strdup_printf("/proc/%d", (int)pid);
    process_counters first;
    if (!process_read_counters(&folder, &first))
        return VANISHED;
    kinship found = adopt(self, first.parent);
    if (found != OURS)
        return found;
    member *born = g_new(member, 1);
    *born = (member){.seen = {.pid = pid, .parent = first.parent, .found_s = seconds_now()},
                     .folder = g_steal_pointer(&folder),
                     .now = first,
                     .at_walk = first};
    g_ptr_array_add(self->all, born);
    g_ptr_array_add(self->living, born);
    g_hash_table_insert(self->by_pid, GINT_TO_POINTER(pid), born);
    return OURS;
}

void tree_members_search(tree_members *self) {
    DIR *all = opendir("/proc");
    if (all == NULL)
        return;
    GHashTable *strangers = g_hash_table_new(NULL, NULL);
    for (const struct dirent *entry; (entry = readdir(all)) != NULL;) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && adopt(self, pid) == STRANGER)
            g_hash_table_add(strangers, GINT_TO_POINTER(pid));
    }
    closedir(all);
    g_hash_table_unref(self->strangers);
    self->strangers = strangers;
    self->samples_since_search = 0;
}

/* /proc/loadavg ends with the newest number given out. That is given before its process shows, so
 * each change is worth two searches. */
void tree_members_search_if_any_was_born(tree_members *self) {
    kernel_file load;
    kernel_file_read(&load, "/proc", "loadavg");
    const char *last = strrchr(load.text, ' ');
    long newest = last != NULL ? strtol(last, NULL, 10) : 0;
    if (newest != self->newest_pid || newest == 0)
        self->searches_owed = 2;
    self->newest_pid = newest;
    if (self->searches_owed == 0 && ++self->samples_since_search < SAMPLES_BETWEEN_SEARCHES)
        return;
    self->searches_owed -= self->searches_owed > 0;
    tree_members_search(self);
}

/* After an exit or exec, the pages that it shared fall to the others, most often to its parent. */
static void let_go_of_memory(const tree_members *self, member *each) {
    member *parent = tree_member_of(self, each->before.parent);
    if (parent != NULL)
        parent->pages.pss_bytes += each->pages.shared_pss_bytes;
    each->pages = (process_pages){0};
    each->at_walk = (process_counters){0};
}

/* Its time passes up through each parent that waits, and so is lost if any ancestor does not. */
static bool is_dropped_by_the_kernel(const tree_members *self, const member *each) {
    for (guint steps = 0; steps < self->living->len && each != NULL; steps++) {
        each = tree_member_of(self, each->now.parent);
        if (each != NULL && each->now.ignores_children)
            return true;
    }
    return false;
}

/* Returns false if it is gone. Its clock costs far less to read than its counters, which stand
 * still while it sleeps. */
static bool look_at(member *each) {
    clockid_t clock;
    double cpu_ns = clock_getcpuclockid(each->seen.pid, &clock) == 0 ? 1e9 * seconds_on(clock) : 0;
    each->has_run = cpu_ns != each->seen.cpu_ns || cpu_ns == 0 || each->now.state != 'S';
    each->seen.cpu_ns = fmax(each->seen.cpu_ns, cpu_ns);
    each->before = each->now;
    return !each->has_run || process_read_counters(&each->folder, &each->now);
}

void tree_members_refresh(tree_members *self) {
    tree_members_search_if_any_was_born(self);
    guint dropped = 0;
    for (guint i = self->living->len; i-- > 0;) {
        member *each = self->living->pdata[i];
        bool is_there = look_at(each);
        each->seen.changed_user |= each->now.is_another_users;
        self->has_seen_one_stopped |= each->now.state == 'T';
        /* The kernel's counters lag a little, so its high-water mark may too. */
        bool is_renewed = each->now.peak_bytes < 0.9 * each->before.peak_bytes;
        if (!is_there || is_renewed)
            let_go_of_memory(self, each);
        if (is_there) {
            bool is_new = each->samples++ == 0 || (each->samples == 2 && each->has_run);
            if (is_new || is_renewed || each->now.name_hash != each->before.name_hash)
                member_identify(each);
            continue;
        }
        if (is_dropped_by_the_kernel(self, each)) {
            self->dropped_cpu_ns += each->seen.cpu_ns;
            dropped++;
        }
        each->seen.has_ended = true;
        g_hash_table_remove(self->by_pid, GINT_TO_POINTER(each->seen.pid));
        g_ptr_array_remove_index(self->living, i);
    }
    /* This also stands for those that lived and died between two looks. */
    self->unseen_cpu_ns += 1e9 * self->unwatched_s * MIN(dropped, resources_cores());
    self->unwatched_s = 0;
}
