#include "selector/wl_partition.h"

struct edge {
    uint32_t from, to, type;
};

struct folder {
    size_t nodes, edge_count;
    struct edge *edges;
    uint32_t *classes; /* of each node, at the latest level */
    uint64_t *signatures;
    uint32_t *firsts; /* the first node of each class */
};

static void list_edges(const struct graph *graph, struct folder *f)
{
    const uint32_t *link = graph->links;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        for (uint32_t i = 0; i < graph->degrees[node]; i++, link++) {
            bool to_context = graph->tokens[*link] == TOKEN_context;
            f->edges[f->edge_count++] =
                (struct edge){node, *link, to_context ? EDGE_TO_CONTEXT : EDGE_TO_CHILD};
            if (!to_context)
                f->edges[f->edge_count++] = (struct edge){*link, node, EDGE_TO_PARENT};
        }
    }
}

static uint64_t scatter(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 31) * UINT64_C(0xd6e8feb86659fd93);
    value = (value ^ value >> 29) * UINT64_C(0xff51afd7ed558ccd);
    return value ^ value >> 32;
}

/* Nodes with the same signature, a sum of 64-bit hashes, are taken to be alike. Gives each node's
 * new class, and returns how many there are. */
static size_t group(const struct folder *f, uint32_t *classes)
{
    size_t mask = ((size_t)2 << g_bit_storage(f->nodes)) - 1, count = 0;
    g_autofree uint32_t *slots = g_new0(uint32_t, mask + 1);
    for (uint32_t node = 0; node < f->nodes; node++) {
        size_t at = f->signatures[node] & mask;
        while (slots[at] && f->signatures[f->firsts[slots[at] - 1]] != f->signatures[node])
            at = (at + 1) & mask;
        if (!slots[at]) {
            f->firsts[count++] = node;
            slots[at] = (uint32_t)count;
        }
        classes[node] = slots[at] - 1;
    }
    return count;
}

/* Merges the bundles from one class by one type, and gives each self-loop the mean type. */
static void merge_bundles(struct level *level, size_t classes_below)
{
    g_autofree uint32_t *places = g_new0(uint32_t, classes_below * EDGE_TYPES);
    uint32_t kept = 0;
    for (size_t c = 0, from = 0; c < level->classes; c++) {
        uint32_t loop = kept++, end = level->starts[c];
        float types = 0, count = 0;
        for (from++; from < end; from++) {
            struct bundle bundle = level->bundles[from];
            uint32_t *place = &places[bundle.source * EDGE_TYPES + (uint32_t)bundle.type];
            if (*place > loop)
                level->bundles[*place].count++;
            else
                level->bundles[ *place = kept++] = bundle;
            types += bundle.type;
            count++;
        }
        level->bundles[loop] = (struct bundle){level->below[c], types / MAX(count, 1), 1};
        level->starts[c] = loop;
    }
    level->starts[level->classes] = kept;
    level->bundles = g_renew(struct bundle, level->bundles, kept);
}

/* The edges into each class's first node, with room for the self-loop. Each start is left at its
 * class's end. */
static void gather_bundles(const struct folder *f, const uint32_t *classes, struct level *level)
{
    uint32_t *starts = level->starts = g_new0(uint32_t, level->classes + 1), total = 0;
    for (const struct edge *edge = f->edges; edge < f->edges + f->edge_count; edge++)
        starts[classes[edge->to]] += f->firsts[classes[edge->to]] == edge->to;
    for (size_t c = 0; c < level->classes; c++) {
        uint32_t count = starts[c];
        starts[c] = total + 1;
        total += count + 1;
    }
    level->bundles = g_new0(struct bundle, total + 1);
    for (const struct edge *edge = f->edges; edge < f->edges + f->edge_count; edge++)
        if (f->firsts[classes[edge->to]] == edge->to)
            level->bundles[starts[classes[edge->to]]++] =
                (struct bundle){f->classes[edge->from], (float)edge->type, 1};
}

/* Level 0 is made from the tokens, and has no edges. */
static void add_level(struct folder *f, struct wl_partition *wl_partition, size_t index)
{
    struct level *level = &wl_partition->levels[index];
    size_t below = index ? level[-1].classes : TOKEN_COUNT;
    g_autofree uint64_t *hashes = g_new0(uint64_t, below * (EDGE_TYPES + 1));
    for (size_t i = 0; i < below * (EDGE_TYPES + 1); i++)
        hashes[i] = scatter(i);
    for (size_t node = 0; node < f->nodes; node++)
        f->signatures[node] = hashes[f->classes[node] * (EDGE_TYPES + 1) + EDGE_TYPES];
    for (const struct edge *edge = f->edges; index && edge < f->edges + f->edge_count; edge++)
        f->signatures[edge->to] += hashes[f->classes[edge->from] * (EDGE_TYPES + 1) + edge->type];

    uint32_t *classes = g_new0(uint32_t, f->nodes);
    level->classes = group(f, classes);
    level->below = g_new0(uint32_t, level->classes);
    for (size_t c = 0; c < level->classes; c++)
        level->below[c] = f->classes[f->firsts[c]];
    if (index) {
        gather_bundles(f, classes, level);
        merge_bundles(level, below);
    }
    g_free(f->classes);
    f->classes = classes;
}

struct wl_partition *wl_partition_new(const struct graph *graph, size_t layers)
{
    struct wl_partition *wl_partition = g_new(struct wl_partition, 1);
    *wl_partition = (struct wl_partition){layers, .nodes = graph->nodes};
    g_autofree struct edge *edges = g_new(struct edge, 2 * graph->link_count + 1);
    g_autofree uint64_t *signatures = g_new0(uint64_t, graph->nodes);
    g_autofree uint32_t *firsts = g_new0(uint32_t, graph->nodes);
    struct folder f = {graph->nodes, 0, edges, g_new0(uint32_t, graph->nodes), signatures, firsts};
    list_edges(graph, &f);
    for (size_t node = 0; node < graph->nodes; node++)
        f.classes[node] = graph->tokens[node];
    for (size_t index = 0; index <= layers; index++)
        add_level(&f, wl_partition, index);
    wl_partition->sizes = g_new0(float, wl_partition->levels[layers].classes);
    for (size_t node = 0; node < graph->nodes; node++)
        wl_partition->sizes[f.classes[node]]++;
    g_free(f.classes);
    return wl_partition;
}

void wl_partition_free(struct wl_partition *wl_partition)
{
    if (!wl_partition)
        return;
    for (size_t index = 0; index <= wl_partition->layers; index++) {
        g_free(wl_partition->levels[index].below);
        g_free(wl_partition->levels[index].starts);
        g_free(wl_partition->levels[index].bundles);
    }
    g_free(wl_partition->sizes);
    g_free(wl_partition);
}
