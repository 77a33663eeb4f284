#include "c/features.h"

#include <glib.h>

#define ROLE_NAME(name) "role_" #name,
#define OTHER_NAME(name) #name,

static const char *const names[C_FEATURE_COUNT + 1] = {C_ROLES(ROLE_NAME)
                                                           C_OTHER_FEATURES(OTHER_NAME)};

const char *const *c_feature_names(void)
{
    return names;
}

int c_feature_index(const char *name)
{
    for (int i = 0; i < C_FEATURE_COUNT; i++)
        if (g_str_equal(names[i], name))
            return i;
    return -1;
}

bool c_features_parse(const char *text, float features[C_FEATURE_COUNT])
{
    float read[C_PROGRAM_FEATURE_COUNT];
    for (size_t i = 0; i < C_PROGRAM_FEATURE_COUNT; i++) {
        char *end;
        double value = g_ascii_strtod(text, &end);
        if (end == text || *end != '\n' || !(value >= 0 && value < 1e30))
            return false;
        read[i] = (float)value;
        text = end + 1;
    }
    if (!*text)
        memcpy(features, read, sizeof read);
    return !*text;
}
