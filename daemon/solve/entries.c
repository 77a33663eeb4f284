#include "solve/entries.h"

#include "trust/quarantine.h"

#include <sodium.h>

void entry_set_text(char **field, char *text)
{
    if (*field != protobuf_c_empty_string)
        g_free(*field);
    *field = text ? text : (char *)protobuf_c_empty_string;
}

static void append_texts(GString *out, const struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        g_string_append_c(g_string_append(out, texts->items[i]), '\t');
    g_string_append_c(out, '\n');
}

static void append_rule(GString *out, const struct known_fault *rule)
{
    const struct texts *const parts[] = {&rule->verdicts, &rule->solvers, &rule->uses,
                                         &rule->logics,   &rule->cure,    &rule->rewrite};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        append_texts(out, parts[i]);
    g_string_append(out, rule->says.text ? rule->says.text : "");
}

/* Of all that today's profile says about whether that version of it can be believed. */
static void hash_rules(const struct config *config, const struct configuration *configuration,
                       const char *version, uint8_t hash[crypto_generichash_BYTES_MIN])
{
    const struct solver *solver = configuration->solver;
    g_autoptr(GString) text = g_string_new(configuration->all_flags);
    g_string_append_c(text, solver->kind == KIND_SMT && !config->settings.check_models ? '-' : '+');
    const struct known_fault *rules = solver->unsound.items;
    for (size_t i = 0; i < solver->unsound.count; i++)
        if (version_is_within(version, rules[i].versions))
            append_rule(text, &rules[i]);
    const struct version_note *notes = solver->by_version.items;
    for (size_t i = 0; i < solver->by_version.count; i++) {
        if (version_is_within(version, notes[i].versions)) {
            append_texts(text, &notes[i].flags);
            append_texts(text, &notes[i].lacks);
        }
    }
    append_texts(text, &solver->base.lacks);
    const struct property_setup *setups = solver->verifier.properties.items;
    for (size_t i = 0; i < solver->verifier.properties.count; i++) {
        append_texts(text, &setups[i].flags);
        append_texts(text, &setups[i].strict_flags);
    }
    crypto_generichash(hash, crypto_generichash_BYTES_MIN, (uint8_t *)text->str, text->len, NULL,
                       0);
}

static void add_author(Cached__Entry *entry, Cached__Author *author)
{
    entry->authors = g_renew(Cached__Author *, entry->authors, entry->n_authors + 1);
    entry->authors[entry->n_authors++] = author;
}

static Cached__Author *new_author(const struct config *config,
                                  const struct configuration *configuration)
{
    Cached__Author *author = g_new(Cached__Author, 1);
    cached__author__init(author);
    author->configuration = g_strdup(configuration->name);
    author->solver = g_strdup(configuration->solver->base.name);
    author->version =
        g_strdup(configuration->solver->version ? configuration->solver->version : "");
    author->rules =
        (ProtobufCBinaryData){crypto_generichash_BYTES_MIN, g_malloc(crypto_generichash_BYTES_MIN)};
    hash_rules(config, configuration, author->version, author->rules.data);
    return author;
}

Cached__Entry *entry_of_reply(const struct solve_setup *setup, const char *logic,
                              const struct configuration *source, const char *reply)
{
    Cached__Entry *entry = g_new(Cached__Entry, 1);
    cached__entry__init(entry);
    add_author(entry, new_author(setup->config, source));
    entry->logic = g_strdup(logic);
    entry->made_at_us = g_get_real_time();
    entry_set_text(&entry->reply, g_strdup(reply));
    return entry;
}

Cached__Entry *entry_of_result(const struct solve_setup *setup, const struct goal *goal,
                               struct goal_result *result)
{
    const struct round_result *round = &result->round;
    Cached__Entry *entry =
        entry_of_reply(setup, goal->round.eligible->logic, round->source, round->reply);
    if (round->check.confirmer)
        add_author(entry, new_author(setup->config,
                                     configuration_find(setup->config, round->check.confirmer)));
    entry->verdict = g_strdup(verdict_name(round->check.verdict));
    entry->checked = g_strdup(checked_name(round->check.checked));
    entry->wall_s = round->check.wall_s;
    entry_set_text(&entry->evidence, g_strdup(round->evidence));

