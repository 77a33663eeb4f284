#include "c/contracts.h"

#include "c/features.h"

#define NO_BODY "%s has a contract and no body; add its file with --with"

static bool is_reached(GHashTable *uses, const char *function)
{
    g_autofree char *with_body = g_strconcat(function, C_BODY_SUFFIX, NULL);
    g_autofree char *without = g_strconcat(function, C_LIBRARY_SUFFIX, NULL);
    return g_hash_table_contains(uses, with_body) || g_hash_table_contains(uses, without);
}

/* The body of a function whose contract is assumed does not count. */
static bool reaches_loop_contract(const struct c_contracts *contracts,
                                  const struct c_source *source, GHashTable *uses)
{
    g_autoptr(GList) names = g_hash_table_get_keys(source->with_loop_contract);
    for (const GList *each = names; each; each = each->next)
        if (is_reached(uses, each->data) &&
            !g_ptr_array_find_with_equal_func(contracts->assumed, each->data, g_str_equal, NULL))
            return true;
    return false;
}

/* For a harness that names no function with a contract, as when it calls one through a helper or a
 * pointer. To assume them all would give a proof that checks nothing. */
static char *enforce_indirect(struct c_contracts *contracts, const struct c_source *source)
{
    for (size_t i = 0; i < contracts->assumed->len; i++) {
        const char *name = contracts->assumed->pdata[i];
        if (!g_hash_table_contains(source->defined, name))
            continue;
        if (contracts->enforced)
            return g_strdup_printf("the entry function reaches %s and %s, but calls neither by "
                                   "name; call the one whose contract is to be checked",
                                   contracts->enforced, name);
        contracts->enforced = name;
    }
    g_ptr_array_remove(contracts->assumed, (char *)contracts->enforced);
    return NULL;
}

char *c_contracts_choose(struct c_contracts *contracts, const struct c_source *source,
                         GHashTable *uses, GPtrArray *inlined, bool are_asked_for)
{
    *contracts = (struct c_contracts){.assumed = g_ptr_array_new()};
    if (!are_asked_for)
        return source->first_clause
                   ? g_strconcat(source->first_clause,
                                 " is a contract clause, which only --property contracts checks",
                                 NULL)
                   : NULL;
    if (!source->first_clause)
        return g_strdup("the program has no contracts, such as __CPROVER_ensures");
    if (!uses)
        return g_strdup("Clang could not read the program, so its contracts cannot be chosen");
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(source->contracted), (GCompareFunc)strcmp);
    for (const GList *each = names; each; each = each->next) {
        const char *name = each->data;
        if (!is_reached(uses, name) ||
            (g_ptr_array_find_with_equal_func(inlined, name, g_str_equal, NULL) &&
             !g_hash_table_contains(source->called_by_entry, name)))
            continue;
        if (!g_hash_table_contains(source->called_by_entry, name))
            g_ptr_array_add(contracts->assumed, each->data);
        else if (!g_hash_table_contains(source->defined, name))
            return g_strdup_printf(NO_BODY, name);
        else if (contracts->enforced)
            return g_strdup_printf(
                "the entry function calls both %s and %s, but a harness can check "
                "only one contract",
                contracts->enforced, name);
        else
            contracts->enforced = name;
    }
    char *why = contracts->enforced ? NULL : enforce_indirect(contracts, source);
    contracts->has_loops = reaches_loop_contract(contracts, source, uses);
    if (why || contracts->enforced || contracts->has_loops)
        return why;
    return contracts->assumed->len
               ? g_strdup_printf(NO_BODY, (char *)contracts->assumed->pdata[0])
               : g_strdup(
                     "the entry function reaches no contract; name the harness with --function");
}
