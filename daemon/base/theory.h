/* Sorts SMT-LIB's logics into a few theories, within which the same configurations tend to be good.
 */
#pragma once

/* Such as "nonlinear" for QF_UFNIA. NULL for a name that is no logic, such as a property of C. */
const char *theory_of(const char *logic);
