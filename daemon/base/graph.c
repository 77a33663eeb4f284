#include "base/graph.h"

const char *const *graph_token_names(void)
{
#define TOKEN_NAME(name) #name,
    static const char *const names[] = {GRAPH_TOKENS(TOKEN_NAME) NULL};
    return names;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    g_free(graph->tokens);
    g_free(graph->degrees);
    g_free(graph->links);
    g_free(graph);
}
