/* Errors are negative errno values. One that a person must fix also carries a message. */
#pragma once

struct error {
    char message[1024];
};

/* Sets the message, cut to fit, and returns `code`. An argument may be the old message. */
int error_set(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As error_set with the current errno, whose description ends the message. */
int error_from_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
