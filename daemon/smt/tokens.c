#include "smt/tokens.h"

bool smt_tokens_read(struct smt_tokens *tokens, const char *text)
{
    enum { MAX_BYTES = 16 * 1024 * 1024 };
    return strlen(text) <= MAX_BYTES && smt_tokens_read_long(tokens, text, strlen(text));
}

bool smt_tokens_read_long(struct smt_tokens *tokens, const char *text, size_t length)
{
    tokens->text = g_string_free(g_string_new_len(text, (gssize)length), FALSE);
    struct smt_lexer lexer = smt_lexer_at(tokens->text, (uint32_t)length, 0, 1);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct smt_item));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    do {
        struct smt_item item = {smt_lexer_next(&lexer), items->len + 1};
        if (item.token.kind >= SMT_END || (!open->len && item.token.kind != SMT_OPEN))
            return false;
        if (item.token.kind == SMT_OPEN) {
            g_array_append_val(open, items->len);
        } else if (item.token.kind == SMT_CLOSE) {
            g_array_index(items, struct smt_item, g_array_index(open, guint, open->len - 1)).after =
                item.after;
            g_array_set_size(open, open->len - 1);
        }
        g_array_append_val(items, item);
    } while (open->len);
    tokens->items = g_array_steal(items, &tokens->count);
    return smt_lexer_next(&lexer).kind == SMT_END;
}

void smt_tokens_done(struct smt_tokens *tokens)
{
    g_free(tokens->text);
    g_free(tokens->items);
}

bool smt_tokens_is_list(const struct smt_tokens *tokens, size_t at)
{
    return at < tokens->count && tokens->items[at].token.kind == SMT_OPEN;
}

bool smt_tokens_is(const struct smt_tokens *tokens, size_t at, const char *atom)
{
    return at < tokens->count && tokens->items[at].token.length == strlen(atom) &&
           memcmp(tokens->text + tokens->items[at].token.start, atom, strlen(atom)) == 0;
}

size_t smt_tokens_items(const struct smt_tokens *tokens, size_t list)
{
    size_t count = 0;
    for (size_t at = list + 1; at + 1 < smt_tokens_after(tokens, list);
         at = smt_tokens_after(tokens, at))
        count++;
    return count;
}

void smt_tokens_print_one(const struct smt_tokens *tokens, size_t at, GString *out)
{
    struct smt_token token = tokens->items[at].token;
    /* A symbol that ends at a bar is quoted, unless that bar opens the next one. */
    size_t bars = token.kind == SMT_SYMBOL && tokens->text[token.start - 1] == '|' &&
                  tokens->text[token.start + token.length] == '|';
    g_string_append_len(out, tokens->text + token.start - bars, (gssize)(token.length + 2 * bars));
}

void smt_tokens_print(const struct smt_tokens *tokens, size_t at, smt_printer special,
                      const void *data, GString *out)
{
    bool spaced = false;
    for (size_t end = smt_tokens_after(tokens, at); at < end;) {
        struct smt_token token = tokens->items[at].token;
        if (spaced && token.kind != SMT_CLOSE)
            g_string_append_c(out, ' ');
        if (special && special(tokens, at, data, out)) {
            at = smt_tokens_after(tokens, at);
            spaced = true;
            continue;
        }
        smt_tokens_print_one(tokens, at, out);
        spaced = token.kind != SMT_OPEN;
        at++;
    }
}
