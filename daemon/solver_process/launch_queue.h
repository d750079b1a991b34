// The searches that a solver process has been sent and has not yet answered. A search that was launched early
// would be of the old job if a new one came meanwhile. So each waits here, where it can be withdrawn, until
// the card is nearly done with what it has. Searches are answered in the order in which they came.
#pragma once

#include "daemon/solver_process/search_times.h"
#include "gpu/search.h"

// It starts as zeros but for its solver. Times are clock_now's.
struct launch_queue {
    struct solver *solver;
    struct queued_search {
        struct search search;
        double came_at;
        bool is_withdrawn;
    } searches[IN_FLIGHT_MAX]; // a ring

    // These count from the solver's first search. Those from `passed` up to `added` wait for their launch.
    uint64_t answered, passed, added;
    uint64_t awaited; // the daemon waits until `answered` has reached this

    struct search_times times;
    double lead; // how long before the card runs dry the next search is launched

    bool has_failed; // then `error` is the answer to every search
    struct error error;
};

void launch_queue_add(struct launch_queue *queue, const struct search *search);

// The searches that have not been launched never will be, and are answered as cut short.
void launch_queue_withdraw(struct launch_queue *queue);

// When the next step is due: INFINITY where nothing is to be done until the daemon sends or awaits more.
double launch_queue_due(const struct launch_queue *queue);

// Launches a search, or else waits for the oldest and returns true. Its answer is then `found`, unless the
// queue has failed.
bool launch_queue_step(struct launch_queue *queue, struct candidates *found);
