// A failover on a real loop, and Beam pools on loopback that do what the test tells them.
#pragma once

#include "stratum/failover.h"
#include "stratum/transport/lines.h"
#include "stratum/transport/socket.h"
#include "tests/stratum/script.h"

struct fake_pool {
    uv_tcp_t listener;
    struct address address;
    uv_tcp_t *miner; // the newest connection, while it lasts
    struct lines lines;
    bool withholds_jobs;
    const char *description; // of its answers to shares
    int code;                // the answer to shares; 0 for none
    unsigned connections, jobs, shares;
};

extern struct fixture {
    uv_loop_t loop;
    uv_timer_t pulse;
    struct stratum_settings settings;
    struct fake_pool pools[3];
    struct failover *failover;
    struct job *job;
    unsigned idlings; // times that the failover gave no job
    unsigned outcomes[OUTCOME_DROPPED + 1];
    char notices[16384];
    char reason[256]; // of the last verdict
} fixture;

// The time-outs are long, so that only one that a test shortens can run out.
void fixture_prepare(size_t pools);
void fixture_start(void);
// Fails unless everything has closed.
void fixture_finish(void);

// Both move the monotonic clock on, libuv's too. The first turns the loop all the while.
void fixture_run_for(double seconds);
void fixture_stand_still(double seconds);

// A pool's job has the id "POOL.SERIAL".
void fake_send_job(struct fake_pool *pool);
void fake_send(struct fake_pool *pool, const char *format, ...) PRINTF_LIKE(2);
void fake_hang_up(struct fake_pool *pool);

void submit_for(struct job *job, unsigned count);
bool is_mining(const char *job_id);

#define RUN_UNTIL(condition)                                                                                 \
    for (double deadline_ = clock_now() + 60; !(condition); uv_run(&fixture.loop, UV_RUN_ONCE))              \
    ck_assert_msg(clock_now() < deadline_, "never came true: %s\n%.1500s", #condition, fixture.notices)
