/* `vselctl verify` puts this in front of the compiler's <stdatomic.h>, whose operations no verifier
 * can read. Here they are plain C, which is exact while there is one thread. The objects stay
 * _Atomic, so that the verifiers' profiles can distrust a verdict on a program with several. */
#include_next <stdatomic.h>

#ifndef __VSEL_STDATOMIC_H
#define __VSEL_STDATOMIC_H

#undef atomic_init
#undef atomic_store_explicit
#undef atomic_load_explicit
#undef atomic_exchange_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_compare_exchange_weak_explicit
#undef atomic_thread_fence
#undef atomic_signal_fence
#undef atomic_flag_test_and_set_explicit
#undef atomic_flag_clear_explicit
#undef atomic_store
#undef atomic_load
#undef atomic_exchange
#undef atomic_compare_exchange_strong
#undef atomic_compare_exchange_weak
#undef atomic_flag_test_and_set
#undef atomic_flag_clear
#undef atomic_fetch_add
#undef atomic_fetch_add_explicit
#undef atomic_fetch_sub
#undef atomic_fetch_sub_explicit
#undef atomic_fetch_or
#undef atomic_fetch_or_explicit
#undef atomic_fetch_xor
#undef atomic_fetch_xor_explicit
#undef atomic_fetch_and
#undef atomic_fetch_and_explicit
#undef kill_dependency

/* Clang rejects the initialiser of gcc's flag. */
typedef struct {
    _Atomic _Bool __vsel_set;
} __vsel_atomic_flag;
#define atomic_flag __vsel_atomic_flag

#define __vsel_value_type(p) __typeof__(((void)0, *(p)))

/* Stores `result`, which may use __vsel_old and __vsel_new, and gives the old value. */
#define __vsel_update(p, v, result)                                                                \
    ({                                                                                             \
        __typeof__(&*(p)) __vsel_at = (p);                                                         \
        __vsel_value_type(p) __vsel_new = (v);                                                     \
        __vsel_value_type(p) __vsel_old = *__vsel_at;                                              \
        *__vsel_at = (result);                                                                     \
        __vsel_old;                                                                                \
    })

/* Atomic arithmetic wraps around. The | rejects pointers, on which compilers disagree. */
#define __vsel_fetch(p, v, op)                                                                     \
    __vsel_update(p, v, (unsigned long long)(__vsel_old | 0) op(unsigned long long) __vsel_new)

#define atomic_compare_exchange_strong(p, expected, v)                                             \
    ({                                                                                             \
        __typeof__(&*(p)) __vsel_at = (p);                                                         \
        __typeof__(&*(expected)) __vsel_expected = (expected);                                     \
        __vsel_value_type(p) __vsel_new = (v);                                                     \
        _Bool __vsel_same = *__vsel_at == *__vsel_expected;                                        \
        if (__vsel_same)                                                                           \
            *__vsel_at = __vsel_new;                                                               \
        else                                                                                       \
            *__vsel_expected = *__vsel_at;                                                         \
        __vsel_same;                                                                               \
    })

/* On x86 it never fails without cause. */
#define atomic_compare_exchange_weak atomic_compare_exchange_strong

#define kill_dependency(v) (v)
#define atomic_thread_fence(order) ((void)(order))
#define atomic_signal_fence(order) ((void)(order))
#define atomic_init(p, v) atomic_store(p, v)
#define atomic_store(p, v) ((void)(*(p) = (v)))
#define atomic_load(p) ((void)0, *(p))
#define atomic_exchange(p, v) __vsel_update(p, v, __vsel_new)
#define atomic_flag_test_and_set(p) atomic_exchange(&(p)->__vsel_set, 1)
#define atomic_flag_clear(p) atomic_store(&(p)->__vsel_set, 0)
#define atomic_fetch_add(p, v) __vsel_fetch(p, v, +)
#define atomic_fetch_sub(p, v) __vsel_fetch(p, v, -)
#define atomic_fetch_or(p, v) __vsel_fetch(p, v, |)
#define atomic_fetch_xor(p, v) __vsel_fetch(p, v, ^)
#define atomic_fetch_and(p, v) __vsel_fetch(p, v, &)

#define atomic_load_explicit(p, order) ((void)(order), atomic_load(p))
#define atomic_flag_test_and_set_explicit(p, order) ((void)(order), atomic_flag_test_and_set(p))
#define atomic_flag_clear_explicit(p, order) ((void)(order), atomic_flag_clear(p))
#define atomic_store_explicit(p, v, order) ((void)(order), atomic_store(p, v))
#define atomic_exchange_explicit(p, v, order) ((void)(order), atomic_exchange(p, v))
#define atomic_fetch_add_explicit(p, v, order) ((void)(order), atomic_fetch_add(p, v))
#define atomic_fetch_sub_explicit(p, v, order) ((void)(order), atomic_fetch_sub(p, v))
#define atomic_fetch_or_explicit(p, v, order) ((void)(order), atomic_fetch_or(p, v))
#define atomic_fetch_xor_explicit(p, v, order) ((void)(order), atomic_fetch_xor(p, v))
#define atomic_fetch_and_explicit(p, v, order) ((void)(order), atomic_fetch_and(p, v))
#define atomic_compare_exchange_strong_explicit(p, expected, v, success, failure)                  \
    ((void)(success), (void)(failure), atomic_compare_exchange_strong(p, expected, v))
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong_explicit

#endif
