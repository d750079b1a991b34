// What the operator chose about pools, as plain values. config/ fills these in, and stratum/ only reads them.
#pragma once

#include <stdio.h>
#include <string.h>

#include "gpu/pow/algo.h"

enum { POOLS_MAX = 16, HOST_SIZE = 256, LOGIN_SIZE = 1024, PATH_SIZE = 4096, FINGERPRINT_SIZE = 32 };

struct address {
    char host[HOST_SIZE]; // a name or an IP literal, without brackets; empty for none
    uint16_t port;
};

enum { ADDRESS_TEXT_SIZE = HOST_SIZE + 8 };

// Writes host:port, with brackets around an IPv6 literal, and returns `text`.
static inline char *address_format(char text[ADDRESS_TEXT_SIZE], const struct address *address)
{
    snprintf(text, ADDRESS_TEXT_SIZE, strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host,
             address->port);
    return text;
}

enum ethereum_dialect { ETHEREUM_DETECT, ETHEREUM_PROXY, ETHEREUM_NICEHASH };

struct tls_settings {
    bool enabled;
    bool insecure;
    bool pinned;
    uint8_t fingerprint[FINGERPRINT_SIZE]; // SHA-256 of the certificate, where pinned
    char ca_file[PATH_SIZE];               // empty for the system's roots
};

struct proxy_settings {
    struct address address; // of a SOCKS5 proxy
    char user[256], password[256];
};

struct pool_settings {
    struct address address;
    struct tls_settings tls;
    struct proxy_settings proxy;
    enum ethereum_dialect ethereum_dialect;
    bool no_extranonce_subscribe; // a few pools hang up on mining.extranonce.subscribe
    char user[LOGIN_SIZE], password[LOGIN_SIZE], worker[LOGIN_SIZE];
    bool user_is_whole; // no dot in it sets off a worker's name
    bool user_is_key;   // it is a secret, like the password
};

struct stratum_settings {
    const struct algo *algo;
    bool follows_height; // `-a beam`: each job's height picks its BeamHash, and `algo` is the newest
    char personal[PERSONAL_SIZE + 1]; // empty where the pool's holds
    bool allow_redirect;              // client.reconnect may name another host
    double connect_timeout, job_timeout, submit_timeout, retry_primary; // seconds
    struct pool_settings pools[POOLS_MAX];                              // in order of preference
    size_t pool_count;
    bool protocol_dump;        // log every line to and from a pool
    char state_dir[PATH_SIZE]; // for what is remembered about pools; empty for nowhere
};
