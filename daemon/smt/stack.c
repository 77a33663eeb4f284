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
    g_free(stack->poison);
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

void smt_stack_add(struct smt_stack *stack, const struct smt_command *command,
                   bool defines_negative)
{
    if (stack->keeping >= SMT_KEEP_HASH) {
        crypto_generichash_state hash;
        smt_stack_hash(stack, &hash);
        crypto_generichash_update(&hash, (const uint8_t *)command->text, command->length);
        memcpy(stack->hash, &hash, sizeof hash);
    }
    if (stack->keeping >= SMT_KEEP_TEXT) {
        struct smt_entry entry = {(uint32_t)stack->text->len, command->length, command->line,
                                  command->last_line, defines_negative};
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
        .tally = stack->walker->tally,
    };
    memcpy(scope.hash, stack->hash, sizeof scope.hash);
    scope.tally.commands[SMT_PUSH] = stack->scopes->len;
    stack->walker->tally.commands[SMT_PUSH] = stack->scopes->len + 1;
    g_array_append_val(stack->scopes, scope);
    stack->levels += levels;
}

void smt_stack_pop(struct smt_stack *stack, uint64_t levels)
{
    uint64_t target = stack->levels - levels;
    while (stack->levels > target) {
        const struct smt_scope *scope = smt_stack_scope(stack, stack->scopes->len - 1);
        g_array_set_size(stack->entries, scope->first_entry);
        g_string_truncate(stack->text, scope->text_length);
        smt_symbols_truncate(&stack->walker->symbols, scope->symbols);
        stack->walker->tally = scope->tally;
        memcpy(stack->hash, scope->hash, sizeof stack->hash);
        stack->levels -= scope->levels;
        g_array_set_size(stack->scopes, stack->scopes->len - 1);
    }
    if (stack->poisoned_scopes > stack->scopes->len)
        g_clear_pointer(&stack->poison, g_free);
    text_shrink(&stack->text);
    smt_stack_push(stack, (uint32_t)(target - stack->levels)); /* the rest of a (push n) */
}

void smt_stack_retract(struct smt_stack *stack)
{
    g_array_set_size(stack->entries, stack->entries->len - 1);
}

void smt_stack_poison(struct smt_stack *stack, const char *why)
{
    if (stack->poison)
        return;
    stack->poison = g_strdup(why);
    stack->poisoned_scopes = stack->scopes->len;
}
