#include "server/wire_values.h"

char *wire_model_id(int64_t id)
{
    return id ? g_strdup_printf("m%" G_GINT64_FORMAT, id) : g_strdup("");
}

int64_t wire_parse_model_id(const char *text)
{
    gint64 id = 0;
    g_ascii_string_to_signed(text + (g_ascii_tolower(*text) == 'm'), 10, 1, G_MAXINT64, &id, NULL);
    return id;
}

Vsel__Model wire_model(const struct model_entry *entry)
{
    Vsel__Model model = VSEL__MODEL__INIT;
    model.kind = (char *)entry->kind;
    model.method = (char *)entry->method;
    model.active = entry->active;
    model.dataset = (char *)entry->dataset;
    model.instances = entry->instances;
    model.imported = entry->imported;
    model.file = (char *)entry->file;
    model.automatic = entry->automatic;
    return model;
}

struct model_entry wire_parse_model(const Vsel__Model *model)
{
    return (struct model_entry){.file = model->file,
                                .kind = model->kind,
                                .method = model->method,
                                .dataset = model->dataset,
                                .instances = model->instances,
                                .imported = model->imported,
                                .automatic = model->automatic};
}

Vsel__Decision wire_decision(const struct decision *decision)
{
    Vsel__Decision message = VSEL__DECISION__INIT;
    message.kind = (char *)kind_name(decision->kind);
    message.action = (char *)action_name(decision->action);
    message.automatic = decision->automatic;
    message.reason = (char *)decision->reason;
    message.until = (uint64_t)decision->until;
    message.gain = duel_gain(&decision->duel);
#define X(name) message.name = decision->duel.name;
    DUEL_FIGURES(X)
#undef X
    return message;
}

struct decision wire_parse_decision(const Vsel__Decision *message)
{
    struct decision decision = {.kind = (enum kind)kind_parse(message->kind),
                                .action = (enum action)action_parse(message->action),
                                .model = wire_parse_model_id(message->model),
                                .automatic = message->automatic,
                                .until = (int64_t)message->until};
    g_strlcpy(decision.reason, message->reason, sizeof decision.reason);
#define X(name) decision.duel.name = message->name;
    DUEL_FIGURES(X)
#undef X
    return decision;
}
