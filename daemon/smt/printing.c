#include "smt/printing.h"

#include "config/solver.h"

static const struct {
    const char *text;
    enum smt_command_kind kind;
    bool at_end;
} queries[PRINTS_COUNT] = {
    [PRINTS_MODEL] = {"(get-model)", SMT_GET_MODEL, false},
    [PRINTS_CORE] = {"(get-unsat-core)", SMT_GET_UNSAT_CORE, false},
    [PRINTS_PROOF] = {"(get-proof)", SMT_GET_PROOF, false},
    [PRINTS_STATISTICS] = {"(get-info :all-statistics)", SMT_GET_INFO, true},
    [PRINTS_LAST_MODEL] = {"(get-model)", SMT_GET_MODEL, true},
};

void smt_printing_foresee(unsigned prints, uint32_t coming[SMT_COMMAND_COUNT])
{
    for (unsigned what = 0; what < PRINTS_COUNT; what++)
        if (prints >> what & 1 && smt_commands[queries[what].kind].follows)
            coming[queries[what].kind] = 1;
}

bool smt_printing_next(unsigned *prints, enum verdict verdict, bool at_end,
                       struct smt_command *query)
{
    for (unsigned what = 0; what < PRINTS_COUNT; what++) {
        if (!(*prints >> what & 1) || !queries[what].text || queries[what].at_end != at_end)
            continue;
        *prints &= ~(1U << what);
        int follows = smt_commands[queries[what].kind].follows;
        if (follows && follows != (int)verdict)
            continue;
        query->text = (char *)queries[what].text;
        query->length = (uint32_t)strlen(query->text);
        query->kind = queries[what].kind;
        return true;
    }
    return false;
}
