#include "server/wire_values.h"

char *wire_selector_id(int64_t id)
{
    return id ? g_strdup_printf("m%" G_GINT64_FORMAT, id) : g_strdup("");
}

int64_t wire_parse_selector_id(const char *text)
{
    gint64 id = 0;
    g_ascii_string_to_signed(text + (g_ascii_tolower(*text) == 'm'), 10, 1, G_MAXINT64, &id, NULL);
    return id;
}

Vsel__Model wire_selector(const struct selector_entry *entry)
{
    Vsel__Model selector = VSEL__MODEL__INIT;
    selector.kind = (char *)entry->kind;
    selector.method = (char *)entry->method;
    selector.active = entry->active;
    selector.dataset = (char *)entry->dataset;
    selector.instances = entry->instances;
    selector.imported = entry->imported;
    selector.file = (char *)entry->file;
    selector.automatic = entry->automatic;
    return selector;
}

struct selector_entry wire_parse_selector(const Vsel__Model *selector)
{
    return (struct selector_entry){.file = selector->file,
                                   .kind = selector->kind,
                                   .method = selector->method,
                                   .dataset = selector->dataset,
                                   .instances = selector->instances,
                                   .imported = selector->imported,
                                   .automatic = selector->automatic};
}

Vsel__Decision wire_decision(const struct decision *decision)
{
    Vsel__Decision message = VSEL__DECISION__INIT;
    message.kind = (char *)kind_name(decision->kind);
    message.action = (char *)action_name(decision->action);
    message.automatic = decision->automatic;
    message.reason = (char *)decision->reason;
    message.until = (uint64_t)decision->until;
    message.gain = ab_test_gain(&decision->ab_test);
#define X(name) message.name = decision->ab_test.name;
    AB_TEST_FIGURES(X)
#undef X
    return message;
}

struct decision wire_parse_decision(const Vsel__Decision *message)
{
    struct decision decision = {.kind = (enum kind)kind_parse(message->kind),
                                .action = (enum action)action_parse(message->action),
                                .selector = wire_parse_selector_id(message->model),
                                .automatic = message->automatic,
                                .until = (int64_t)message->until};
    g_strlcpy(decision.reason, message->reason, sizeof decision.reason);
#define X(name) decision.ab_test.name = message->name;
    AB_TEST_FIGURES(X)
#undef X
    return decision;
}
