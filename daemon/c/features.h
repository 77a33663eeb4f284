/* The features of a C task. vsel-extract computes those of the program, and
 * docs/reference/verifiers.md defines them. Selectors and the log refer to features by these names,
 * so a name keeps its meaning. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* clang-format off */
#define C_ROLES(X) \
    X(array_index) X(array_size) X(bitvector) X(bool) X(branch_cond) X(char) X(const_assign) \
    X(counter) X(file_descr) X(input) X(linear) X(loop_bound) X(loop_iterator) X(mode) X(offset) \
    X(synt_const) X(used_in_arithm) X(thread_descr) X(scalar_int) X(scalar_float) X(ptr) \
    X(ptr_scalar) X(ptr_struct) X(ptr_struct_ptr) X(ptr_struct_rec) X(ptr_compl_struct) X(heap_ptr)

#define C_OTHER_FEATURES(X) \
    /* Loop patterns and control flow */ \
    X(loops_terminating) X(loops_bounded) X(loops_simple) X(loops_hard) \
    X(basic_blocks) X(max_in_degree) X(function_pointer_calls) X(function_pointer_arguments) \
    X(recursive_calls) \
    /* Li's counts of nodes */ \
    X(ForStmt) X(WhileStmt) X(IfStmt) X(SwitchStmt) X(DoStmt) X(LabelStmt) X(DeclStmt) X(VarDecl) \
    X(FunctionDecl) X(CallExpr) X(ImplicitCastExpr) X(DeclRefExpr) \
    /* Sums over the functions that the entry function can reach */ \
    X(functions) X(nodes) X(loops) X(constant_loops) X(endless_loops) X(idle_loops) X(gotos) \
    X(recursion) X(indirect_calls) X(input_calls) X(heap_calls) X(thread_starts) X(thread_calls) \
    X(library_pointer_calls) X(pointer_writes) X(dereferences) X(pointer_casts) X(subscripts) \
    X(variable_arrays) X(member_accesses) X(union_accesses) X(misaligned_records) \
    X(float_operations) X(nonlinear_operations) X(divisions) X(bit_operations) \
    X(additions) X(multiplications) X(equalities) X(orderings) X(logical_operations) X(writes) \
    X(literals) X(calls) X(branches) X(globals) X(unsigned_values) X(wide_values) \
    /* The largest in those functions */ \
    X(max_trip_count) X(max_loop_depth) X(max_array_length) X(max_loop_constant) \
    X(max_literal) X(max_function_nodes) \
    /* Of the entry function */ \
    X(entry_pointers) X(main_pointers) \
    /* Of the task, which the daemon adds */ \
    X(property_type) X(ilp32) X(checked_calls) X(unread)

#define C_ROLE_FEATURE(name) C_role_##name,
#define C_OTHER_FEATURE(name) C_##name,
enum c_feature {
    C_ROLES(C_ROLE_FEATURE)
    C_OTHER_FEATURES(C_OTHER_FEATURE)
    C_FEATURE_COUNT
};
/* clang-format on */

enum {
    C_ROLE_COUNT = C_loops_terminating,
    C_FIRST_SUM = C_functions,
    C_FIRST_MAXIMUM = C_max_trip_count,
    C_MAXIMA_END = C_entry_pointers,
    C_PROGRAM_FEATURE_COUNT = C_property_type,
};

/* vsel-extract prints the program's features in order, one on each line. If it fails, it prints one
 * line that starts with one of these prefixes. */
#define C_EXTRACT_FAULT "fault: "       /* Clang found an error in the program */
#define C_EXTRACT_NO_ENTRY "no entry: " /* there is no such function */

/* After the features come this line, and one for each thing that the reachable code uses: a
 * function without a body, a function with one, or a trait. */
