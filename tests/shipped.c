#include "shipped.h"

#include "c/writer.h"
#include "model/kinds.h"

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
    for (size_t i = 0; i < config->profiles->len; i++) {
        struct profile *profile = config->profiles->pdata[i];
        profile->offers = "Available solvers: z3";
        if (g_str_equal(profile->base.name, "z3"))
            profile->version = "4.8.12";
        else if (g_str_equal(profile->base.name, "cvc5"))
            profile->version = "1.0.3";
        else if (g_str_equal(profile->base.name, "esbmc"))
            profile->version = "7.11.0";
        else if (g_str_equal(profile->base.name, "cbmc"))
            profile->version = "6.6.0";
        else if (g_str_equal(profile->base.name, "eva"))
            profile->version = "25.0";
        else
            profile->left_out = "absent";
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
    g_autoptr(GPtrArray) all = config_solvers(shipped_config());
    c_task_split(task, shipped_config(), &(struct roster){.solvers = all});
    return task;
}

GString *shipped_files(const struct c_part *part, const char *solver, size_t piece)
{
    struct c_writer writer;
    c_writer_init(&writer, part->task, part,
                  &config_find_solver(shipped_config(), solver)->profile->verifier);
    g_strlcpy(writer.mark, SHIPPED_MARK, sizeof writer.mark);
    GString *out = g_string_new(NULL);
    while (!writer.finished)
        c_writer_fill(&writer, out, out->len + piece);
    return out;
}

const struct candidate *shipped_candidate(const struct c_part *part, const char *solver)
{
    for (size_t i = 0; i < part->lineup.candidates->len; i++)
        if (g_str_equal(lineup_candidate(&part->lineup, i)->solver->name, solver))
            return lineup_candidate(&part->lineup, i);
    return NULL;
}
