#include "tests/stratum/script.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct script script;

static void swap_character(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

static void on_event(void *context, const struct event *event)
{
    (void)context;
    static const char *const kinds[] = {
        [EVENT_SEND] = "send",
        [EVENT_RECOGNISED] = "recognised",
        [EVENT_LOGGED_IN] = "logged in",
        [EVENT_ASKED_EXTRANONCE] = "asked",
        [EVENT_GRANTED_EXTRANONCE] = "granted",
        [EVENT_JOB] = "job",
        [EVENT_CANCEL] = "cancel",
        [EVENT_ANSWER] = "answer",
        [EVENT_MESSAGE] = "message",
        [EVENT_BLOCK] = "block",
        [EVENT_WARNING] = "warning",
        [EVENT_REDIRECT] = "redirect",
        [EVENT_REFUSED] = "refused",
        [EVENT_BROKEN] = "broken",
        [EVENT_LACKS_PERSONAL] = "lacks",
    };
    static const char *const outcomes[] = {"accepted", "rejected", "stale"};
    FILE *out = must(fmemopen(script.events, sizeof script.events, "a"));
    fputs(kinds[event->kind], out);
    if (event->message) {
        json_decref(script.sent);
        script.sent = json_deep_copy(event->message);
        fputc(' ', out);
        json_dumpf(event->message, out, JSON_COMPACT);
    }
    if (event->job) {
        job_release(script.job);
        script.job = job_retain(event->job);
        fprintf(out, " %s%s", event->job->id, event->clean ? " clean" : "");
    }
    if (event->job_id)
        fprintf(out, " %s", event->job_id);
    if (event->request)
        fprintf(out, " %zu", (size_t)event->request);
    if (event->kind == EVENT_ANSWER)
        fprintf(out, " %s", outcomes[refusal_outcome(event->refusal)]);
    if (event->kind == EVENT_REDIRECT)
        fprintf(out, " %s:%u after %g", event->address.host, event->address.port, event->wait);
    if (event->text && *event->text)
        fprintf(out, ": %s", event->text);
    fputc('\n', out);
    fclose(out);
}

const char *script_events(void)
{
    static char taken[sizeof script.events];
    memcpy(taken, script.events, sizeof taken);
    script.events[0] = '\0';
    swap_character(taken, '"', '\'');
    return taken;
}

void script_prepare(const char *algo)
{
    script.settings = (struct stratum_settings){.algo = algo_find(algo), .pool_count = 1};
    script.settings.pools[0] =
        (struct pool_settings){.address = {"pool.example", 3333}, .user = "wallet.rig"};
}

const char *script_open(const struct dialect *dialect)
{
    if (script.state)
        dialect_state_destroy(script.state);
    script.state = dialect_state_create(&(struct dialect_state){.dialect = dialect,
                                                                .settings = &script.settings,
                                                                .pool = &script.settings.pools[0],
                                                                .address = script.settings.pools[0].address,
                                                                .asks_extranonce = true,
                                                                .emit = on_event});
    dialect->open(script.state);
    return script_events();
}

const char *pool_says(const char *format, ...)
{
    char *line;
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_ge(vasprintf(&line, format, arguments), 0);
    va_end(arguments);
    swap_character(line, '\'', '"');
    dialect_receive(script.state, line, strlen(line));
    free(line);
    return script_events();
}

const char *miner_submits(const struct share *share)
{
    script.state->dialect->submit(script.state, share, FIRST_SHARE_REQUEST);
    return script_events();
}

void script_log_in(const char *algo, const struct dialect *dialect, const char *subscription)
{
    script_prepare(algo);
    script_open(dialect);
    ck_assert_has(pool_says("{'id':1,'result':%s,'error':null}", subscription), "mining.authorize");
    ck_assert_has(pool_says("{'id':2,'result':true,'error':null}"), "logged in");
}

struct share share_at(struct nonce_position start)
{
    struct share share = {.job = script.job, .start = start, .hash = target_from_work(1)};
    job_puzzle_at(script.job, start, &share.proof.puzzle);
    for (size_t i = 0; i < sizeof share.proof.solution; i++)
        share.proof.solution[i] = (uint8_t)i;
    return share;
}
