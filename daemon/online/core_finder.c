#include "online/core_finder.h"

#include "base/text.h"
#include "smt/unsat_core.h"
#include "solve/rerun.h"
#include "solve/session.h"

/* A script is rewritten on the loop, and pruning narrows the longer ones. */
enum { LONGEST_SCRIPT = 512 * 1024, MOST_QUEUED_BYTES = 16 << 20 };

/* The delay leaves a short run of a tool undisturbed. */
enum { DELAY_MS = 1000, RETRY_MS = 50 };

/* A quicker proof is hardly slower than a hit. */
#define SLOW_S 0.02

/* Each of the two runs may take this long, and this many times what the proof took. */
#define RUN_S 2.0
#define RUN_FACTOR 4

/* Past the first of these, it takes at most that share of all background work. */
#define FREE_S 5.0
#define SHARE 0.5

struct job {
    struct core_finder *finder;
    uint32_t owner;
    GString *script;
    GPtrArray *winner; /* a portfolio of one */
    double limit_s;
    struct rerun *rerun;
    bool has_core;
};

static void end_run(struct job *job)
{
    g_autoptr(GArray) runs = job->rerun ? rerun_close(g_steal_pointer(&job->rerun)) : NULL;
    double cpu_s = runs ? runs_cpu_s(runs) : 0;
    job->finder->spent_s += cpu_s;
    auditor_charge(job->finder->auditor, cpu_s);
}

static void drop(struct job *job)
{
    struct core_finder *finder = job->finder;
    g_queue_remove(&finder->jobs, job);
    end_run(job);
    finder->queued_bytes -= job->script->len;
    text_free(job->script);
    g_ptr_array_unref(job->winner);
    g_free(job);
}

static void on_timer(uv_timer_t *timer);
static void on_ended(void *owner);

/* Without a script, the job is over. */
static void run(struct job *job, GString *taken)
{
    g_autoptr(GString) script = taken;
    struct core_finder *finder = job->finder;
    if (!script) {
        drop(job);
        uv_timer_start(&finder->timer, on_timer, 0, 0);
        return;
    }
    struct solve_setup setup =
        online_rerun_setup(finder->context, job->winner, &finder->group, PRIORITY_IDLE);
    setup.race.plan_kind = PLAN_RACING;
    setup.race.cores = 1;
    setup.race.yields = true;
    setup.race.limit_s = job->limit_s;
    setup.cache = job->has_core ? finder->context->cache : NULL;
    setup.cache_owner = job->owner;
    setup.only_fills_cache = true;
    job->rerun = rerun_start(&setup, (struct goal_input){.script = script}, on_ended, job);
}

static void on_ended(void *owner)
{
    struct job *job = owner;
    uint32_t max_nesting = job->finder->context->config->settings.max_nesting;
    GString *subset = job->has_core
                          ? NULL
                          : unsat_core_subset(job->script, max_nesting, rerun_replies(job->rerun));
    end_run(job);
    job->has_core = true;
    run(job, subset);
}

static bool can_afford(const struct core_finder *finder)
{
    double all_s = finder->auditor->background_cpu_s - finder->background_at_start_s;
    return finder->auditor->budget.credit_s > 0 && finder->spent_s <= FREE_S + SHARE * all_s;
}

static void on_timer(uv_timer_t *timer)
{
    struct core_finder *finder = timer->data;
    if (!finder->jobs.head || !can_afford(finder)) {
        core_finder_abandon(finder);
    } else if (finder->auditor->pauses || !core_scheduler_spare_cores(finder->context->scheduler)) {
        uv_timer_start(timer, on_timer, RETRY_MS, 0);
    } else {
        struct job *job = finder->jobs.head->data;
        run(job, unsat_core_question(job->script, finder->context->config->settings.max_nesting));
    }
}

void core_finder_consider(struct core_finder *finder, uint32_t owner, const struct report *report)
{
    const struct check_result *check = report->check;
    if (check->verdict != VERDICT_UNSAT || check->cached || check->wall_s < SLOW_S ||
        report->repeats || report->bytes > LONGEST_SCRIPT ||
        finder->queued_bytes > MOST_QUEUED_BYTES || !can_afford(finder))
        return;
    const struct configuration *winner = configuration_find(finder->context->config, check->solver);
    if (!winner || winner->prune)
        return;
    struct job *job = g_new(struct job, 1);
    *job = (struct job){finder, owner, session_print_check(report->session), g_ptr_array_new(),
                        .limit_s = RUN_S + RUN_FACTOR * check->wall_s};
    g_ptr_array_add(job->winner, (void *)winner);
    finder->queued_bytes += job->script->len;
    g_queue_push_tail(&finder->jobs, job);
    if (finder->jobs.length == 1)
        uv_timer_start(&finder->timer, on_timer, DELAY_MS, 0);
}

void core_finder_abandon(struct core_finder *finder)
{
    while (finder->jobs.head)
        drop(finder->jobs.head->data);
    uv_timer_stop(&finder->timer);
}

void core_finder_forget(struct core_finder *finder, uint32_t owner)
{
    for (GList *link = finder->jobs.head, *next; link; link = next) {
        next = link->next;
        if (((struct job *)link->data)->owner == owner)
            drop(link->data);
    }
    if (finder->jobs.head && !((struct job *)finder->jobs.head->data)->rerun)
        uv_timer_start(&finder->timer, on_timer, 0, 0);
}

void core_finder_start(struct core_finder *finder)
{
    finder->background_at_start_s = finder->auditor->background_cpu_s;
    uv_timer_init(finder->context->scheduler->timer.loop, &finder->timer);
    finder->timer.data = finder;
}

void core_finder_close(struct core_finder *finder)
{
    core_finder_abandon(finder);
    uv_close((uv_handle_t *)&finder->timer, NULL);
}
