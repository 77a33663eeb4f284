#include "base/busy_poll.h"

#include "base/clock.h"

#include <sched.h>
#include <sys/param.h>

#define POLL_S 200e-6
/* Giving way to a busy process loses it the core for a whole slice, where a sleeper would be woken
 * at once. After such a loss, it goes straight to sleep for so many times as long. */
#define LOSS_S 500e-6
#define PAUSE_FACTOR 50
#define LONGEST_PAUSE_S 1.0

bool busy_poll_wait(struct busy_poll *busy_poll, struct pollfd *events, nfds_t count)
{
    double now_s = clock_now_s();
    for (double until_s = now_s + POLL_S; now_s >= busy_poll->not_before_s && now_s < until_s;) {
        if (poll(events, count, 0) > 0)
            return true;
        double before_s = now_s;
        sched_yield();
        now_s = clock_now_s();
        if (now_s - before_s > LOSS_S)
            busy_poll->not_before_s =
                now_s + MIN(PAUSE_FACTOR * (now_s - before_s), LONGEST_PAUSE_S);
    }
    return false;
}
