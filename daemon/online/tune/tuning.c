#include "online/tune/tuning_internal.h"

#include "base/clock.h"
#include "base/state_machine.h"
#include "base/text.h"
#include "solve/kinds.h"
#include "solve/portfolio.h"

#include <math.h>

enum {
    LEAST_GOALS = 6,
    MOST_GOALS = 1500,
    SET_ASIDE_ONE_IN = 3,
    LARGE_GROUP_ONE_IN = 12,
    PROGRESS_MS = 250,
};

/* Parts of the budget. The search ends between its two bounds, when what is left will just do for
 * the later stages. */
#define SURVEY_END 0.2
#define SEARCH_EARLIEST_END 0.4
#define SEARCH_LATEST_END 0.8
#define FINALS_END 0.88

#define LEAST_GAIN 0.05

struct tuning_input *tuning_input_new(struct goal_input input, const char *name, const char *family,
                                      uint32_t owner)
{
    struct tuning_input *made = g_new(struct tuning_input, 1);
    *made = (struct tuning_input){input, g_strdup(name), g_strdup(family), owner};
    return made;
}

void tuning_input_free(struct tuning_input *input)
{
    text_free(input->input.script);
    c_task_unref(input->input.c_goal ? (struct c_task *)input->input.c_goal->task : NULL);
    g_free(input->name);
    g_free(input->family);
    g_free(input);
}

static void set_stage(struct tuning *tuning, enum tuning_stage stage)
{
    static const struct state_info states[] = {
        [TUNING_SURVEY] = {"survey", TO(TUNING_RECALL) | TO(TUNING_OVER)},
        [TUNING_RECALL] = {"recall", TO(TUNING_SEARCH) | TO(TUNING_OVER)},
        [TUNING_SEARCH] = {"search", TO(TUNING_FINALS) | TO(TUNING_OVER)},
        [TUNING_FINALS] = {"finals", TO(TUNING_TRAIN) | TO(TUNING_OVER)},
        [TUNING_TRAIN] = {"train", TO(TUNING_CONFIRM) | TO(TUNING_OVER)},
        [TUNING_CONFIRM] = {"confirm", TO(TUNING_COMPLETE) | TO(TUNING_OVER)},
        [TUNING_COMPLETE] = {"complete", TO(TUNING_RETRAIN) | TO(TUNING_OVER)},
        [TUNING_RETRAIN] = {"retrain", TO(TUNING_PROMOTE) | TO(TUNING_OVER)},
        [TUNING_PROMOTE] = {"promote", TO(TUNING_OVER)},
        [TUNING_OVER] = {"over", 0},
    };
    static const struct state_machine machine = {"tuning", states};
    state_move(&machine, tuning->stage, stage, tuning->order.requester.request, NULL);
    tuning->stage = stage;
    tuning->next = 0;
}

void tuning_give_up(struct tuning *tuning, const char *why)
{
    if (tuning->stage == TUNING_OVER)
        return;
    tuning->result.outcome = g_strdup(why);
    set_stage(tuning, TUNING_OVER);
}

static double used_part(const struct tuning *tuning)
{
    return (tuning->order.dataset ? clock_now_s() - tuning->started_s : tuning->spent_s) /
           tuning->order.budget_s;
}

