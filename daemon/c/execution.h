/* What the daemon and the runtime in c/execute/ agree on. The runtime is linked into the user's
 * program, so this header needs no library.
 *
 * The runtime reports one run, on lines that start with these words:
 *
 *     input SITE BYTES    an input, in the order of the run; its bytes in memory, in hexadecimal
 *     more                further inputs are left out
 *     repeat              the run is endless if the inputs from here on repeat
 *     step SITE           one of the last steps
 *     inexact             the run has not taken just the inputs of its file
 *     place FILE:LINE
 *     fault TEXT          what the undefined behaviour is
 *     end ENDING          the last line; the sanitizer's own report may follow */
#pragma once

/* Lines of an input's number and its bytes. With this file, the program is run once on those. */
#define C_INPUTS_FILE "inputs"

/* An input's number is that of its site. For an element of an array or a block, the bits from this
 * one on hold the element's position, from 1. */
enum { C_POSITION_SHIFT = 32 };

/* In the environment: a bit for each ending that the fuzzer looks for. */
#define C_WANTED_VARIABLE "VSEL_WANTED"

enum c_ending {
    C_ENDING_UNCLEAR,   /* it was given up, or has crashed for a reason that is not the program's */
    C_ENDING_NORMAL,    /* also at an assumption that does not hold */
    C_ENDING_VIOLATION, /* of what vsel has marked, such as an assertion */
    C_ENDING_ACCESS,    /* an invalid access or free; vsel-execute knows this number */
    C_ENDING_OVERFLOW,
    C_ENDING_UNDEFINED, /* any other undefined behaviour */
    C_ENDING_NONE,      /* it has come back to an earlier state */
    C_ENDING_COUNT
};

enum { C_MAX_LISTED_INPUTS = 2000, C_MAX_LISTED_STEPS = 100 };
