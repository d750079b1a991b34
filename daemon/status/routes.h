// What the status endpoint answers to each request, apart from how requests arrive.
#pragma once

#include <stdio.h>

#include "daemon/status/snapshot.h"

struct request {
    const char *method, *path;
    const char *host;          // the Host header; NULL without one
    const char *allowed_hosts; // --api-host: names with commas or spaces between
};

struct answer {
    unsigned code; // HTTP's
    const char *content_type;
};

// Writes the answer's body. `snapshot` is NULL before the first one, and `age` is its age in seconds.
struct answer routes_answer(const struct request *request, const struct snapshot *snapshot, double age,
                            FILE *body);
