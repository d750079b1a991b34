#include "stratum/transport/listening_clock.h"

#include "gpu/base/clock.h"

static const double standstill_seconds = 0.5, catching_up_seconds = 2;

double listening_clock_now(struct listening_clock *clock)
{
    double now = clock_now();
    if (clock->read_at && now > clock->read_at + standstill_seconds) {
        clock->lost += now - clock->read_at;
        clock->resumed_at = now - clock->lost;
    }
    clock->read_at = now;
    return now - clock->lost;
}

bool listening_clock_is_catching_up(struct listening_clock *clock)
{
    double now = listening_clock_now(clock);
    return clock->resumed_at && now < clock->resumed_at + catching_up_seconds;
}
