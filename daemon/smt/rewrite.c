#include "smt/rewrite.h"

#include "smt/tokens.h"

enum { HOLES = 9, LEFT = 2 /* where the left side starts among an equation's tokens */ };

/* Tokens that are still to be printed: of the command, or of a right side. */
struct stretch {
    const struct smt_tokens *tokens;
    size_t at, end;
    size_t holes[HOLES]; /* for a right side, where in the command each hole's part starts */
};

/* From 0, or -1 if the token is no hole. */
static int hole_at(const struct smt_tokens *equation, size_t at)
{
    struct smt_token token = equation->items[at].token;
    const char *text = equation->text + token.start;
    return token.length == 2 && text[0] == '?' && g_ascii_isdigit(text[1]) ? text[1] - '1' : -1;
}

static const char *check_tokens(const struct smt_tokens *equation)
{
    bool filled[HOLES] = {0};
    size_t right = smt_tokens_after(equation, LEFT);
    for (size_t at = LEFT; at < equation->count; at++) {
        int hole = hole_at(equation, at);
        if (hole < 0)
            continue;
        if (filled[hole] == (at < right))
            return "an equation that has each of its holes once on the left";
        filled[hole] = true;
    }
    return NULL;
}

const char *smt_rewrite_check(const char *equation)
{
    struct smt_tokens tokens = {0};
    bool is_equation = smt_tokens_read(&tokens, equation) && smt_tokens_items(&tokens, 0) == 3 &&
                       smt_tokens_is(&tokens, 1, "=") && smt_tokens_is_list(&tokens, LEFT);
    const char *why =
        is_equation ? check_tokens(&tokens) : "an equation, such as (= (f ?1) (g ?1))";
    smt_tokens_done(&tokens);
    return why;
}

static bool matches(const struct smt_tokens *equation, const struct smt_tokens *command, size_t at,
                    size_t holes[HOLES])
{
    for (size_t left = LEFT; left < smt_tokens_after(equation, LEFT); left++) {
        struct smt_token wanted = equation->items[left].token, found = command->items[at].token;
        int hole = hole_at(equation, left);
        if (hole >= 0 && found.kind != SMT_CLOSE) {
            holes[hole] = at;
            at = smt_tokens_after(command, at);
        } else if (wanted.kind == found.kind && wanted.length == found.length &&
                   !memcmp(equation->text + wanted.start, command->text + found.start,
                           found.length)) {
            at++;
        } else {
            return false;
        }
    }
    return true;
}

/* What to print in place of the stretch's next part; with no tokens if that stays as it is. */
static struct stretch replacement(const GArray *equations, const struct smt_tokens *command,
                                  const struct stretch *stretch)
{
    struct stretch next = {0};
    if (stretch->tokens != command) {
        int hole = hole_at(stretch->tokens, stretch->at);
        if (hole >= 0)
            next = (struct stretch){command, stretch->holes[hole],
                                    .end = smt_tokens_after(command, stretch->holes[hole])};
        return next;
    }
    for (guint i = 0; i < equations->len && !next.tokens; i++) {
        const struct smt_tokens *equation = &g_array_index(equations, struct smt_tokens, i);
        if (matches(equation, command, stretch->at, next.holes)) {
            next.tokens = equation;
            next.at = smt_tokens_after(equation, LEFT);
            next.end = smt_tokens_after(equation, next.at);
        }
    }
    return next;
}

static void print_rewritten(const GArray *equations, const struct smt_tokens *command, GString *out)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    g_array_append_vals(open, &(struct stretch){command, .end = command->count}, 1);
    while (open->len) {
        struct stretch *top = &g_array_index(open, struct stretch, open->len - 1);
        if (top->at == top->end) {
            g_array_set_size(open, open->len - 1);
            continue;
        }
        struct stretch next = replacement(equations, command, top);
        if (next.tokens) {
            top->at = smt_tokens_after(top->tokens, top->at);
            g_array_append_val(open, next);
            continue;
        }
        if (out->len && out->str[out->len - 1] != '(' &&
            top->tokens->items[top->at].token.kind != SMT_CLOSE)
            g_string_append_c(out, ' ');
        smt_tokens_print_one(top->tokens, top->at++, out);
    }
}

void smt_rewrite(const char *const *equations, const char *command, size_t length, GString *out)
{
    g_autoptr(GArray) read = g_array_new(FALSE, TRUE, sizeof(struct smt_tokens));
    g_array_set_clear_func(read, (GDestroyNotify)smt_tokens_done);
    for (guint i = 0; equations[i]; i++)
        smt_tokens_read(&g_array_index(g_array_set_size(read, i + 1), struct smt_tokens, i),
                        equations[i]);
    struct smt_tokens tokens = {0};
    if (smt_tokens_read_long(&tokens, command, length))
        print_rewritten(read, &tokens, out);
    else /* the solver will reject it */
        g_string_append_len(out, command, (gssize)length);
    smt_tokens_done(&tokens);
}
