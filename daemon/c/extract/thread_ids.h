/* Finds the calls of pthread_create that store the new thread's id in a local variable.
 *
 * With its memory checks on, CBMC refuses a program with threads in which the life of a variable
 * ends whose address has been taken. So such a call stores the id elsewhere, and it is copied. */
#pragma once

#include "c/extract/site_fields.h"

/* `body` is that of the function around the call. Returns false for any other call. */
bool thread_id_find(CXCursor call, CXCursor body, struct c_site *start, struct c_site *id);
