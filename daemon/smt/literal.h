/* One spelling for each value, as printers for smt_tokens_print: #x where the width allows and else
 * #b, (- 3), (- (/ 1.0 3.0)), and the indexed names of special floats. */
#pragma once

#include "smt/tokens.h"

bool smt_literal_print(const struct smt_tokens *tokens, size_t at, GString *out);

/* The same for a value that is known to be a real, whose numerals become decimals. */
bool smt_literal_print_real(const struct smt_tokens *tokens, size_t at, GString *out);
