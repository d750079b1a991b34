// The rig's hashrate over time, for the chart on the web page. Points are 2 s apart at first. Whenever the
// table is full, neighbours are merged, until it spans about a day; after that the oldest point drops out.
#pragma once

#include <stddef.h>

enum { HISTORY_POINTS = 360 };

struct history {
    double step; // seconds that each point covers
    size_t count;
    double rates[HISTORY_POINTS]; // each a mean over its step; the oldest comes first

    double last_time;     // of the previous call
    double seconds, work; // of the point that is not complete yet
};

void history_start(struct history *history, double now);

// Takes `rate` to have held since the previous call.
void history_add(struct history *history, double rate, double now);
