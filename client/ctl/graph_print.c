#include "client/ctl/graph_print.h"

#include "client/ctl/print.h"

static const char *token_of(const Vsel__Graph *graph, size_t node)
{
    return node < graph->tokens.len && graph->tokens.data[node] < graph->n_names
               ? graph->names[graph->tokens.data[node]]
               : "";
}

/* Returns the node that each link starts from, in an array that the caller frees. */
static uint32_t *origins_of(const Vsel__Graph *graph)
{
    uint32_t *origins = g_new0(uint32_t, graph->n_links + 1);
    size_t link = 0;
    for (uint32_t node = 0; node < graph->n_degrees; node++)
        for (size_t i = 0; i < graph->degrees[node] && link < graph->n_links; i++)
            origins[link++] = node;
    return origins;
}

static bool is_to_context(const Vsel__Graph *graph, size_t link)
{
    return g_str_equal(token_of(graph, graph->links[link]), "context");
}

void graph_print_dot(GString *out, const char *path, const Vsel__Graph *graph)
{
    g_autofree uint32_t *origins = origins_of(graph);
    g_autofree char *name = g_strescape(path, NULL);
    g_string_append_printf(out, "digraph \"%s\" {\n", name);
    for (size_t node = 0; node < graph->tokens.len; node++)
        g_string_append_printf(out, "  %zu [label=\"%s\"]\n", node, token_of(graph, node));
    for (size_t link = 0; link < graph->n_links; link++)
        g_string_append_printf(out, "  %u -> %u%s\n", origins[link], graph->links[link],
                               is_to_context(graph, link) ? " [style=dashed]" : "");
    g_string_append(out, "}\n");
}

void graph_print_json(GString *out, const char *path, const Vsel__Graph *graph)
{
    g_autofree uint32_t *origins = origins_of(graph);
    json_t *nodes = json_array(), *edges = json_array();
    for (size_t node = 0; node < graph->tokens.len; node++)
        json_array_append_new(nodes, json_string(token_of(graph, node)));
    for (size_t link = 0; link < graph->n_links; link++) {
        int from = (int)origins[link], to = (int)graph->links[link];
        json_array_append_new(edges,
                              json_pack("[iii]", from, to, is_to_context(graph, link) ? 2 : 0));
        if (!is_to_context(graph, link))
            json_array_append_new(edges, json_pack("[iii]", to, from, 1));
    }
    print_json(out,
               json_pack("{sososo}", "file", json_of_text(path), "nodes", nodes, "edges", edges));
}