    /* Replies kept for an earlier model of this goal must not be mixed with this one's. */
    randombytes_buf(result->seed, KEY_BYTES);
    entry->seed = (ProtobufCBinaryData){KEY_BYTES, g_memdup2(result->seed, KEY_BYTES)};
    return entry;
}

void entry_take_confirmer(Cached__Entry *entry, Cached__Entry *other)
{
    if (entry->n_authors == 1)
        add_author(entry, other->authors[--other->n_authors]);
}

static const struct configuration *find_author(const struct config *config,
                                               const Cached__Author *author)
{
    const struct configuration *configuration = configuration_find(config, author->configuration);
    if (!configuration || configuration_is_off(config, configuration) ||
        author->rules.len != crypto_generichash_BYTES_MIN)
        return NULL;
    uint8_t rules[crypto_generichash_BYTES_MIN];
    hash_rules(config, configuration, author->version, rules);
    return memcmp(rules, author->rules.data, sizeof rules) == 0 ? configuration : NULL;
}

/* An imported entry may be newer than the quarantine. */
const struct configuration *entry_source(const struct solve_setup *setup,
                                         const Cached__Entry *entry)
{
    const struct configuration *source =
        entry->n_authors ? find_author(setup->config, entry->authors[0]) : NULL;
    if (!source || cache_is_void(setup->cache, entry))
        return NULL;
    if (entry->n_authors > 1)
        return find_author(setup->config, entry->authors[1]) ? source : NULL;
    bool needs_second = *entry->verdict && checked_parse(entry->checked) < CHECKED_SECOND_SOLVER &&
                        quarantine_applies(setup->race.quarantines, source->solver, entry->logic);
    return needs_second ? NULL : source;
}

static bool is_asked(const struct solve_setup *setup, const struct goal *goal,
                     const struct configuration *source)
{
    if (goal->round.only)
        return g_ptr_array_find((GPtrArray *)goal->round.only, source, NULL);
    return !setup->portfolio.named || eligible_set_find(goal->round.eligible, source, NULL);
}

static bool answers(int verdict, enum kind kind)
{
    return kind == KIND_SMT ? verdict == VERDICT_SAT || verdict == VERDICT_UNSAT
                            : verdict == VERDICT_TRUE || verdict == VERDICT_FALSE;
}

enum cache_outcome entry_judge(const struct solve_setup *setup, const struct goal *goal,
                               const Cached__Entry *entry)
{
    const struct configuration *source = entry_source(setup, entry);
    enum kind kind = goal->round.eligible->kind;
    if (!source || source->solver->kind != kind || !answers(verdict_parse(entry->verdict), kind) ||
        checked_parse(entry->checked) < 0 || entry->seed.len != KEY_BYTES || !(entry->wall_s >= 0))
        return CACHE_VOIDED;
    if (!is_asked(setup, goal, source) || (setup->cross_check && entry->n_authors < 2))
        return CACHE_OTHER_SOLVERS;
    return entry->proof ? CACHE_HIT_BY_SUBSET : CACHE_HIT;
}

static char *copy_unless_empty(const char *text)
{
    return *text ? g_strdup(text) : NULL;
}

void entry_to_result(const struct solve_setup *setup, const Cached__Entry *entry,
                     struct goal_result *result)
{
    struct check_result *check = &result->round.check;
    check_result_init(check);
    result->round.source = configuration_find(setup->config, entry->authors[0]->configuration);
    check->verdict = (enum verdict)verdict_parse(entry->verdict);
    check->solver = result->round.source->name;
    check->confirmer =
        entry->n_authors > 1 ? g_intern_string(entry->authors[1]->configuration) : NULL;
    check->checked = (enum checked)checked_parse(entry->checked);
    check->cached = result->is_cached = true;
    check->saved_s = result->solved_in_s = entry->wall_s;
    result->round.reply = copy_unless_empty(entry->reply);
    result->round.evidence = copy_unless_empty(entry->evidence);
    memcpy(result->seed, entry->seed.data, KEY_BYTES);
}
