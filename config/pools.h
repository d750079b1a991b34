// Each pool's settings, put together from its own options and the defaults.
#pragma once

#include "config/draft.h"

struct pool_draft {
    struct pool_settings settings;
    bool tls_chosen;    // by a scheme or an option, so the algorithm's custom does not decide
    bool tls_by_scheme; // the URL demands it
    bool keyed;
    const char *absent_credential; // named, in a process that systemd gave none
};

// These have the whole struct pool_draft as their field.
option_reader read_pool_url, read_pool_port, read_pool_user, read_pool_key, read_pool_tls,
    read_password_credential;

option_reader read_password_file, read_fingerprint, read_proxy;

// The algorithm is known by now, and one of the sources has a pool.
bool pools_settle(struct draft *draft, struct error *error);
