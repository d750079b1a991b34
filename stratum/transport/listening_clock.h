// The clock of every pool's deadline. It leaves out the time in which this process stood still, as under
// SIGSTOP or in a paused container: a pool's answer may have been waiting in the socket all along.
#pragma once

#include <stdbool.h>

// Its owner must read it at least this often, since a much longer gap is taken for a standstill.
enum { LISTENING_CLOCK_TICK_MS = 100 };

// Starts as all zeros. It belongs to the loop's thread.
struct listening_clock {
    double read_at;    // on clock_now's clock
    double lost;       // seconds, in all
    double resumed_at; // on this clock; when the last standstill ended
};

// Seconds, always above 0.
double listening_clock_now(struct listening_clock *clock);

// Whether the messages being read now may have piled up during a standstill.
bool listening_clock_is_catching_up(struct listening_clock *clock);
