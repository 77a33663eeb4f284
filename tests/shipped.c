#include "shipped.h"

#include "model/kinds.h"

const struct config *shipped_config(void)
{
    static struct config *config;
    if (config)
        return config;
    struct config_source source = {"/dev/null", false, PROFILES_FOLDER, KINDS_PROFILE_CONTEXT};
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
