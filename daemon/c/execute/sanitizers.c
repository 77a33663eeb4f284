/* Turns what the sanitizers find into the endings of a run. */
#include "c/execute/runtime.h"

#include <string.h>

/* The data that Clang passes to the handlers of UndefinedBehaviorSanitizer begins like this. */
struct check {
    const char *file;
    uint32_t line, column;
    const struct {
        uint16_t kind, twice_log_bits;
    } * type;
};

#define HANDLER(name, ending, fault)                                                               \
    _Noreturn void on_##name(const struct check *check) CALLED_AS(name);                           \
    void on_##name(const struct check *check)                                                      \
    {                                                                                              \
        run_end(C_ENDING_##ending, fault, check->file, check->line);                               \
    }

HANDLER(add_overflow, OVERFLOW, "signed overflow in an addition")
HANDLER(sub_overflow, OVERFLOW, "signed overflow in a subtraction")
HANDLER(mul_overflow, OVERFLOW, "signed overflow in a multiplication")
HANDLER(negate_overflow, OVERFLOW, "signed overflow in a negation")
HANDLER(shift_out_of_bounds, UNDEFINED, "invalid shift")
HANDLER(out_of_bounds, ACCESS, "array index out of bounds")
HANDLER(vla_bound_not_positive, UNCLEAR, NULL)

_Noreturn void on_division(const struct check *check, uintptr_t dividend, const uint8_t *divisor)
    CALLED_AS(divrem_overflow);

/* The divisor is 0 or -1. One that is wider than a pointer is passed by its address. */
void on_division(const struct check *check, uintptr_t dividend, const uint8_t *divisor)
{
    (void)dividend;
    bool is_wide = 1U << check->type->twice_log_bits / 2 > 8 * sizeof divisor;
    if (is_wide ? *divisor != 0 : divisor != NULL)
        run_end(C_ENDING_OVERFLOW, "signed overflow in a division", check->file, check->line);
    run_end(C_ENDING_UNDEFINED, "division by zero", check->file, check->line);
}

const char *asan_description(void) __asm__("__asan_get_report_description");
void on_asan_error(void) __asm__("__asan_on_error");

/* AddressSanitizer also reports what is no invalid access, such as a stack that has run out. */
void on_asan_error(void)
{
    static const char *const faults[][2] = {
        {"heap-buffer-overflow", "access outside a block of the heap"},
        {"stack-buffer-overflow", "access outside a local variable"},
        {"stack-buffer-underflow", "access outside a local variable"},
        {"dynamic-stack-buffer-overflow", "access outside a local variable"},
        {"global-buffer-overflow", "access outside a global variable"},
        {"heap-use-after-free", "access to a block that has been freed"},
        {"stack-use-after-scope", "access to a variable whose scope has ended"},
        {"stack-use-after-return", "access to a variable whose function has returned"},
        {"double-free", "free of a block that has been freed"},
        {"bad-free", "free of what malloc has not returned"},
        {"null-deref", "access through a null pointer"},
        {"wild-addr", "access through an invalid pointer"},
        {"wild-addr-read", "read through an invalid pointer"},
        {"wild-addr-write", "write through an invalid pointer"},
    };
    const char *fault = NULL;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        fault = strcmp(asan_description(), faults[i][0]) == 0 ? faults[i][1] : fault;
    run_crash(fault ? C_ENDING_ACCESS : C_ENDING_UNCLEAR, fault);
}
