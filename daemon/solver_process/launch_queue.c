#include "daemon/solver_process/launch_queue.h"

#include <math.h>

#include "gpu/base/clock.h"

// A job that comes within the lead waits for one more search, so the lead is as short as the host allows. It
// doubles each time that a late launch has let the card run dry, and halves again in a few seconds.
static const double lead_least = 0.00025, lead_most = 0.008, lead_decay_seconds = 4;

void launch_queue_add(struct launch_queue *queue, const struct search *search)
{
    queue->searches[queue->added++ % IN_FLIGHT_MAX] = (struct queued_search){*search, clock_now(), false};
}

void launch_queue_withdraw(struct launch_queue *queue)
{
    while (queue->passed < queue->added)
        queue->searches[queue->passed++ % IN_FLIGHT_MAX].is_withdrawn = true;
}

// What the solver has been given and has not yet given back. A solver that overlaps its searches keeps the
// newest from the card until it knows the next, so `on_card` and `nonces` leave that one out.
struct launched {
    unsigned in_solver, on_card;
    uint64_t nonces;
};

static struct launched count_launched(const struct launch_queue *queue)
{
    struct launched launched = {0};
    for (uint64_t number = queue->passed; number > queue->answered; number--) {
        const struct queued_search *queued = &queue->searches[(number - 1) % IN_FLIGHT_MAX];
        if (queued->is_withdrawn || ++launched.in_solver <= queue->solver->overlaps)
            continue;
        launched.on_card++;
        launched.nonces += queued->search.count;
    }
    return launched;
}

// The searches that the card should have whenever one is collected. With two, the process wakes to launch a
// search, and again when the running one ends. With three, it wakes once: it launches a search, and collects
// one that ended earlier. Searches shorter than the lead need a long queue.
static unsigned wanted_depth(const struct launch_queue *queue)
{
    if (!search_times_are_short(&queue->times))
        return 2;
    return search_times_expect(&queue->times, 1, UINT32_MAX) > queue->lead ? 3 : SOLVER_DEPTH_MAX;
}

static bool has_room(const struct launch_queue *queue, const struct launched *launched)
{
    return launched->on_card < wanted_depth(queue) && launched->in_solver < queue->solver->depth;
}

static bool has_answer_at_hand(const struct launch_queue *queue)
{
    return queue->answered < queue->added &&
           (queue->has_failed || queue->searches[queue->answered % IN_FLIGHT_MAX].is_withdrawn);
}

// While the solver has room, it is collected from only when the daemon waits. Otherwise this process would be
// asleep in the driver when the next search comes, and a solver that overlaps would give up waiting for it.
double launch_queue_due(const struct launch_queue *queue)
{
    if (queue->answered == queue->added)
        return INFINITY;
    struct launched launched = count_launched(queue);
    if (has_answer_at_hand(queue) || !has_room(queue, &launched))
        return 0;
    if (queue->passed == queue->added)
        return queue->awaited > queue->answered ? 0 : INFINITY;
    if (wanted_depth(queue) == SOLVER_DEPTH_MAX)
        return 0;
    return queue->times.ended + search_times_expect(&queue->times, launched.on_card, launched.nonces) -
           queue->lead;
}

static void note_times(struct launch_queue *queue, const struct queued_search *queued,
                       const struct candidates *found)
{
    double last_ended = queue->times.ended;
    bool was_late = queued->came_at < last_ended && found->began > last_ended;
    double factor = was_late ? 2 : 1 - (found->ended - found->began) / lead_decay_seconds;
    queue->lead = fmin(fmax(queue->lead * factor, lead_least), lead_most);
    search_times_note(&queue->times, queued->search.count, found->began, found->ended);
}

bool launch_queue_step(struct launch_queue *queue, struct candidates *found)
{
    struct solver *solver = queue->solver;
    struct launched launched = count_launched(queue);
    if (!has_answer_at_hand(queue) && has_room(queue, &launched) && queue->passed < queue->added) {
        const struct search *next = &queue->searches[queue->passed++ % IN_FLIGHT_MAX].search;
        queue->has_failed = !solver->ops->queue(solver, next, &queue->error);
        return false;
    }
    const struct queued_search *oldest = &queue->searches[queue->answered++ % IN_FLIGHT_MAX];
    *found = (struct candidates){.cut_short = oldest->is_withdrawn};
    if (queue->has_failed || oldest->is_withdrawn)
        return true;
    queue->has_failed = !solver->ops->collect(solver, found, &queue->error);
    if (!queue->has_failed)
        note_times(queue, oldest, found);
    return true;
}
