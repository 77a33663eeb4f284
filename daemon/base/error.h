/* Functions return errors as negative errno values. An error that a person must fix also carries a
 * message. */
#pragma once

struct error {
    char message[1024];
};

/* Sets the message, truncated to fit. An argument may be the old message. error_set also evaluates
 * to `code`. */
#define error_set(error, code, ...) (error_describe(error, __VA_ARGS__), (code))
void error_describe(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* As error_set with the current errno, whose description ends the message. */
int error_from_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
