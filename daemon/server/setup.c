#include "server/setup.h"

#include "base/paths.h"
#include "exec/probe.h"
#include "solve/kinds.h"

static int admit(const struct server_options *options, const struct protections *protections,
                 struct setup *setup, struct error *error)
{
    struct settings *settings = &setup->config->settings;
    if (options->cores)
        settings->cores = (unsigned)options->cores;
    if (options->as_job) {
        settings->self_learning = settings->vet_solvers = false;
        settings->submit_group = settings->admin_group = NULL;
        settings->fleet.offload = settings->fleet.work = false;
    }
    const char *gap = sandbox_gap(protections, settings);
    if (gap && settings_are_shared(settings))
        return error_set(error, -EINVAL,
                         "a daemon for several users must keep their runs apart, but %s", gap);
    int r = target_read(settings, gap, &setup->target, error);
    return r < 0 ? r : access_resolve(settings, &setup->access, error);
}

int setup_read(const struct server_options *options, const struct protections *protections,
               struct setup *setup, struct error *error)
{
    g_autofree char *builtin = path_builtin_profiles();
    struct config_source source = {options->config, options->config_optional, builtin,
                                   KINDS_PROFILE_CONTEXT, options->system};
    *setup = (struct setup){0};
    int r = config_load(&source, &setup->config, error);
    if (r < 0 || (r = admit(options, protections, setup, error)) < 0) {
        setup_done(setup);
        return r;
    }
    struct config *config = setup->config;
    config->is_confined = !sandbox_gap(protections, &config->settings);
    setup->footprint = probe_footprint(config);
    g_autoptr(GPtrArray) programs = probe_programs(config);
    config->sandbox = sandbox_options(protections, config, programs, options->state_dir);
    probe_solvers(config);
    return 0;
}

void setup_done(struct setup *setup)
{
    g_clear_pointer(&setup->config, config_unref);
    g_clear_pointer(&setup->target, target_unref);
    g_clear_pointer(&setup->footprint, g_free);
}
