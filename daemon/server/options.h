/* vseld's options, from its command line and from the process that started it. */
#pragma once

#include <stdbool.h>

struct server_options {
    char *socket;
    char *state_dir;
    char *config;
    bool config_optional;
    bool system;
    int activated;  /* the listening socket that systemd has passed, or -1 */
    int cores;      /* overrides the setting, unless it is 0 */
    bool on_demand; /* it exits when idle */
    /* It has inherited limits from its starter that it cannot lift, so it must not stay to serve
     * later clients. */
    bool confined;

    bool as_job;        /* it runs one batch for another daemon, and does no work of its own */
    char **quarantines; /* that daemon's, each as "LOGIC PROGRAM VERSION"; or NULL */
};
