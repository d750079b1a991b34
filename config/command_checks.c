#include "config/command_checks.h"

#include <arpa/inet.h>
#include <string.h>

#include "config/coins.h"
#include "config/pools.h"
#include "config/url.h"
#include "config/values.h"
#include "gpu/pow/shallenge.h"

static bool check_api(struct draft *draft, struct error *error)
{
    const char *host = draft->config->api.host;
    struct in_addr v4;
    struct in6_addr v6;
    bool loopback;
    if (!*host)
        return true;
    const struct entry *entry = draft_winner(draft, "api");
    const char *place = entry ? entry->place : "--default-api";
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

// lolMiner's -p is a pool, and here it would send that address to another pool as a password. Without any
// other pool, everything with a port is suspect; beside one, only what plainly names a host.
static bool check_password_is_no_pool(const struct draft *draft, bool has_pool, struct error *error)
{
    FOR_EACH_ENTRY (entry, draft) {
        struct url url;
        if (strcmp(entry->place, "-p") != 0 || !url_read(entry->value, &url, error))
            continue;
        const char *host = url.address.host;
        bool names_host = !*url.user && (strpbrk(host, ".:") || is_one_of(host, "localhost"));
        if (*url.scheme || (url.address.port && (names_host || !has_pool)))
            return fail(error,
                        "%s; here it is the password, and -o the pool. For such a password, write --pass",
                        has_pool ? "-p looks like a pool" : "no pool was given, and -p looks like one");
    }
    return true;
}

static bool report_no_pool(const struct config *config, struct error *error)
{
    if (config->file_count)
        return fail(error, "%s names no pool; it needs a [pool] section with a url and a user",
                    config->files[config->file_count - 1]);
    return fail(error,
                "no pool was given; mine with `adit -a ALGO -o URL -u WALLET`, try `adit demo`, or see "
                "`adit --help`");
}

static bool need_algo(const struct config *config, struct error *error)
{
    return config->stratum.algo ||
           fail(error, "no algorithm was given; name it with %s, which `adit --help` lists",
                config->file_count ? "`algo =` or `coin =`" : "-a or --coin");
}

static bool settle_mining(struct draft *draft, struct error *error)
{
    const struct config *config = draft->config;
    bool has_pool = draft_source_of_pools(draft, SOURCES) >= 0;
    if (!check_password_is_no_pool(draft, has_pool, error))
        return false;
    if (!has_pool)
        return report_no_pool(config, error);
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
        if (seconds->source < nonces->source)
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

bool command_checks_run(struct draft *draft, struct error *error)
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
        if (config->rig_count && draft_find(draft, FROM_COMMAND_LINE, "api"))
            return fail(error, "--api: cannot go with a list of rigs; put its address in the list");
        return *config->api.host || read_api(NULL, "on", &config->api, error);
    case COMMAND_TUNE:
        if (config->pid && config->tune_action == TUNE_RESET)
            return fail(error, "--pid: is for `adit tune apply`, since a reset reloads no miner");
        return config->tune_action || fail(error, "`adit tune` needs apply or reset");
    default:
        return true;
    }
}
