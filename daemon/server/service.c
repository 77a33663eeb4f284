#include "server/service.h"

#include <systemd/sd-daemon.h>

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

void service_start(struct service *service, uv_loop_t *loop)
{
    uint64_t patience_us;
    uv_timer_init(loop, &service->watchdog);
    if (sd_watchdog_enabled(0, &patience_us) > 0)
        uv_timer_start(&service->watchdog, on_watchdog, 0, patience_us / 4000 + 1);
    service_ready(NULL);
}

void service_close(struct service *service)
{
    uv_close((uv_handle_t *)&service->watchdog, NULL);
}

void service_reloading(void)
{
    sd_notify(0, "RELOADING=1");
}

void service_ready(const char *problem)
{
    sd_notifyf(0, "READY=1\nSTATUS=%s", problem ? problem : "serving");
}

void service_stopping(double drain_s)
{
    enum { MARGIN_S = 60 };
    sd_notifyf(0, "STOPPING=1\nSTATUS=stopping\nEXTEND_TIMEOUT_USEC=%.0f",
               1e6 * (drain_s + MARGIN_S));
}
