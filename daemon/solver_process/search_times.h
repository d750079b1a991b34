// How long a GPU's latest searches took, and so how long its next ones will take.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SEARCH_TIMES_KEPT = 3 };

// It starts as zeros. Times are clock_now's.
struct search_times {
    struct {
        uint32_t count;
        double seconds;
    } latest[SEARCH_TIMES_KEPT]; // a ring
    unsigned next;
    double ended; // when the last search ended
};

// The card searched `count` nonces between these times.
void search_times_note(struct search_times *times, uint32_t count, double began, double ended);

// The seconds for `searches` of `nonces` in all. It errs on the short side, and is 0 for the first few
// searches.
double search_times_expect(const struct search_times *times, unsigned searches, uint64_t nonces);

// Whether the searches are known to be so short that a process should not wake for the end of each.
bool search_times_are_short(const struct search_times *times);
