/* `vselctl verify` puts this in front of the system's <assert.h>. An assertion becomes one call,
 * which the daemon rewrites for each verifier, and which does not hold the file's name. */
#if __has_include_next(<assert.h>)
#include_next <assert.h>
#endif

#ifndef NDEBUG
void __vsel_assert(int);
#undef assert
#define assert(...) __vsel_assert(!!(__VA_ARGS__))
#endif
