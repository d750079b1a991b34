// ZIP 301, the stratum of Zcash and its forks, with what real pools have added to it.
#include "gpu/base/bytes.h"
#include "gpu/pow/equihash.h"
#include "stratum/dialects/rpc.h"

enum { NONCE1_DIGITS_MAX = 62, TIME_AT = 100, BITS_AT = 104, CLEAN_PARAM = 7 };

// The scale of s-nomp and Miningcore. The protocol has none, so this serves only the log.
static const double difficulty_one_work = 8192;

struct zcash {
    struct rpc rpc;
    struct prefix nonce1;
    bool has_target;
    struct hash256 target;
    char personal[PERSONAL_SIZE + 1]; // the last that the pool named
};

static bool read_nonce1(struct zcash *zcash, const char *text, struct error *error)
{
    return read_prefix(&zcash->nonce1, text, NONCE1_DIGITS_MAX, error) &&
           (zcash->nonce1.digits % 2 == 0 ||
            fail(error, "the pool's nonce prefix has an odd number of digits"));
}

static bool subscribed(struct dialect_state *state, const json_t *result, struct error *error)
{
    return read_nonce1((struct zcash *)state, text_in(result, 1), error);
}

static void take_extranonce(struct dialect_state *state, const json_t *params)
{
    struct error error;
    if (!read_nonce1((struct zcash *)state, text_in(params, 0), &error))
        EMIT(state, EVENT_BROKEN, .text = error.text);
}

static void publish_held(struct zcash *zcash, bool clean)
{
    if (!zcash->rpc.state.held || !zcash->has_target)
        return;
    struct job *job = dialect_take_held_job(&zcash->rpc.state);
    job->target = zcash->target;
    job->difficulty = target_work(&job->target) / difficulty_one_work;
    dialect_publish_job(&zcash->rpc.state, job, clean);
}

static void take_target(struct dialect_state *state, const json_t *params)
{
    struct zcash *zcash = (struct zcash *)state;
    struct hash256 target;
    struct error error;
    if (!read_hex_target(&target, text_in(params, 0), &error)) {
        dialect_report(state, EVENT_WARNING, "skipped mining.set_target: %s", error.text);
        return;
    }
    zcash->target = target;
    zcash->has_target = true;
    publish_held(zcash, true);
}

static bool read_header(struct job *job, const json_t *params, struct error *error)
{
    static const struct {
        const char *name;
        size_t size;
    } fields[] = {{"version", 4}, {"previous block", 32}, {"merkle root", 32}, {"reserved field", 32},
                  {"time", 4},    {"bits field", 4}};
    uint8_t *at = job->puzzle.header;
    for (size_t i = 0; i < COUNT_OF(fields); at += fields[i++].size)
        if (!read_hex(fields[i].name, text_in(params, 1 + i), at, fields[i].size, error))
            return false;
    return true;
}

static bool names_parameters(const char *text)
{
    int end = 0;
    sscanf(text, "%*[0-9]_%*[0-9]%n", &end);
    return end > 0 && !text[end];
}

// After `clean`, pools may name the parameters, as in "144_5", and the personalisation, among other things.
static bool read_tail(struct zcash *zcash, const json_t *params, struct error *error)
{
    struct dialect_state *state = &zcash->rpc.state;
    const struct stratum_settings *settings = state->settings;
    char ours[32];
    snprintf(ours, sizeof ours, "%u_%u", settings->algo->equihash.n, settings->algo->equihash.k);
    const char *named = NULL;
    for (size_t i = CLEAN_PARAM + 1; i < json_array_size(params); i++) {
        const char *text = text_in(params, i), *before = text_in(params, i - 1);
        if (text && names_parameters(text)) {
            if (strcmp(text, ours) != 0)
                return fail(error, "it is for Equihash %.20s, and adit is mining %s: check --algo", text,
                            ours);
        } else if (text && strlen(text) == PERSONAL_SIZE) {
            named = text;
        } else if (text && *text && before && strcmp(before, ours) == 0 && !*settings->personal) {
            return fail(error, "its personalisation \"%.40s\" is not %d bytes", text, PERSONAL_SIZE);
        }
    }
    if (named && strcmp(named, zcash->personal) != 0) {
        memcpy(zcash->personal, named, sizeof zcash->personal);
        if (!*settings->personal)
            dialect_report(state, EVENT_MESSAGE, "the personalisation is %s", named);
        else if (strcmp(named, settings->personal) != 0)
            dialect_report(state, EVENT_WARNING, "the pool names the personalisation %s, but --pers fixes %s",
                           named, settings->personal);
    }
    return true;
}

static void take_job(struct dialect_state *state, const json_t *params)
{
    struct zcash *zcash = (struct zcash *)state;
    struct job *job = job_create(state->settings->algo);
    struct error error;
    if (!read_job_id(job, text_in(params, 0), &error) || !read_header(job, params, &error) ||
        !read_tail(zcash, params, &error)) {
        dialect_skip_job(state, job, &error);
        return;
    }
    const char *personal = *state->settings->personal ? state->settings->personal : zcash->personal;
    if (*personal)
        memcpy(job->puzzle.personal, personal, sizeof job->puzzle.personal);
    if (!*job->puzzle.personal) {
        dialect_report(state, EVENT_LACKS_PERSONAL,
                       "the pool names no personalisation, and %s has no customary one",
                       job->puzzle.algo->title);
        job_release(job);
        return;
    }
    job->block_target = target_from_bits(load_le32(job->puzzle.header + BITS_AT));
    set_prefix(job, &zcash->nonce1);
    dialect_hold_job(state, job);
    publish_held(zcash, json_is_true(json_array_get(params, CLEAN_PARAM)));
}

static void zcash_open(struct dialect_state *state)
{
    // mining.set_difficulty has no agreed scale here, and a target always follows it.
    static const struct rpc_method methods[] = {{"mining.notify", take_job},
                                                {"mining.set_target", take_target},
                                                {"mining.set_extranonce", take_extranonce},
                                                {0}};
    static const struct rpc_rules rules = {.subscribed = subscribed, .methods = methods};
    rpc_subscribe(state, &rules,
                  json_pack("[snsi]", dialect_agent(), state->address.host, state->address.port));
}

static void zcash_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    const struct puzzle *puzzle = &share->proof.puzzle;
    uint8_t prefixed[EQUIHASH_PREFIXED_MAX];
    char time[HEX_SIZE(4)], nonce[HEX_SIZE(NONCE_MAX)], solution[HEX_SIZE(sizeof prefixed)];
    hex_encode(time, puzzle->header + TIME_AT, 4);
    hex_encode(nonce, puzzle->nonce, puzzle->algo->nonce_size);
    hex_encode(solution, prefixed, equihash_prefixed_solution(&share->proof, prefixed));
    rpc_request(state, request, "mining.submit",
                json_pack("[ossss]", dialect_login(state), share->job->id, time,
                          nonce + share->job->prefix_digits, solution));
    dialect_report_block(state, share);
}

const struct dialect zcash_dialect = {
    .name = "ZIP 301",
    .protocol = PROTOCOL_ZCASH,
    .state_size = sizeof(struct zcash),
    .open = zcash_open,
    .receive = rpc_receive,
    .submit = zcash_submit,
};