#define C_EXTRACT_USES "uses:"
#define C_LIBRARY_SUFFIX "()"
#define C_BODY_SUFFIX "{}"
#define C_INLINE_ASSEMBLY "inline_assembly"
#define C_ATTRIBUTE_CALLS "attribute_calls"
#define C_ALIASES "aliases"
#define C_THREAD_LOCALS "thread_locals"
#define C_ATOMICS "atomics"
#define C_LONG_DOUBLES "long_doubles"
#define C_CASE_RANGES "case_ranges"
#define C_INDEX_RANGES "index_ranges"
#define C_GENERIC_SELECTIONS "generic_selections"
#define C_FLOAT_SELECTIONS "float_selections"
#define C_ENUM_ARITHMETIC "enum_arithmetic"
#define C_PRINTED_COUNTS "printed_counts"
#define C_WIDENED_UPDATES "widened_updates"
#define C_CONVERTING_UPDATES "converting_updates"
#define C_TRUNCATING_UPDATES "truncating_updates"
#define C_CHANGED_ARRAY_SIZES "changed_array_sizes"
#define C_VARIABLE_ROWS "variable_rows"
#define C_WRITABLE_CONSTANTS "writable_constants"
#define C_SIGNED_REMAINDERS "signed_remainders"
#define C_ATOMIC_UPDATES "atomic_updates"
#define C_ODD_CHARACTERS "odd_characters"
#define C_FOREIGN_CALLS "foreign_calls"
#define C_STATEFUL_CALLS "stateful_calls"
#define C_TOO_MANY_STEPS "too_many_steps"
#define C_UNSET_MEMORY "unset_memory"
#define C_UNORDERED_CALLS "unordered_calls"
#define C_STATIC_LOCALS "static_locals"
#define C_BIT_FIELDS "bit_fields"
#define C_PARTLY_CONST_GLOBALS "partly_const_globals"
#define C_LITERAL_WRITES "literal_writes"
#define C_IO_BUFFERS "io_buffers"
#define C_IO_FUNCTIONS                                                                             \
    "printf fprintf dprintf sprintf snprintf vprintf vfprintf vsnprintf syslog scanf fscanf "      \
    "sscanf puts fputs fwrite write open fopen fdopen perror getenv unlink getopt* vscanf "        \
    "vfscanf vsscanf vdprintf"
#define C_STREAM_FUNCTIONS                                                                         \
    "fclose fflush feof ferror fileno fseek ftell rewind fgetc getc fgets fread fscanf vfscanf "   \
    "fputc putc fputs fwrite fprintf vfprintf"

/* Lists of functions, in which a name that ends in * is a prefix. The plain ones are those of the C
 * library that keep no state, other than the heap. */
#define C_INPUT_FUNCTIONS "nondet_* __VERIFIER_nondet_*"
#define C_CLAIM_FUNCTIONS                                                                          \
    "reach_error __VERIFIER_error __VERIFIER_assert __VERIFIER_assume assert __assert_fail "       \
    "__vsel_assert __CPROVER_assert __CPROVER_assume __CPROVER_precondition "                      \
    "__CPROVER_postcondition __ESBMC_assert __ESBMC_assume"
#define C_PLAIN_FUNCTIONS                                                                          \
    "abort exit unreachable expect malloc calloc realloc free alloca memcpy memmove memset "       \
    "memcmp "                                                                                      \
    "memchr strlen strcmp strncmp strcpy strncpy strcat strchr strrchr strstr abs labs llabs "     \
    "fabs fabsf sqrt sqrtf floor ceil printf puts putchar"

/* Among those lines, one with this prefix says why no verifier can be given the program. */
#define C_EXTRACT_OBSTACLE "obstacle: "

/* Ended by NULL. */
const char *const *c_feature_names(void);

/* Or -1. */
int c_feature_index(const char *name);

/* Reads what vsel-extract printed. On failure `features` is left alone. */
bool c_features_parse(const char *text, float features[C_FEATURE_COUNT]);

/* Whether a profile may name this construct; docs/reference/verifiers.md lists them. Defined in
 * c/constructs.c. */
bool c_construct_exists(const char *name);
