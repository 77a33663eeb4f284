#include "exec/workers.h"

#include <stdbool.h>

#define THREADS 8

struct job {
    uv_work_t on_pool;
    struct workers *workers;
    struct user_usage *usage;
    uv_work_t *work;
    uv_work_cb run;
    uv_after_work_cb done;
};

void workers_size_pool(void)
{
    g_setenv("UV_THREADPOOL_SIZE", G_STRINGIFY(THREADS), TRUE);
}

static void run_job(uv_work_t *on_pool)
{
    const struct job *job = (struct job *)on_pool;
    job->run(job->work);
}

static void end_job(uv_work_t *on_pool, int status);

static bool try_start(struct job *job)
{
    struct workers *workers = job->workers;
    if (job->usage->jobs + workers->running >= THREADS)
        return false;
    job->usage->jobs++;
    workers->running++;
    uv_queue_work(workers->loop, &job->on_pool, run_job, end_job);
    return true;
}

static void end_job(uv_work_t *on_pool, int status)
{
    g_autofree struct job *job = (struct job *)on_pool;
    struct workers *workers = job->workers;
    job->usage->jobs--;
    workers->running--;
    for (GList *link = workers->waiting.head, *next; link; link = next) {
        next = link->next;
        if (try_start(link->data))
            g_queue_delete_link(&workers->waiting, link);
    }
    job->done(job->work, status);
}

void workers_queue(struct workers *workers, struct user_usage *usage, uv_work_t *work,
                   uv_work_cb run, uv_after_work_cb done)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.workers = workers, usage ? usage : &workers->own, work, run, done};
    if (!try_start(job))
        g_queue_push_tail(&workers->waiting, job);
}
