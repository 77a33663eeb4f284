#include "train/learners/work.h"

#include <glib.h>
#include <stdbool.h>

/* A thread holds a turn while it computes. */
static struct {
    GMutex lock;
    GCond changed;
    unsigned most, allowed, turns;
    double done;
    void (*report)(double done);
} crew = {.most = 1, .allowed = 1, .turns = 1};

struct batch {
    size_t next, count;
    void (*job)(size_t index, void *data);
    void *data;
};

void work_set_up(unsigned threads, void (*report)(double done))
{
    crew.most = crew.allowed = MAX(threads, 1);
    crew.report = report;
}

void work_allow(unsigned threads)
{
    g_mutex_lock(&crew.lock);
    crew.allowed = CLAMP(threads, 1, crew.most);
    g_cond_broadcast(&crew.changed);
    g_mutex_unlock(&crew.lock);
}

/* These three are called under the lock. Waiting for a turn ends when `batch` has no more to do. */
static bool take_turn(const struct batch *batch)
{
    while (!batch || batch->next < batch->count) {
        if (crew.turns < crew.allowed) {
            crew.turns++;
            return true;
        }
        g_cond_wait(&crew.changed, &crew.lock);
    }
    return false;
}

static void end_turn(void)
{
    crew.turns--;
    g_cond_broadcast(&crew.changed);
}

static void drain(struct batch *batch)
{
    while (batch->next < batch->count) {
        size_t index = batch->next++;
        g_mutex_unlock(&crew.lock);
        batch->job(index, batch->data);
        g_mutex_lock(&crew.lock);
    }
    end_turn();
}

static void *help(void *batch)
{
    g_mutex_lock(&crew.lock);
    if (take_turn(batch))
        drain(batch);
    g_mutex_unlock(&crew.lock);
    return NULL;
}

void work_each(size_t count, void (*job)(size_t index, void *data), void *data)
{
    struct batch batch = {0, count, job, data};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    while (helpers->len + 1 < MIN(count, crew.most))
        g_ptr_array_add(helpers, g_thread_new("work", help, &batch));
    g_mutex_lock(&crew.lock);
    drain(&batch);
    g_mutex_unlock(&crew.lock);

    for (size_t i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
    g_mutex_lock(&crew.lock);
    take_turn(NULL);
    g_mutex_unlock(&crew.lock);
}

void work_advance(double fraction)
{
    g_mutex_lock(&crew.lock);
    crew.done += fraction;
    if (crew.report)
        crew.report(crew.done);
    if (crew.turns > crew.allowed) {
        end_turn();
        take_turn(NULL);
    }
    g_mutex_unlock(&crew.lock);
}
