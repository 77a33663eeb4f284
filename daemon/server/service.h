/* Notifications to systemd. They do nothing if systemd has not started the daemon. */
#pragma once

#include <uv.h>

struct service {
    uv_timer_t watchdog; /* on the loop, so that a loop that hangs is noticed */
};

void service_start(struct service *service, uv_loop_t *loop);
void service_close(struct service *service);

void service_reloading(void);
/* `problem` is why the settings were not taken, or NULL. */
void service_ready(const char *problem);
void service_stopping(double drain_s);
