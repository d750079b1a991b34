#include "config/config.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "config/algorithm.h"
#include "config/coins.h"
#include "config/draft.h"
#include "config/pools.h"
#include "config/url.h"
#include "config/values.h"
#include "gpu/pow/shallenge.h"

enum { COOLING_DEGREES = 10 };

size_t config_public_length(const char *user)
{
    const char *semicolon = strchr(user, ';');
    return semicolon ? (size_t)(semicolon + 1 - user) : strlen(user);
}

char *config_shown_user(const struct config *config, size_t pool, char text[SHOWN_USER_SIZE])
{
    const char *user = config->stratum.pools[pool].user;
    size_t length = config->user_is_key[pool] ? 0 : config_public_length(user);
    snprintf(text, SHOWN_USER_SIZE, "%.*s%s", (int)length, user, user[length] ? "***" : "");
    return text;
}

static bool apply_defaults(struct config *config, struct error *error)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option->fallback &&
            !option->read(option, option->fallback, (char *)config + option->offset, error))
            return false;
    // systemd puts colons between a unit's folders.
    const char *state = getenv("STATE_DIRECTORY");
    if (state)
        snprintf(config->state_dir, sizeof config->state_dir, "%.*s", (int)strcspn(state, ":"), state);
    return true;
}

static bool apply_rig_options(struct draft *draft, enum source source, struct error *error)
{
    for (const struct entry *entry = draft->entries; entry < draft->entries + draft->count; entry++)
        if (entry->source == source && !(entry->option->traits & PER_POOL) &&
            option_serves(entry->option, draft->config->command) && !draft_apply(entry, draft->config, error))
            return false;
    return true;
}

static bool read_named_file(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    const struct entry *entry = draft_find(draft, FROM_COMMAND_LINE, "config");
    if (!entry)
        return true;
    if (!draft_apply(entry, config, error))
        return false;
    if (draft_read_file(draft, config->file, error))
        return true;
    if (coin_find(config->file))
        return fail(error, "%s; -c names a config file, so did you mean --coin %s?", error->text,
                    config->file);
    return false;
}

static bool settle_temperatures(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    const struct entry *start = draft_winner(draft, "temp-start");
    if (start && config->temp_start >= config->temp_stop)
        return fail(error, "%s: needs a temp-stop that is higher", start->place);
    if (!start && config->temp_stop)
        config->temp_start = config->temp_stop - COOLING_DEGREES;
    return true;
}

static bool check_api(struct draft *draft, struct error *error)
{
    const char *host = draft->config->api.host;
    struct in_addr v4;
    struct in6_addr v6;
    bool loopback;
    if (!*host)
        return true;
    const char *place = draft_winner(draft, "api")->place;
    if (inet_pton(AF_INET, host, &v4) == 1)
        loopback = ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    else if (inet_pton(AF_INET6, host, &v6) == 1)
        loopback = IN6_IS_ADDR_LOOPBACK(&v6);
    else
        return fail(error,
                    "%s: '%s' is not an IP address; 127.0.0.1 is this machine alone, and 0.0.0.0 all its "
                    "networks",
                    place, host);
    if (!loopback)
        draft_warn(draft, "%s: whoever can reach %s can read this rig's status", place, host);
    return true;
}

static bool report_no_pool(const struct draft *draft, struct error *error)
{
    const struct entry *pass = draft_find(draft, FROM_COMMAND_LINE, "pass");
    struct url url;
    if (pass && url_read(pass->value, &url, error) && url.address.port)
        return fail(error,
                    "no pool was given, and %s looks like one; here it is the password, and -o the pool",
                    pass->place);
    if (*draft->config->file)
        return fail(error, "%s names no pool; it needs a [pool] section with a url and a user",
                    draft->config->file);
    return fail(error,
                "no pool was given; mine with `adit -a ALGO -o URL -u WALLET`, try `adit demo`, or see "
                "`adit --help`");
}

static bool need_algo(const struct config *config, struct error *error)
{
    return config->stratum.algo ||
           fail(error, "no algorithm was given; name it with %s, which `adit --help` lists",
                *config->file ? "`algo =` or `coin =`" : "-a or --coin");
}

