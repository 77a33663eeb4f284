#include "server/reviewer.h"

#include "server/trainer_process.h"
#include "server/wire_values.h"
#include "solve/portfolio.h"

/* A tuning has few inputs, and they may be spread over many logics. */
#define TUNINGS_METHOD "schedule:pool=20"

struct review {
    struct trainer_process *trainer;
    Vsel__Reply *decision, *next;
    void (*ended)(void *owner, const struct review_result *result, const char *failure);
    void *owner;
};

static void on_reply(void *owner, Vsel__Reply *reply)
{
    struct review *review = owner;
    if (reply->body_case == VSEL__REPLY__BODY_DECISION)
        review->decision = reply;
    else if (reply->body_case == VSEL__REPLY__BODY_MODEL)
        review->next = reply;
    else
        frame_free(reply);
}

static void on_ended(void *owner, Vsel__Done__Code code, const char *message)
{
    struct review *review = owner;
    if (code != VSEL__DONE__CODE__OK || !(review->decision || review->next)) {
        review->ended(review->owner, NULL, message);
        return;
    }
    const Vsel__Decision *said = review->decision ? review->decision->decision : NULL;
    struct review_result result = {0};
    if (said)
        result = (struct review_result){wire_parse_decision(said), .trial = (int64_t)said->trial};
    if (review->next)
        result.next = wire_parse_selector(review->next->model);
    review->ended(review->owner, &result, NULL);
}

static GPtrArray *list_installed(const struct config *config, enum kind kind,
                                 const struct selector *selector)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) usable = configurations_usable(config, kind, true);
    portfolio_add_tuned(config, kind, selector, usable);
    for (size_t i = 0; i < usable->len; i++) {
        const struct configuration *configuration = usable->pdata[i];
        Vsel__Installed *installed = g_new(Vsel__Installed, 1);
        vsel__installed__init(installed);
        installed->name = (char *)configuration->name;
        installed->version = (char *)configuration->solver->version;
        installed->flags = (char *)configuration->all_flags;
        installed->in_grid = configuration->in_grid;
        installed->n_logics = installed->n_shares = configuration->shares.keys.count;
        installed->logics = (char **)configuration->shares.keys.items;
        installed->shares = configuration->shares.values;
        g_ptr_array_add(list, installed);
    }
    return list;
}

static void *start(void *self, struct review_order order,
                   void (*ended)(void *, const struct review_result *, const char *), void *owner)
{
    static const struct trainer_events events = {on_reply, on_ended};
    struct server *server = self;
    const struct config *config = server->setup.config;
    g_autoptr(GPtrArray) installed = list_installed(
        config, order.kind, server->online.selectors.active[order.kind].selectors[0]);
    Vsel__Review message = VSEL__REVIEW__INIT;
    Vsel__Train train = VSEL__TRAIN__INIT;
    message.kind = train.kind = (char *)kind_name(order.kind);
    message.n_installed = installed->len;
    message.installed = (Vsel__Installed **)installed->pdata;
    message.with_shipped = config->settings.builtin_selector;
    train.method = (char *)TUNINGS_METHOD;
    train.n_unseen = order.unseen ? order.unseen->len : 0;
    train.unseen = order.unseen ? (void *)order.unseen->data : NULL;
    struct review *review = g_new(struct review, 1);
    *review = (struct review){.ended = ended, .owner = owner};
    review->trainer = trainer_start(server,
                                    order.unseen ? FRAME_REQUEST(TRAIN, train, &train)
                                                 : FRAME_REQUEST(REVIEW, review, &message),
                                    (struct core_request){order.group, order.priority, .wanted = 1},
                                    &events, review);
    return review;
}

static double close_review(void *data)
{
    g_autofree struct review *review = data;
    double cpu_s = trainer_cpu_s(review->trainer);
    trainer_close(review->trainer);
    frame_free(review->decision);
    frame_free(review->next);
    return cpu_s;
}

struct reviewer reviewer_of(struct server *server)
{
    return (struct reviewer){start, close_review, server};
}
