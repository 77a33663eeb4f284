/* A query as the graph of Leeson, Dwyer and Filieri's Sibyl (2023). It has no names, values or
 * sorts. docs/reference/sibyl.md has the rules. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Sibyl's 67 tokens in its order, then tokens for the theories that it lacks. Stored graphs and
 * selectors hold these numbers. */
/* clang-format off */
#define GRAPH_TOKENS(X) \
    X(forall) X(exists) X(and) X(or) X(not) X(implies) X(iff) X(symbol) X(function) \
    X(real_constant) X(bool_constant) X(int_constant) X(str_constant) \
    X(plus) X(minus) X(times) X(le) X(lt) X(equals) X(ite) X(to_real) \
    X(bv_constant) X(bv_not) X(bv_and) X(bv_or) X(bv_xor) X(bv_concat) X(bv_extract) X(bv_ult) \
    X(bv_ule) X(bv_neg) X(bv_add) X(bv_sub) X(bv_mul) X(bv_udiv) X(bv_urem) X(bv_shl) X(bv_lshr) \
    X(bv_rol) X(bv_ror) X(bv_zext) X(bv_sext) X(bv_slt) X(bv_sle) X(bv_comp) X(bv_sdiv) X(bv_srem) \
    X(bv_ashr) \
    X(str_length) X(str_concat) X(str_contains) X(str_indexof) X(str_replace) X(str_substr) \
    X(str_prefixof) X(str_suffixof) X(str_to_int) X(str_from_int) X(str_at) \
    X(select) X(store) X(array_value) X(div) X(pow) X(algebraic_constant) X(bv_to_nat) X(context) \
    X(fp_constant) X(fp_sum) X(fp_product) X(fp_quotient) X(fp_test) X(fp_conversion) X(fp_sign) \
    X(int_division) X(abs) X(in_regex) X(regex) X(datatype) X(other)

#define GRAPH_TOKEN(name) TOKEN_##name,
enum graph_token { GRAPH_TOKENS(GRAPH_TOKEN) TOKEN_COUNT };
/* clang-format on */

enum graph_edge { EDGE_TO_CHILD, EDGE_TO_PARENT, EDGE_TO_CONTEXT, EDGE_TYPES };

/* These limits bound the network's time and memory, and let a graph fit in one frame. */
enum { GRAPH_MAX_NODES = 100000, GRAPH_MAX_LINKS = 250000, GRAPH_MAX_TEXT_BYTES = 16 << 20 };

/* An operator links to its operands, which is an edge each way. A symbol may link to its context.
 */
struct graph {
    size_t nodes, link_count;
    uint8_t *tokens;
    uint32_t *degrees; /* how many links each node has */
    uint32_t *links;   /* their targets, node after node */
};

/* Ended by NULL. */
const char *const *graph_token_names(void);

void graph_free(struct graph *graph);
typedef struct graph graph_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(graph_t, graph_free)
