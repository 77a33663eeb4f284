#include "c/extract/tree.h"

void tree_init(struct tree *tree)
{
    *tree = (struct tree){g_array_new(FALSE, FALSE, sizeof(struct node)),
                          g_array_new(FALSE, FALSE, sizeof(struct symbol)),
                          .external = g_hash_table_new(g_str_hash, g_str_equal)};
}

int child_of(const struct tree *tree, int parent, int index)
{
    EACH_CHILD (tree, parent, child)
        if (index-- == 0)
            return child;
    return NONE;
}

int last_child_of(const struct tree *tree, int parent)
{
    int last = NONE;
    EACH_CHILD (tree, parent, child)
        last = child;
    return last;
}
