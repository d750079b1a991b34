// Readers for the values of a pool's options.
#pragma once

#include "config/option.h"

// A pool's settings while its options are being applied.
struct pool_draft {
    struct pool_settings settings;
    bool tls_chosen;               // by a scheme or an option, so the algorithm's default does not decide
    bool tls_by_scheme;            // the URL demands TLS
    bool dialect_by_scheme;        // the URL names one of Ethash's dialects
    const char *absent_credential; // its name, if systemd gave this process no credentials
};

// These have the whole struct pool_draft as their field.
option_reader read_pool_url, read_pool_port, read_pool_user, read_pool_key, read_pool_worker, read_pool_tls,
    read_pool_password, read_password_file, read_password_credential;

option_reader read_fingerprint, read_proxy, read_ethereum_dialect;