/* Goals whose features all have about the same size are near twins, and get the same number. */
static uint32_t twin_number(const struct tuning_goal *goal)
{
    uint64_t hash = g_str_hash(goal->report.logic);
    for (size_t f = 0; kind_feature_names(goal->report.kind)[f]; f++)
        hash = (hash + (uint64_t)(4 * log2f(1 + fabsf(goal->report.features[f])))) *
               UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

static size_t count_twins(const uint32_t *numbers, size_t count, uint32_t number)
{
    size_t twins = 0;
    for (size_t i = 0; i < count; i++)
        twins += numbers[i] == number;
    return twins;
}

/* The side of a goal depends only on the goal and its twins, so that a resumed search has not seen
 * what is set aside. A large group of twins is taken apart: it is a kind of query that recurs, and
 * must be both searched on and confirmed on. */
static void split(struct tuning *tuning)
{
    GPtrArray *goals = tuning->goals;
    size_t count = goals->len, largest = MAX(count / LARGE_GROUP_ONE_IN, 2);
    g_autofree uint32_t *numbers = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = twin_number(goals->pdata[i]);
    for (guint i = goals->len; i-- > 0;) {
        const struct tuning_goal *goal = goals->pdata[i];
        bool is_large = count_twins(numbers, count, numbers[i]) > largest;
        if ((is_large ? goal->report.key[0] : numbers[i]) % SET_ASIDE_ONE_IN == 0)
            g_ptr_array_add(tuning->set_aside, g_ptr_array_steal_index(goals, i));
    }
    tuning->result.searched = goals->len;
    tuning->result.set_aside = tuning->set_aside->len;
}

static void end_survey(struct tuning *tuning)
{
    bool has_enough =
        tuning->goals->len >= LEAST_GOALS || (tuning->order.only_searches && tuning->goals->len);
    split(tuning);
    if (!has_enough || !tuning->goals->len ||
        (!tuning->set_aside->len && !tuning->order.only_searches)) {
        tuning_give_up(tuning, "too few of the inputs have a check that can be tuned for");
        return;
    }
    set_stage(tuning, TUNING_RECALL);
    tuning_recall(tuning);
}

static void tell(struct tuning *tuning, size_t goal, const struct run *run)
{
    const struct configuration *configuration = configuration_find(tuning->config, run->solver);
    if (configuration && configuration->solver->version == run->version &&
        configuration->all_flags == run->flags)
        search_tell(tuning->search, configuration, goal, run, false);
}

static struct search_goal *describe(const GPtrArray *goals)
{
    struct search_goal *described = g_new(struct search_goal, goals->len);
    for (size_t i = 0; i < goals->len; i++)
        described[i] = ((struct tuning_goal *)goals->pdata[i])->served;
    return described;
}

/* Tells the search of the runs on its goals from that one on. */
static void tell_earlier_runs(struct tuning *tuning, size_t from)
{
    for (size_t i = from; i < tuning->goals->len; i++) {
        const GArray *runs = ((struct tuning_goal *)tuning->goals->pdata[i])->runs;
        for (size_t r = 0; r < runs->len; r++)
            tell(tuning, i, &g_array_index(runs, struct run, r));
    }
    for (size_t i = 0; i < tuning->recalled->len; i++) {
        const struct recalled_run *recalled =
            &g_array_index(tuning->recalled, struct recalled_run, i);
        if (recalled->goal < from || recalled->goal >= tuning->goals->len)
            continue;
        tell(tuning, recalled->goal, &recalled->run);
        tuning->result.resumed++;
    }
}

static void begin_search(struct tuning *tuning)
{
    g_autofree struct search_goal *goals = describe(tuning->goals);
    tuning->search = search_new(tuning->config, tuning->result.kind, goals, tuning->goals->len,
                                tuning->order.limit_s, tuning->order.seed);
    tell_earlier_runs(tuning, 0);
    tuning->result.rejected = search_rejected(tuning->search);
    set_stage(tuning, TUNING_SEARCH);
}

static void end_search(struct tuning *tuning)
{
    tuning->result.tried = (unsigned)search_tried(tuning->search);
    if (tuning->order.only_searches) {
        set_stage(tuning, TUNING_OVER);
        return;
    }
    search_settle(tuning->search);
    set_stage(tuning, TUNING_FINALS);
}

static void end_finals(struct tuning *tuning)
{
    const GArray *finalists = tuning->result.finalists = search_finalists(tuning->search);
    unsigned wins = 0;
    for (size_t i = 0; i < finalists->len; i++)
        wins += g_array_index(finalists, struct finalist, i).wins;
    if (!wins) {
        tuning_give_up(tuning, "no configuration has clearly beaten the present ones");
        return;
    }
    set_stage(tuning, TUNING_TRAIN);
    tuning_train(tuning);
}

static void end_confirmation(struct tuning *tuning)
{
    const struct tuning_result *result = &tuning->result;
    if (result->after.solved < result->before.solved) {
        tuning_give_up(tuning, "the new selector solves fewer of the checks that were set aside");
    } else if (result->after.par2_s > (1 - LEAST_GAIN) * result->before.par2_s) {
        tuning_give_up(tuning,
                       "the new selector gains less than 5% on the checks that were set aside");
    } else {
        g_autofree struct search_goal *goals = describe(tuning->set_aside);
        search_add_goals(tuning->search, goals, tuning->set_aside->len);
        while (tuning->set_aside->len)
            g_ptr_array_add(tuning->goals, g_ptr_array_steal_index(tuning->set_aside, 0));
        tell_earlier_runs(tuning, result->searched);
        set_stage(tuning, TUNING_COMPLETE);
    }
}

static void end_completion(struct tuning *tuning)
{
    const GArray *finalists = tuning->result.finalists;
    for (size_t i = 0; i < finalists->len; i++) {
        if (search_is_rejected(tuning->search,
                               g_array_index(finalists, struct finalist, i).tried_as)) {
            tuning_retract(tuning, "a configuration that was kept has later given a wrong answer");
            return;
        }
    }
    set_stage(tuning, TUNING_RETRAIN);
    tuning_train(tuning);
}

/* Those that it has borrowed count too. */
static size_t cores_in_use(const struct tuning *tuning)
{
    const struct user_usage *usage = tuning->order.requester.usage;
    return tuning->config->settings.cores + (usage ? usage->borrowed : 0);
}

/* The part of the budget by which the present stage's trials end. */
static double end_of_trials(const struct tuning *tuning)
{
    if (tuning->order.only_searches || tuning->stage == TUNING_COMPLETE)
        return 1;
    if (tuning->stage == TUNING_FINALS)
        return FINALS_END;
    struct finals_cost cost = search_finals_cost(tuning->search);
    double later_s = cost.left_s + cost.whole_s * tuning->set_aside->len / tuning->goals->len;
    for (size_t i = 0; i < tuning->set_aside->len; i++)
        later_s += fmin(((struct tuning_goal *)tuning->set_aside->pdata[i])->served.cost_s,
                        tuning->order.limit_s);
    later_s /= tuning->order.dataset ? (double)cores_in_use(tuning) : 1;
    return CLAMP(1 - later_s / tuning->order.budget_s, SEARCH_EARLIEST_END, SEARCH_LATEST_END);
}

/* What the finals will cost is only a guess. So a search that seems out of time does their work
 * first, and goes on if that was quicker. */
static bool choose_trial(struct tuning *tuning, double used, struct trial *trial)
{
    if (used < end_of_trials(tuning))
        return search_next(tuning->search, trial);
    return used < SEARCH_LATEST_END && search_next_for_kept(tuning->search, trial);
}

/* Returns false if the stage has nothing more for a lane. */
static bool fill(struct tuning *tuning, struct lane *lane)
{
    double used = used_part(tuning);
    if (tuning->stage == TUNING_SURVEY) {
        if (tuning->next == tuning->order.inputs->len || tuning->goals->len >= MOST_GOALS ||
            (used >= SURVEY_END && tuning->goals->len >= 2 * LEAST_GOALS) || used >= 1)
            return false;
        lane_survey(lane, tuning->order.inputs->pdata[tuning->next++]);
    } else if (tuning->stage == TUNING_SEARCH || tuning->stage == TUNING_FINALS ||
               tuning->stage == TUNING_COMPLETE) {
        const struct configuration *untested = search_take_untested(tuning->search);
        struct trial trial;
        if (untested)
            lane_test(lane, untested);
        else if (choose_trial(tuning, used, &trial))
            lane_try(lane, trial);
    } else if (tuning->stage == TUNING_CONFIRM && tuning->next < tuning->set_aside->len) {
        lane_confirm(lane, tuning->next++);
    }
    return lane->rerun || lane->test;
}

static void end_stage(struct tuning *tuning)
{
    switch (tuning->stage) {
    case TUNING_SURVEY:
        end_survey(tuning);
        break;
    case TUNING_RECALL:
        begin_search(tuning);
        break;
    case TUNING_SEARCH:
        end_search(tuning);
        break;
    case TUNING_FINALS:
        end_finals(tuning);
        break;
    case TUNING_TRAIN:
        set_stage(tuning, TUNING_CONFIRM);
        break;
    case TUNING_CONFIRM:
        end_confirmation(tuning);
        break;
    case TUNING_COMPLETE:
        end_completion(tuning);
        break;
    case TUNING_RETRAIN:
        set_stage(tuning, TUNING_PROMOTE);
        tuning_promote(tuning);
        break;
    default:
        set_stage(tuning, TUNING_OVER);
    }
}

static void on_timer(uv_timer_t *timer)
{
    struct tuning *tuning = (struct tuning *)timer;
    for (;;) {
        bool is_busy = tuning->holds > 1 || tuning->training;
        /* Some lanes more than it has cores wait for the fleet to lend one. */
        size_t open = tuning_borrowing(tuning) ? 2 * cores_in_use(tuning) : tuning->lane_count;
        for (size_t i = 0; i < tuning->lane_count; i++) {
            struct lane *lane = &tuning->lanes[i];
            is_busy |= lane->rerun || lane->test || (i < open && fill(tuning, lane));
        }
        if (is_busy)
            break;
        if (tuning->stage == TUNING_OVER) {
            uv_timer_stop(timer);
            tuning->events->ended(tuning->owner, &tuning->result);
            return;
        }
        end_stage(tuning);
    }
    if (tuning->events->progress)
        tuning->events->progress(tuning->owner, fmin(used_part(tuning), 1));
}

void tuning_wake(struct tuning *tuning)
{
    if (!tuning->is_closed)
        uv_timer_start(&tuning->timer, on_timer, 0, tuning->events->progress ? PROGRESS_MS : 0);
}

/* The survey may not come to all inputs, so it takes them in an order that mixes their families. */
static int compare_inputs(const void *one, const void *other)
{
    guint a = g_str_hash((*(struct tuning_input *const *)one)->name) * 0x9e3779b1U,
          b = g_str_hash((*(struct tuning_input *const *)other)->name) * 0x9e3779b1U;
    return (a > b) - (a < b);
}

struct tuning *tuning_start(const struct tuning_site *site, const struct tuning_order *order,
                            const struct tuning_events *events, void *owner)
{
    struct tuning *tuning = g_new(struct tuning, 1);
    enum kind kind =
        ((struct tuning_input *)order->inputs->pdata[0])->input.script ? KIND_SMT : KIND_C;
    struct selector *incumbent = site->selectors->active[kind].selectors[0];
    unsigned cores = site->context->config->settings.cores;
    size_t lanes =
        order->dataset ? cores + site->context->fleet->borrowing.most : MAX(cores / 2, 1);
    *tuning = (struct tuning){
        .site = *site,
        *order,
        events,
        owner,
        config_ref(site->context->config),
        .incumbent = incumbent ? selector_ref(incumbent) : NULL,
        .holds = 1,
        .started_s = clock_now_s(),
        .lanes = g_new0(struct lane, lanes),
        .lane_count = lanes,
        .goals = g_ptr_array_new_with_free_func((GDestroyNotify)tuning_goal_free),
        .set_aside = g_ptr_array_new_with_free_func((GDestroyNotify)tuning_goal_free),
        .recalled = g_array_new(FALSE, FALSE, sizeof(struct recalled_run)),
        .result.kind = kind};
    tuning->serving =
        portfolio_make(tuning->config, kind, incumbent, (struct portfolio_wish){.pattern = ""})
            .configurations;
    tuning->order.dataset = g_strdup(order->dataset);
    for (size_t i = 0; i < tuning->lane_count; i++)
        tuning->lanes[i].tuning = tuning;
    g_ptr_array_sort(order->inputs, compare_inputs);
    store_hold(site->context->store);
    uv_timer_init(site->context->scheduler->timer.loop, &tuning->timer);
    tuning_wake(tuning);
    return tuning;
}

void tuning_release(struct tuning *tuning)
{
    if (--tuning->holds) {
        tuning_wake(tuning);
        return;
    }
    tuning_discard_selector(tuning);
    g_free((char *)tuning->trained.file);
    g_clear_pointer(&tuning->search, search_free);
    g_ptr_array_unref(tuning->goals);
    g_ptr_array_unref(tuning->set_aside);
    g_ptr_array_unref(tuning->order.inputs);
    g_ptr_array_unref(tuning->serving);
    g_array_unref(tuning->recalled);
    g_clear_pointer(&tuning->result.finalists, g_array_unref);
    g_clear_pointer(&tuning->incumbent, selector_unref);
    g_clear_pointer(&tuning->rival, selector_unref);
    config_unref(tuning->config);
    g_free(tuning->result.outcome);
    g_free((char *)tuning->order.dataset);
    g_free(tuning->lanes);
    store_release(tuning->site.context->store);
    g_free(tuning);
}

static void on_closed(uv_handle_t *timer)
{
    tuning_release((struct tuning *)timer);
}

double tuning_close(struct tuning *tuning)
{
    tuning->is_closed = true;
    for (size_t i = 0; i < tuning->lane_count; i++)
        lane_clear(&tuning->lanes[i]);
    if (tuning->training)
        tuning->spent_s += tuning->site.reviewer.close(g_steal_pointer(&tuning->training));
    uv_close((uv_handle_t *)&tuning->timer, on_closed);
    return tuning->spent_s;
}