static bool settle_mining(struct draft *draft, struct error *error)
{
    const struct config *config = draft->config;
    if (!draft->pools[FROM_FILE] && !draft->pools[FROM_COMMAND_LINE])
        return report_no_pool(draft, error);
    if (!need_algo(config, error))
        return false;
    if (config->stratum.algo->protocol == PROTOCOL_NONE)
        return fail(error, "%s has no pools; run `adit %s`", config->stratum.algo->title,
                    config->stratum.algo->name);
    return pools_settle(draft, error) && check_api(draft, error);
}

static bool settle_bench(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    const struct entry *seconds = draft_winner(draft, "seconds"), *nonces = draft_winner(draft, "nonces");
    if (seconds && nonces) {
        if (seconds->source == nonces->source)
            return fail(error, "%s: cannot go with %s; give one of them", nonces->place, seconds->place);
        if (seconds->source == FROM_FILE)
            config->seconds = 0;
        else
            config->nonces = 0;
    }
    if (!need_algo(config, error))
        return false;
    const struct entry *epoch = draft_find(draft, FROM_COMMAND_LINE, "epoch");
    const struct entry *height = draft_find(draft, FROM_COMMAND_LINE, "height");
    const struct algo *algo = config->stratum.algo;
    if (epoch && height)
        return fail(error, "%s: cannot go with %s; give one of them", epoch->place, height->place);
    if (epoch && !algo->dataset)
        return fail(error, "%s: %s has no epochs", epoch->place, algo->title);
    if (height && !algo_needs_job(algo))
        return fail(error, "%s: the speed of %s does not depend on the height", height->place, algo->title);
    struct puzzle puzzle = puzzle_blank(algo);
    return !height || puzzle_set_height(&puzzle, config->height, error) ||
           fail(error, "%s: %s", height->place, error->text);
}

static bool need_puzzle(const struct draft *draft, struct error *error)
{
    const struct stratum_settings *settings = &draft->config->stratum;
    if (!need_algo(draft->config, error))
        return false;
    if (!draft_winner(draft, "header") || !draft_winner(draft, "nonce"))
        return fail(error, "`adit %s` needs --header and --nonce", command_name(draft->config->command));
    if (settings->algo->protocol == PROTOCOL_ZCASH && !settings->algo->personal && !*settings->personal)
        return fail(error, "%s needs a personalisation; %s", settings->algo->title,
                    coin_advice(settings->algo, (char[COIN_ADVICE_SIZE]){0}));
    return true;
}

static bool need_one_device(const struct draft *draft, struct error *error)
{
    return draft->config->device_count <= 1 ||
           fail(error, "%s: `adit %s` takes one device", draft_winner(draft, "devices")->place,
                command_name(draft->config->command));
}

static bool settle_command(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    switch (config->command) {
    case COMMAND_MINE:
    case COMMAND_CHECK_CONFIG:
        return settle_mining(draft, error);
    case COMMAND_BENCH:
        return settle_bench(draft, error);
    case COMMAND_SOLVE:
    case COMMAND_VERIFY:
        return need_puzzle(draft, error) && need_one_device(draft, error);
    case COMMAND_DAGSIM:
        if (config->dagsim.to_mib && config->dagsim.from_mib > config->dagsim.to_mib)
            return fail(error, "%s: is larger than --to", draft_winner(draft, "from")->place);
        return need_one_device(draft, error);
    case COMMAND_SHALLENGE:
        return *config->name || fail(error, "`adit shallenge` needs a name: " SHALLENGE_RULE);
    case COMMAND_STATUS:
        return *config->api.host || read_api(NULL, "on", &config->api, error);
    default:
        return true;
    }
}

static bool settle(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    if (!apply_defaults(config, error) || !read_named_file(draft, error) ||
        !apply_rig_options(draft, FROM_FILE, error) || !apply_rig_options(draft, FROM_COMMAND_LINE, error))
        return false;
    config->has_epoch = draft_winner(draft, "epoch");
    config->has_height = draft_winner(draft, "height");
    config->has_solution = draft_winner(draft, "solution");
    return algorithm_settle(draft, error) && settle_temperatures(draft, error) &&
           settle_command(draft, error);
}

bool config_read(struct config *config, int argc, char *const argv[], struct error *error)
{
    memset(config, 0, sizeof *config);
    struct draft *draft = must(calloc(1, sizeof *draft));
    draft->config = config;
    bool good = draft_read_command_line(draft, argc, argv, error) &&
                (config->help || config->version || settle(draft, error));
    draft_free(draft);
    return good;
}
