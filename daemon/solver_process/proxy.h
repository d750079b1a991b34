// A solver as the daemon sees it: each call is a message to a child process that sees only that device. A
// CUDA fault spoils its whole process, and a solver on the CPU can exhaust the memory of its own. This
// boundary is what lets the other devices mine on.
//
// No call waits for a GPU for ever. If the child dies, hangs or talks nonsense, the call kills it and fails
// with ERROR_DEVICE_LOST. If the setup's `cancelled` turns true, the child is told so. One thread owns a
// proxy, and must outlast it.
#pragma once

#include <stdatomic.h>

#include "daemon/solver_process/child_process.h"
#include "daemon/solver_process/messages.h"
#include "gpu/search.h"

// How the latest start of a child went.
enum opening {
    OPENING_DONE,
    OPENING_FAILED,  // the error's kind says how
    OPENING_NO_CARD, // the driver says that the card is gone or broken
    OPENING_STUCK,   // the driver does not answer, or holds on to the last child although that was killed
};

struct proxy {
    struct solver solver; // what the searcher gets as its solver
    const struct solver_setup *setup;
    double timeout; // --gpu-timeout
    const atomic_bool *interrupted;
    struct child child;
    enum opening opening;
    // These count the searches since the solver was made. `withdrawn` is what `queued` was at the last
    // withdrawal, so only those searches may come back cut short.
    uint64_t answered, withdrawn, queued;
    struct reply reply;
};

// Makes the searcher's solvers in a child process from now on. No process is started yet. Once `interrupted`
// is true, a GPU's child has a moment to finish a call. After that it is killed, and the call fails with
// ERROR_CANCELLED. `interrupted` may be NULL.
struct proxy *proxy_attach(struct searcher *searcher, double timeout, const atomic_bool *interrupted);

// Drops the searcher's solver and ends the child. The searcher can then only be destroyed.
void proxy_destroy(struct proxy *proxy, struct searcher *searcher);

// Starts a child on the device, unless one runs. Making a solver does this too.
bool proxy_open(struct proxy *proxy, struct error *error);

bool proxy_is_open(const struct proxy *proxy);

// A GPU's child launches each search only when the card is about to need it. This keeps it from launching any
// more of those that it has. They stay in flight, and are collected as cut short.
void proxy_withdraw(struct proxy *proxy);

// The searches in flight that were queued after the last withdrawal.
unsigned proxy_current_searches(const struct proxy *proxy);

// Whether the oldest search can be collected without a wait.
bool proxy_has_results(const struct proxy *proxy);

// For a proxy that has nothing in flight: fails if its child has died, or has spoken unasked.
bool proxy_check_idle(struct proxy *proxy, struct error *error);

// Both end the child, and so its solver, which the searcher must drop. `proxy_close` lets it exit in order,
// as profilers and sanitizers need. `proxy_kill` does not wait.
void proxy_close(struct proxy *proxy);
void proxy_kill(struct proxy *proxy);
