#include "shipped.h"

#include "smt/features.h"

const struct config *shipped_config(void)
{
    static struct config *config;
    if (config)
        return config;
    struct config_source source = {"/dev/null", false, PROFILES_FOLDER, {smt_construct_exists}};
    struct error error;
    if (config_load(&source, &config, &error) < 0)
        g_error("%s", error.message);
    for (size_t i = 0; i < config->profiles->len; i++) {
        struct profile *profile = config->profiles->pdata[i];
        if (g_str_equal(profile->base.name, "z3"))
            profile->version = "4.8.12";
        else if (g_str_equal(profile->base.name, "cvc5"))
            profile->version = "1.0.3";
        else
            profile->left_out = "absent";
    }
    return config;
}
