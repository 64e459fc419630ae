#include "schedule.h"

#include "child.h"
#include "errors.h"
#include "seconds.h"

/* One round's heats on their way. The lanes share it, under the lock. */
typedef struct queue {
    const schedule *plan;
    const executor *through;
    GArray *heats;
    guint next, lanes_started;
    /* By contest: the seconds that its heats of this round took. */
    double *spent_s;
    double started_s, left_s;
    GError *error;
    GMutex lock;
} queue;

void schedule_shuffle(guint *order, guint count) {
    for (guint i = 0; i < count; i++) {
        guint place = (guint)g_random_int_range(0, (gint32)i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}

static guint lanes_of(const schedule *plan, const contest *which) {
    return which->may_overlap ? MAX(plan->lanes, 1) : 1;
}

double schedule_time_left(const schedule *plan, guint rounds_done) {
    double left_s = 0;
    for (const contest *c = plan->contests; c < plan->contests + plan->count; c++)
        if (c->rounds > rounds_done)
            left_s += (c->rounds - rounds_done) * c->round_s / lanes_of(plan, c);
    return left_s;
}

/* `orders` keeps the memory that the heats point to. */
static void add_heats(queue *self, const contest *which, guint round, GPtrArray *orders) {
    const executor *through = self->through;
    guint *order = g_new(guint, which->arms), count = 0;
    g_ptr_array_add(orders, order);
    schedule_shuffle(order, which->arms);
    for (guint i = 0; i < which->arms; i++)
        if (through->takes_part == NULL ||
            through->takes_part(through->self, which, order[i], round))
            order[count++] = order[i];
    for (guint at = 0, size = which->together ? count : 1; at < count; at += size) {
        heat made = {.contest = which,
                     .round = round,
                     .order = order + at,
                     .count = size,
                     .lanes = lanes_of(self->plan, which)};
        g_array_append_val(self->heats, made);
    }
}

static double expected_s(const heat *one) {
    return one->contest->round_s * one->count / one->contest->arms;
}

/* So that no lane is left with a long heat when the others are done. */
static int longest_first(gconstpointer a, gconstpointer b) {
    return (expected_s(a) < expected_s(b)) - (expected_s(a) > expected_s(b));
}

static void show(queue *self, const heat *now) {
    double elapsed_s = seconds_now() - self->started_s;
    g_autofree char *label = g_strdup_printf("round %u: %s", now->round + 1, now->contest->label);
    if (self->plan->bar != NULL)
        progress_update(self->plan->bar, elapsed_s / (elapsed_s + MAX(self->left_s, 1e-3)), label);
    self->left_s -= expected_s(now) / now->lanes;
}

static gpointer work_through(gpointer data) {
    queue *self = data;
    g_mutex_lock(&self->lock);
    guint lane = self->lanes_started++;
    while (self->next < self->heats->len && self->error == NULL && !interrupted()) {
        heat now = g_array_index(self->heats, heat, self->next++);
        now.lane = lane;
        show(self, &now);
        g_mutex_unlock(&self->lock);
        double start_s = seconds_now();
        g_autoptr(GError) failure = NULL;
        bool went_well = self->through->run(self->through->self, &now, &failure);
        g_mutex_lock(&self->lock);
        self->spent_s[now.contest - self->plan->contests] += seconds_now() - start_s;
        if (!went_well && self->error == NULL)
            self->error = g_steal_pointer(&failure);
    }
    g_mutex_unlock(&self->lock);
    return NULL;
}

/* Runs this round of the contests that may overlap, or of those that may not. */
static void run_part(queue *self, guint round, bool overlapping) {
    const schedule *plan = self->plan;
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func(g_free);
    g_array_set_size(self->heats, 0);
    self->next = self->lanes_started = 0;
    for (const contest *c = plan->contests; c < plan->contests + plan->count; c++)
        if (round < c->rounds && (lanes_of(plan, c) > 1) == overlapping)
            add_heats(self, c, round, orders);
    if (overlapping)
        g_array_sort(self->heats, longest_first);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 1; overlapping && i < MIN(plan->lanes, self->heats->len); i++)
        g_ptr_array_add(others, g_thread_new("lane", work_through, self));
    work_through(self);
    for (guint i = 0; i < others->len; i++)
        g_thread_join(others->pdata[i]);
}

static bool has_round(const schedule *plan, guint round) {
    for (guint i = 0; i < plan->count; i++)
        if (round < plan->contests[i].rounds)
            return true;
    return false;
}

bool schedule_run(const schedule *plan, const executor *through, GError **error) {
    interrupts_catch();
    g_autoptr(GArray) heats = g_array_new(FALSE, FALSE, sizeof(heat));
    g_autofree double *spent_s = g_new0(double, plan->count + 1);
    queue self = {.plan = plan,
                  .through = through,
                  .heats = heats,
                  .spent_s = spent_s,
                  .started_s = seconds_now()};
    for (guint round = 0; has_round(plan, round); round++) {
        self.left_s = schedule_time_left(plan, round);
        run_part(&self, round, true);
        run_part(&self, round, false);
        if (self.error != NULL || interrupted())
            break;
        for (guint i = 0; i < plan->count; i++) {
            contest *c = &plan->contests[i];
            if (round < c->rounds)
                c->round_s += (spent_s[i] - c->round_s) / (round + 1);
            spent_s[i] = 0;
        }
        if (through->review != NULL)
            through->review(through->self, plan->contests, plan->count, round + 1);
    }
    g_mutex_clear(&self.lock);
    if (self.error == NULL)
        return !interrupted() || fail_run(error, "interrupted");
    g_propagate_error(error, self.error);
    return false;
}
