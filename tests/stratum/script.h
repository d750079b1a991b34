// A dialect with no socket: lines go in, and its events come out as text. JSON is written with ' for ".
#pragma once

#include "stratum/dialects/dialect.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

#define HEX32(byte) HEX16(byte) HEX16(byte)
#define HEX16(byte) byte byte byte byte byte byte byte byte byte byte byte byte byte byte byte byte

// There is one, since each test has a process of its own. A test may change the settings before it opens.
extern struct script {
    struct stratum_settings settings;
    struct dialect_state *state;
    struct job *job; // the newest
    json_t *sent;    // the newest message
    char events[16384];
} script;

void script_prepare(const char *algo);

// These return the events since the last call, each as a line.
const char *script_open(const struct dialect *dialect);
const char *pool_says(const char *format, ...) PRINTF_LIKE(1);
const char *miner_submits(const struct share *share);
const char *script_events(void);

// Prepares, opens and logs in to a dialect that has mining.subscribe, whose result this is.
void script_log_in(const char *algo, const struct dialect *dialect, const char *subscription);

// A share of the newest job, with a solution of the bytes 0, 1, 2 and so on and a hash that is no block.
struct share share_at(struct nonce_position start);

#define ck_assert_has(text, part)                                                                            \
    do {                                                                                                     \
        const char *whole_ = (text);                                                                         \
        ck_assert_msg(strstr(whole_, part), "no \"%s\" in \"%.1500s\"", part, whole_);                       \
    } while (0)
