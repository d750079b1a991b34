#include "stratum/dialects/dialect.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include "gpu/base/bytes.h"
#include "version.h"

// An algorithm's dialects are tried in this order. eth-proxy goes before EthereumStratum/1.0.0, because
// open-ethereum-pool bans an address after five unknown requests, and Miningcore only refuses them.
static const struct dialect *const dialects[] = {
    &beam_dialect,     &zcash_dialect,  &bitcoin_dialect, &ethproxy_dialect,
    &nicehash_dialect, &kawpow_dialect, &ergo_dialect,
};

const struct dialect *dialect_next(const struct algo *algo, const struct pool_settings *pool,
                                   const struct dialect *after)
{
    bool chosen = algo->protocol == PROTOCOL_ETHEREUM && pool->ethereum_dialect != ETHEREUM_DETECT;
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        const struct dialect *dialect = dialects[i];
        if (after)
            after = after == dialect ? NULL : after;
        else if (dialect->protocol == algo->protocol &&
                 (!chosen || dialect->ethereum_dialect == pool->ethereum_dialect))
            return dialect;
    }
    return NULL;
}

struct dialect_state *dialect_state_create(const struct dialect_state *setup)
{
    struct dialect_state *state = must(calloc(1, setup->dialect->state_size));
    *state = *setup;
    return state;
}

void dialect_receive(struct dialect_state *state, const char *line, size_t size)
{
    json_error_t error;
    json_t *message = json_loadb(line, size, 0, &error);
    if (json_is_object(message))
        state->dialect->receive(state, message);
    else
        dialect_report(state, EVENT_WARNING, "skipped a line that is no JSON object%s%s", message ? "" : ": ",
                       message ? "" : error.text);
    json_decref(message);
}

void dialect_state_destroy(struct dialect_state *state)
{
    job_release(state->held);
    json_decref(state->early);
    free(state);
}

void dialect_report(struct dialect_state *state, enum event_kind kind, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    EMIT(state, kind, .text = text);
}

void dialect_report_block(struct dialect_state *state, const struct share *share)
{
    char hash[HEX_SIZE(sizeof share->hash.bytes)];
    if (target_is_met(&share->hash, &share->job->block_target))
        dialect_report(state, EVENT_BLOCK, "a share is also a block: its proof-of-work hash is %s",
                       hex_encode(hash, share->hash.bytes, sizeof share->hash.bytes));
}

void dialect_send(struct dialect_state *state, json_t *message)
{
    EMIT(state, EVENT_SEND, .message = must(message));
    json_decref(message);
}

void dialect_publish_job(struct dialect_state *state, struct job *job, bool clean)
{
    EMIT(state, EVENT_JOB, .job = job, .clean = clean);
    job_release(job);
}

void dialect_skip_job(struct dialect_state *state, struct job *job, const struct error *reason)
{
    dialect_report(state, EVENT_WARNING, "skipped a job: %s", reason->text);
    job_release(job);
}

void dialect_hold_job(struct dialect_state *state, struct job *job)
{
    job_release(state->held);
    state->held = job;
}

struct job *dialect_take_held_job(struct dialect_state *state)
{
    struct job *job = state->held;
    state->held = NULL;
    return job;
}

json_t *dialect_login(const struct dialect_state *state)
{
    return json_sprintf("%s%s%s", state->pool->user, *state->pool->worker ? "." : "", state->pool->worker);
}

const char *dialect_password(const struct dialect_state *state)
{
    return *state->pool->password ? state->pool->password : "x";
}

const char *dialect_agent(void)
{
    return "adit/" ADIT_VERSION;
}

const char *text_in(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

const char *without_0x(const char *text)
{
    return text && strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
}

json_t *with_0x(const uint8_t *bytes, size_t size)
{
    char text[HEX_SIZE(32)];
    return json_sprintf("0x%s", hex_encode(text, bytes, size));
}

bool read_job_id(struct job *job, const char *text, struct error *error)
{
    if (!text || !*text || strlen(text) >= sizeof job->id)
        return fail(error, "its id is not a string of 1 to %zu bytes", sizeof job->id - 1);
    memcpy(job->id, text, strlen(text) + 1);
    return true;
}

bool read_hex(const char *name, const char *text, uint8_t *bytes, size_t size, struct error *error)
{
    if (!hex_decode_exactly(text, bytes, size))
        return fail(error, "its %s is not %zu hex digits", name, 2 * size);
    return true;
}

bool read_height(struct job *job, const json_t *number, struct error *error)
{
    double height = json_number_value(number);
    if (!number || json_is_null(number))
        return fail(error, "it has no height, which %s needs: check the port and --algo",
                    job->puzzle.algo->title);
    if (!json_is_number(number) || height < 0 || height >= 0x1p63 || height != floor(height))
        return fail(error, "its height is not a whole number from 0 to %ju",
                    (uintmax_t)job->puzzle.algo->height_max);
    job->height = (uint64_t)height;
    return puzzle_set_height(&job->puzzle, job->height, error);
}

bool read_hex_target(struct hash256 *target, const char *text, struct error *error)
{
    if (!hex_decode_number(text, target->bytes) || target_is_met(target, &(struct hash256){0}))
        return fail(error, "its target is not a number above 0 of up to 64 hex digits");
    return true;
}

bool read_prefix(struct prefix *prefix, const char *text, size_t digits_max, struct error *error)
{
    if (!hex_is_digits(text))
        return fail(error, "the pool's nonce prefix is not hex");
    if (strlen(text) > digits_max)
        return fail(error, "the pool's nonce prefix of %zu hex digits leaves no room; the limit is %zu",
                    strlen(text), digits_max);
    *prefix = (struct prefix){.digits = (unsigned)strlen(text)};
    hex_set_digits(prefix->bytes, 0, text);
    return true;
}

void set_prefix(struct job *job, const struct prefix *prefix)
{
    memcpy(job->puzzle.nonce, prefix->bytes, sizeof prefix->bytes);
    job->prefix_digits = prefix->digits;
}
