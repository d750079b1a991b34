// A GPU's solver process that the test plays: it reads the requests, and sends the replies in advance.
#pragma once

#include "daemon/solver_process/proxy.h"

// Makes a searcher for SHA-256d with a proxy to that process, and builds its first solver.
struct searcher *scripted_child_start(struct proxy **proxy);

void scripted_child_build_solver(struct searcher *searcher);

// The requests since the last call, a letter for each: New solver, Queue, Withdraw, Collect or Destroy.
const char *scripted_child_requests(void);

void scripted_child_send(const struct reply *reply);
