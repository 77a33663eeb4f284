#include "smt/stack.h"

#include "base/text.h"

static void start_hash(struct smt_stack *stack)
{
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, crypto_generichash_BYTES);
    memcpy(stack->hash, &hash, sizeof hash);
}

void smt_stack_init(struct smt_stack *stack, struct smt_walker *walker, enum smt_keeping keeping)
{
    *stack = (struct smt_stack){
        .walker = walker,
        .keeping = keeping,
        .text = g_string_new(NULL),
        .entries = g_array_new(FALSE, FALSE, sizeof(struct smt_entry)),
        .scopes = g_array_new(FALSE, FALSE, sizeof(struct smt_scope)),
    };
    start_hash(stack);
}

void smt_stack_done(struct smt_stack *stack)
{
    text_free(stack->text);
    g_array_unref(stack->entries);
    g_array_unref(stack->scopes);
    g_free(stack->scope_error);
}

void smt_stack_clear(struct smt_stack *stack)
{
    struct smt_stack old = *stack;
    smt_stack_init(stack, old.walker, old.keeping);
    stack->serial = old.serial;
    stack->generation = old.generation + 1;
    smt_stack_done(&old);
    smt_walker_done(stack->walker);
    smt_walker_init(stack->walker);
}

/* The state is kept as bytes, since libsodium wants it aligned more strictly than GLib allocates.
 */
void smt_stack_hash(const struct smt_stack *stack, crypto_generichash_state *hash)
{
    memcpy(hash, stack->hash, sizeof *hash);
}

static void extend_hash(struct smt_stack *stack, const char *text, size_t length)
{
    crypto_generichash_state hash;
    smt_stack_hash(stack, &hash);
    crypto_generichash_update(&hash, (const uint8_t *)text, length);
    memcpy(stack->hash, &hash, sizeof hash);
}

void smt_stack_add(struct smt_stack *stack, const struct smt_command *command,
                   bool defines_negative)
{
    if (stack->keeping >= SMT_KEEP_HASH)
        extend_hash(stack, command->text, command->length);
    if (stack->keeping >= SMT_KEEP_TEXT) {
        struct smt_entry entry = {(uint32_t)stack->text->len, command->length, command->line,
                                  command->last_line,         command->kind,   defines_negative};
        g_array_append_val(stack->entries, entry);
        g_string_append_len(stack->text, command->text, command->length);
    }
}

void smt_stack_push(struct smt_stack *stack, uint32_t levels)
{
    if (!levels)
        return;
    struct smt_scope scope = {
        .serial = ++stack->serial,
        .levels = levels,
        .first_entry = stack->entries->len,
        .text_length = (uint32_t)stack->text->len,
        .symbols = stack->walker->symbols.count,
        .counts = stack->walker->counts,
    };
    memcpy(scope.hash, stack->hash, sizeof scope.hash);
    scope.counts.commands[SMT_PUSH] = stack->scopes->len;
    stack->walker->counts.commands[SMT_PUSH] = stack->scopes->len + 1;
    g_array_append_val(stack->scopes, scope);
    stack->levels += levels;
}

/* Cuts the stack back to its first entries, and then adds again the declarations among the rest.
 * Their text only ever moves down, over what has been read. */
static void cut_back(struct smt_stack *stack, uint32_t entries, uint32_t text_length,
                     bool keeps_declarations)
{
    for (uint32_t i = entries; keeps_declarations && i < stack->entries->len; i++) {
        struct smt_entry entry = g_array_index(stack->entries, struct smt_entry, i);
        if (entry.kind == SMT_ASSERT || entry.kind == SMT_OWN_COMMAND)
            continue;
        memmove(stack->text->str + text_length, stack->text->str + entry.start, entry.length);
        extend_hash(stack, stack->text->str + text_length, entry.length);
        entry.start = text_length;
        text_length += entry.length;
        g_array_index(stack->entries, struct smt_entry, entries++) = entry;
    }
    g_array_set_size(stack->entries, entries);
    g_string_truncate(stack->text, text_length);
    text_shrink(&stack->text);
}

void smt_stack_pop(struct smt_stack *stack, uint64_t levels, bool global)
{
    if (!levels)
        return;
    uint64_t target = stack->levels - levels;
    unsigned scopes = stack->scopes->len;
    while (stack->levels > target)
        stack->levels -= smt_stack_scope(stack, --scopes)->levels;

    const struct smt_scope *outermost = smt_stack_scope(stack, scopes);
    memcpy(stack->hash, outermost->hash, sizeof stack->hash);
    cut_back(stack, outermost->first_entry, outermost->text_length, global);
    if (!global) {
        smt_symbols_truncate(&stack->walker->symbols, outermost->symbols);
        stack->walker->counts = outermost->counts;
    }
    g_array_set_size(stack->scopes, scopes);
    if (stack->scopes_at_error > scopes)
        g_clear_pointer(&stack->scope_error, g_free);
    smt_stack_push(stack, (uint32_t)(target - stack->levels)); /* the rest of a (push n) */
}

void smt_stack_drop_assertions(struct smt_stack *stack)
{
    start_hash(stack);
    cut_back(stack, 0, 0, true);
    g_clear_pointer(&stack->scope_error, g_free);
    stack->generation++;
}

void smt_stack_retract(struct smt_stack *stack)
{
    g_array_set_size(stack->entries, stack->entries->len - 1);
}

void smt_stack_set_scope_error(struct smt_stack *stack, const char *why)
{
    if (stack->scope_error)
        return;
    stack->scope_error = g_strdup(why);
    stack->scopes_at_error = stack->scopes->len;
}

struct opened {
    uint64_t serial;
    uint32_t levels, first_entry;
};

void smt_cursor_init(struct smt_cursor *cursor, uint64_t generation)
{
    *cursor =
        (struct smt_cursor){generation, .scopes = g_array_new(FALSE, FALSE, sizeof(struct opened))};
}

void smt_cursor_done(struct smt_cursor *cursor)
{
    g_array_unref(cursor->scopes);
}

bool smt_cursor_restart(struct smt_cursor *cursor, const struct smt_stack *stack)
{
    if (cursor->generation == stack->generation)
        return false;
    *cursor = (struct smt_cursor){stack->generation, .scopes = g_array_set_size(cursor->scopes, 0)};
    return true;
}

uint64_t smt_cursor_leave_dead_scopes(struct smt_cursor *cursor, const struct smt_stack *stack)
{
    uint64_t levels = 0;
    for (guint top = cursor->scopes->len; top-- > 0;) {
        struct opened opened = g_array_index(cursor->scopes, struct opened, top);
        if (top < stack->scopes->len && smt_stack_scope(stack, top)->serial == opened.serial)
            break;
        levels += opened.levels;
        cursor->entries = opened.first_entry;
        g_array_set_size(cursor->scopes, top);
    }
    return levels;
}

const struct smt_scope *smt_cursor_next_scope(struct smt_cursor *cursor,
                                              const struct smt_stack *stack)
{
    if (cursor->scopes->len >= stack->scopes->len)
        return NULL;
    const struct smt_scope *scope = smt_stack_scope(stack, cursor->scopes->len);
    if (scope->first_entry != cursor->entries)
        return NULL;
    struct opened opened = {scope->serial, scope->levels, scope->first_entry};
    g_array_append_val(cursor->scopes, opened);
    return scope;
}

const struct smt_entry *smt_cursor_next_entry(struct smt_cursor *cursor,
                                              const struct smt_stack *stack)
{
    return cursor->entries < stack->entries->len
               ? &g_array_index(stack->entries, struct smt_entry, cursor->entries++)
               : NULL;
}
