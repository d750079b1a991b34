#include "stratum/dialects/dialect.h"

#include <stdarg.h>
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "version.h"

// EthereumStratum/1.0.0 goes before eth-proxy, because its first answer proves what the pool speaks.
static const struct dialect *const dialects[] = {
    &beam_dialect, &zcash_dialect, &bitcoin_dialect, &nicehash_dialect, &ethproxy_dialect,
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

struct talk *talk_create(const struct talk *setup)
{
    struct talk *talk = must(calloc(1, setup->dialect->state_size));
    *talk = *setup;
    return talk;
}

void talk_receive(struct talk *talk, const char *line, size_t size)
{
    json_error_t error;
    json_t *message = json_loadb(line, size, 0, &error);
    if (json_is_object(message))
        talk->dialect->receive(talk, message);
    else
        talk_say(talk, EVENT_WARNING, "skipped a line that is no JSON object%s%s", message ? "" : ": ",
                 message ? "" : error.text);
    json_decref(message);
}

void talk_destroy(struct talk *talk)
{
    job_release(talk->held);
    free(talk);
}

void talk_say(struct talk *talk, enum event_kind kind, const char *format, ...)
{
    struct error sentence;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
    va_end(arguments);
    EMIT(talk, kind, .text = sentence.text);
}

void talk_send(struct talk *talk, json_t *message)
{
    EMIT(talk, EVENT_SEND, .message = must(message));
    json_decref(message);
}

void talk_publish(struct talk *talk, struct job *job, bool clean)
{
    EMIT(talk, EVENT_JOB, .job = job, .clean = clean);
    job_release(job);
}

void talk_skip(struct talk *talk, struct job *job, const struct error *reason)
{
    talk_say(talk, EVENT_WARNING, "skipped a job: %s", reason->text);
    job_release(job);
}

void talk_hold(struct talk *talk, struct job *job)
{
    job_release(talk->held);
    talk->held = job;
}

json_t *talk_login(const struct talk *talk)
{
    return json_sprintf("%s%s%s", talk->pool->user, *talk->pool->worker ? "." : "", talk->pool->worker);
}

const char *talk_password(const struct talk *talk)
{
    return *talk->pool->password ? talk->pool->password : "x";
}

const char *talk_agent(void)
{
    return "adit/" ADIT_VERSION;
}

const char *text_in(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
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
    return hex_decode_exactly(text, bytes, size) ||
           fail(error, "its %s is not %zu hex digits", name, 2 * size);
}

bool read_hex_target(struct hash256 *target, const char *text, struct error *error)
{
    return (hex_decode_number(text, target->bytes) && !target_is_met(target, &(struct hash256){0})) ||
           fail(error, "its target is not a number above 0 of up to 64 hex digits");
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
