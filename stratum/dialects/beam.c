// Beam's stratum. It only resembles JSON-RPC: members stand at the top level, and a reply has the method
// "result" and the id of the job.
#include "gpu/base/bytes.h"
#include "stratum/dialects/rpc.h"

enum { PREFIX_DIGITS_MAX = 12, CODE_LOGGED_IN = 0, CODE_ACCEPTED = 1 };

struct beam {
    struct dialect_state state;
    bool logged_in;
    struct prefix prefix;
    bool prefix_from_job; // which outranks the login's, even where the job came first
    struct beam_forks forks;
    bool has_height; // the newest job has; it may be 0
};

static const char *text_of(const json_t *message, const char *key)
{
    return json_string_value(json_object_get(message, key));
}

// Leaves `number` as it is where the message has none.
static bool read_number(const json_t *message, const char *key, uint64_t *number)
{
    const json_t *member = json_object_get(message, key);
    double value = json_number_value(member);
    if (!json_is_number(member) || value < 0 || value >= 0x1p63)
        return false;
    *number = (uint64_t)value;
    return true;
}

static void beam_open(struct dialect_state *state)
{
    const char *password = state->pool->password; // a node has no use for it; Miningcore reads settings there
    dialect_send(state, json_pack("{ss ss ss so ss ss*}", "jsonrpc", "2.0", "id", "login", "method", "login",
                                  "api_key", dialect_login(state), "agent", dialect_agent(), "pass",
                                  *password ? password : NULL));
}

static void publish_held(struct beam *beam)
{
    if (!beam->state.held || !beam->logged_in)
        return;
    struct job *job = dialect_take_held_job(&beam->state);
    if (beam->state.settings->follows_height && beam->has_height)
        job->puzzle.algo = algo_of_beam(job->height, beam->forks);
    set_prefix(job, &beam->prefix);
    dialect_publish_job(&beam->state, job, false);
}

static bool read_any_prefix(struct prefix *prefix, const json_t *message, struct error *error)
{
    const json_t *member = json_object_get(message, "nonceprefix");
    return !member || json_is_null(member) ||
           read_prefix(prefix, json_string_value(member), PREFIX_DIGITS_MAX, error);
}

static bool read_target(struct job *job, const json_t *message, struct error *error)
{
    uint64_t packed;
    if (!read_number(message, "difficulty", &packed) || packed > UINT32_MAX ||
        !target_from_beam((uint32_t)packed, &job->target))
        return fail(error, "its difficulty is not a packed number that a share can meet");
    job->difficulty = target_work(&job->target);
    return true;
}

static void take_job(struct beam *beam, const json_t *message)
{
    struct job *job = job_create(beam->state.settings->algo);
    struct error error;
    if (!read_job_id(job, text_of(message, "id"), &error) ||
        !read_hex("input", text_of(message, "input"), job->puzzle.header, job->puzzle.header_size, &error) ||
        !read_target(job, message, &error) || !read_any_prefix(&beam->prefix, message, &error)) {
        dialect_skip_job(&beam->state, job, &error);
        return;
    }
    beam->prefix_from_job |= text_of(message, "nonceprefix") != NULL;
    beam->has_height = read_number(message, "height", &job->height);
    dialect_hold_job(&beam->state, job);
    publish_held(beam);
}

static void take_login(struct beam *beam, const json_t *message, json_int_t code, const char *description)
{
    struct error error;
    if (code != CODE_LOGGED_IN) {
        dialect_report(&beam->state, EVENT_REFUSED, "%s (code %lld)", description, code);
    } else if (!beam->prefix_from_job && !read_any_prefix(&beam->prefix, message, &error)) {
        EMIT(&beam->state, EVENT_BROKEN, .text = error.text);
    } else {
        // A server that names only the first fork is older than the second. One that names none is past both.
        if (read_number(message, "forkheight", &beam->forks.second))
            beam->forks.third = UINT64_MAX;
        read_number(message, "forkheight2", &beam->forks.third);
        beam->logged_in = true;
        EMIT(&beam->state, EVENT_LOGGED_IN);
        publish_held(beam);
    }
}

static enum refusal refusal_of_code(json_int_t code)
{
    switch (code) {
    case 2: // a node
        return REFUSAL_WRONG_HASH;
    case 3:      // a node
    case -32008: // MintPond; Miningcore too, unless the text says "Invalid Share"
    case -36:    // btcpool
    case -37:
        return REFUSAL_STALE;
    default:
        return REFUSAL_OTHER;
    }
}

static void take_result(struct beam *beam, const json_t *message)
{
    const char *id = text_of(message, "id"), *description = text_of(message, "description");
    const json_t *member = json_object_get(message, "code");
    json_int_t code = json_integer_value(member);
    if (!json_is_integer(member))
        dialect_report(&beam->state, EVENT_WARNING, "skipped a result without a code");
    else if (!beam->logged_in)
        take_login(beam, message, code, description ? description : "no reason given");
    else if (id && code == CODE_ACCEPTED)
        EMIT(&beam->state, EVENT_ANSWER, .job_id = id);
    else if (id)
        EMIT(&beam->state, EVENT_ANSWER, .job_id = id, .text = description,
             .refusal = refusal_read(description, refusal_of_code(code)));
}

// After the login, such an error only repeats a result. Before it, it is all that the server will say.
static void take_rpc_error(struct beam *beam, const json_t *message)
{
    struct reply reply = reply_read(message);
    if (!beam->logged_in && *reply.reason)
        EMIT(&beam->state, EVENT_REFUSED, .text = reply.reason);
}

static void take_cancel(struct dialect_state *state, const char *id)
{
    if (state->held && strcmp(state->held->id, id) == 0)
        dialect_hold_job(state, NULL);
    EMIT(state, EVENT_CANCEL, .job_id = id);
}

static void beam_receive(struct dialect_state *state, const json_t *message)
{
    const char *method = text_of(message, "method"), *id = text_of(message, "id");
    if (!method)
        take_rpc_error((struct beam *)state, message);
    else if (strcmp(method, "job") == 0)
        take_job((struct beam *)state, message);
    else if (strcmp(method, "result") == 0)
        take_result((struct beam *)state, message);
    else if (strcmp(method, "cancel") == 0 && id)
        take_cancel(state, id);
}

static void beam_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    (void)request;
    const struct proof *proof = &share->proof;
    char nonce[HEX_SIZE(NONCE_MAX)], output[HEX_SIZE(SOLUTION_MAX)];
    hex_encode(nonce, proof->puzzle.nonce, proof->puzzle.algo->nonce_size);
    hex_encode(output, proof->solution, proof->puzzle.algo->solution_size);
    dialect_send(state, json_pack("{ss ss ss ss ss}", "jsonrpc", "2.0", "id", share->job->id, "method",
                                  "solution", "nonce", nonce, "output", output));
}

const struct dialect beam_dialect = {
    .name = "Beam's stratum",
    .protocol = PROTOCOL_BEAM,
    .state_size = sizeof(struct beam),
    .open = beam_open,
    .receive = beam_receive,
    .submit = beam_submit,
};
