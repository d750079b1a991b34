// The pool's side of each protocol, as far as the demo needs it. Every job has this pool's nonce prefix.
#pragma once

#include <jansson.h>

#include "gpu/pow/job.h"

struct wire {
    // These return a list of messages. `greet` gets every request but a share, and says when the login is
    // done.
    json_t *(*greet)(const json_t *request, bool *logged_in);
    // Completes a job that has its id, its target and a random header.
    json_t *(*announce)(struct job *job);

    const char *submit_method;
    const char *(*job_id)(const json_t *request);
    // The proof comes with the job's puzzle.
    bool (*read_share)(const json_t *request, const struct job *job, struct proof *proof);
    json_t *(*answer)(const json_t *request, const char *refusal); // NULL accepts
};

// NULL for an algorithm without pools.
const struct wire *wire_of(const struct algo *algo);
