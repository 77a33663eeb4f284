/* Sorts SMT-LIB's logics into a few theories, within which the same configurations tend to be good.
 */
#pragma once

/* Such as "nonlinear" for QF_UFNIA. Verifiers check the C property "assertions" as they check
 * "unreach-call", so it has that name. NULL for any other name that is no logic. */
const char *theory_of(const char *logic);
