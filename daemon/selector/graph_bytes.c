#include "selector/graph_bytes.h"

#include "selector/vector.h"

GBytes *graph_to_bytes(const struct graph *graph)
{
    if (!graph)
        return NULL;
    Stored__Graph stored = STORED__GRAPH__INIT;
    stored.tokens = (ProtobufCBinaryData){graph->nodes, graph->tokens};
    stored.n_degrees = graph->nodes;
    stored.degrees = graph->degrees;
    stored.n_links = graph->link_count;
    stored.links = graph->links;
    uint8_t *bytes = g_malloc(stored__graph__get_packed_size(&stored));
    return g_bytes_new_take(bytes, stored__graph__pack(&stored, bytes));
}

static bool is_valid(const Stored__Graph *stored)
{
    size_t nodes = stored->tokens.len, links = 0;
    bool valid = nodes && nodes == stored->n_degrees && nodes <= GRAPH_MAX_NODES;
    for (size_t i = 0; valid && i < nodes; i++) {
        valid = stored->tokens.data[i] < TOKEN_COUNT;
        links += stored->degrees[i];
    }
    return valid && links == stored->n_links && indices_are_below(stored->links, links, nodes);
}

struct graph *graph_from_bytes(GBytes *bytes)
{
    Stored__Graph *stored =
        bytes ? stored__graph__unpack(NULL, g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL))
              : NULL;
    struct graph *graph = stored && is_valid(stored) ? g_new(struct graph, 1) : NULL;
    if (graph)
        *graph = (struct graph){stored->n_degrees, stored->n_links,
                                g_steal_pointer(&stored->tokens.data),
                                g_steal_pointer(&stored->degrees), g_steal_pointer(&stored->links)};
    stored__graph__free_unpacked(stored, NULL);
    return graph;
}
