/* Follows the tokens inside a command through SMT-LIB's grammar, without recursion, and counts
 * features. It does not check that terms are well formed; the solvers do. */
#pragma once

#include "smt/feature_counts.h"
#include "smt/symbols.h"

#include <glib.h>

struct smt_walker {
    struct smt_feature_counts counts;
    /* Of struct smt_token: symbols such as -3, which some solvers read as numbers, where
     * each is first used. The caller empties it. */
    GArray *negatives;

    struct smt_symbols symbols;
    struct smt_frame *frames; /* one for each open list */
    uint32_t depth;
    uint32_t capacity;
    uint32_t quantifier_nesting;
    enum smt_command_kind command;
};

void smt_walker_init(struct smt_walker *walker);

void smt_walker_done(struct smt_walker *walker);

/* Enters a command, after its name. The close that brings `depth` back to 0 ends it. */
void smt_walker_begin(struct smt_walker *walker, enum smt_command_kind command);
void smt_walker_open(struct smt_walker *walker);
void smt_walker_atom(struct smt_walker *walker, char *text, struct smt_token token);
void smt_walker_close(struct smt_walker *walker);

/* With no logic set, solvers reserve the names of all their sorts, such as String. If a script
 * declares such a name, the walker renames it in the text. This function restores the name. */
void smt_walker_restore_names(const struct smt_walker *walker, GString *reply);
