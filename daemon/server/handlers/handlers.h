/* One handler for each kind of request. */
#pragma once

#include "server/request.h"

extern const struct handler solve_smt_handler, solve_c_handler;
extern const struct handler select_handler, features_handler, graph_handler;
extern const struct handler import_input_handler, import_row_handler, import_commit_handler;
extern const struct handler trainer_handler;
extern const struct handler tune_input_handler, tune_handler, list_inputs_handler;
extern const struct handler selectors_handler, import_selector_handler;
extern const struct handler conflicts_handler, merge_handler, drop_handler;
extern const struct handler status_handler, solvers_handler, history_handler, stop_handler;
extern const struct handler revoke_handler, metrics_handler;
extern const struct handler cache_handler, import_cache_handler;
