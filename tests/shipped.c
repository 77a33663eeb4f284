#include "shipped.h"

#include "c/writer.h"
#include "solve/kinds.h"
#include "solve/verify/c_eligibility.h"

const struct config *shipped_config(void)
{
    static struct config *config;
    if (config)
        return config;
    struct config_source source = {"/dev/null", false, PROFILES_FOLDER,
                                   .context = KINDS_PROFILE_CONTEXT};
    struct error error;
    if (config_load(&source, &config, &error) < 0)
        g_error("%s", error.message);
    for (size_t i = 0; i < config->solvers->len; i++) {
        struct solver *solver = config->solvers->pdata[i];
        solver->offers = "Available solvers: z3";
        if (g_str_equal(solver->base.name, "z3"))
            solver->version = "4.8.12";
        else if (g_str_equal(solver->base.name, "cvc5"))
            solver->version = "1.0.3";
        else if (g_str_equal(solver->base.name, "esbmc"))
            solver->version = "7.11.0";
        else if (g_str_equal(solver->base.name, "cbmc"))
            solver->version = "6.6.0";
        else if (g_str_equal(solver->base.name, "eva"))
            solver->version = "25.0";
        else
            solver->left_out = "absent";
    }
    return config;
}

struct c_task *shipped_task(const char *text, size_t length, struct c_question question,
                            const char *features, struct error *error)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)length}, 1);
    question.entry = question.entry ? question.entry : "main";
    struct c_task *task = NULL;
    if (c_task_new(g_string_new_len(text, (gssize)length), ends, &question, &task, error) < 0)
        return NULL;
    g_auto(GStrv) names = g_strsplit(features, " ", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "unread"))
            task->unread = g_strdup("it crashed");
        else
            task->features[c_feature_index(*name)] = 1;
    }
    c_task_split(task);
    return task;
}

GString *shipped_files(const struct c_goal *goal, const char *solver, size_t piece)
{
    struct c_writer writer;
    c_writer_init(&writer, goal->task, goal,
                  &configuration_find(shipped_config(), solver)->solver->verifier);
    g_strlcpy(writer.mark, SHIPPED_MARK, sizeof writer.mark);
    GString *out = g_string_new(NULL);
    while (!writer.finished)
        c_writer_fill(&writer, out, out->len + piece);
    return out;
}

const struct candidate *shipped_candidate(const struct c_goal *goal, const char *solver)
{
    static struct eligible_set eligible;
    g_autoptr(GPtrArray) all = configurations_all(shipped_config());
    eligible_set_done(&eligible);
    c_eligibility_choose(&eligible, goal, shipped_config(),
                         &(struct portfolio){.configurations = all});
    size_t index;
    bool found = eligible_set_find(&eligible, configuration_find(shipped_config(), solver), &index);
    return found ? eligible_set_at(&eligible, index) : NULL;
}
