#include "daemon/status/history.h"

#include <math.h>
#include <string.h>

enum { FIRST_STEP_SECONDS = 2, LAST_STEP_SECONDS = 256 };

void history_start(struct history *history, double now)
{
    *history = (struct history){.step = FIRST_STEP_SECONDS, .last_time = now};
}

static void add_point(struct history *history, double rate)
{
    double *rates = history->rates;
    if (history->count == HISTORY_POINTS)
        memmove(rates, rates + 1, --history->count * sizeof *rates);
    rates[history->count++] = rate;
    if (history->count == HISTORY_POINTS && history->step < LAST_STEP_SECONDS) {
        history->count /= 2;
        history->step *= 2;
        for (size_t i = 0; i < history->count; i++)
            rates[i] = (rates[2 * i] + rates[2 * i + 1]) / 2;
    }
}

void history_add(struct history *history, double rate, double now)
{
    double left = now - history->last_time;
    history->last_time = now;
    while (history->seconds + left >= history->step) {
        double part = history->step - history->seconds;
        add_point(history, (history->work + rate * part) / history->step);
        history->seconds = history->work = 0;
        left = fmax(0, left - part);
    }
    history->seconds += left;
    history->work += rate * left;
}
