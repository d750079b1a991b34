#include "config/algorithm.h"

#include <string.h>

#include "config/coins.h"
#include "config/spelling.h"
#include "config/text.h"

static const char any_beamhash[] = "beam beamhash";

static const struct algo *find_algo(const char *name)
{
    return is_one_of(name, any_beamhash) ? algo_of_beam(UINT64_MAX, beam_mainnet_forks) : algo_find(name);
}

// lolMiner's AUTO144_5 and AUTO192_7 are no coins, but an Equihash whose personalisation the pool names.
static const struct coin *find_coin(const char *name)
{
    static const struct coin any_coin[] = {{.symbol = "", .title = "AUTO144_5", .algo = "equihash144_5"},
                                           {.symbol = "", .title = "AUTO192_7", .algo = "equihash192_7"}};
    for (size_t i = 0; i < COUNT_OF(any_coin); i++)
        if (is_one_of(name, any_coin[i].title))
            return &any_coin[i];
    return coin_find(name);
}

static const char *hint_or_help(struct spelling *spelling)
{
    const char *hint = spelling_hint(spelling, "");
    return *hint ? hint : "; `adit --help` lists them.";
}

// A coin and a personalisation hold only for the algorithm that they were given with.
static void choose(struct config *config, const char *name)
{
    struct stratum_settings *settings = &config->stratum;
    if (settings->algo && settings->algo != find_algo(name)) {
        memset(settings->personal, 0, sizeof settings->personal);
        memset(config->coin, 0, sizeof config->coin);
    }
    settings->algo = find_algo(name);
    settings->follows_height = is_one_of(name, any_beamhash);
}

static bool take_algo(struct config *config, const struct entry *entry, struct error *error)
{
    const char *name = entry->value;
    if (find_algo(name)) {
        choose(config, name);
        return true;
    }
    if (find_coin(name))
        return fail(error, "%s: %s is a coin; did you mean --coin %s?", entry->place, name, name);
    struct spelling spelling = {.typed = name};
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        spelling_offer(&spelling, algo->name, algo->name);
        spelling_offer(&spelling, algo->aliases, algo->name);
    }
    spelling_offer(&spelling, any_beamhash, "beam");
    return fail(error, "%s: unknown algorithm '%.40s'%s", entry->place, name, hint_or_help(&spelling));
}

static bool take_coin(struct config *config, const struct entry *entry, const struct entry *algo,
                      struct error *error)
{
    struct stratum_settings *settings = &config->stratum;
    const struct coin *coin = find_coin(entry->value);
    if (!coin) {
        struct spelling spelling = {.typed = entry->value};
        for (size_t i = 0; (coin = coin_at(i)); i++) {
            spelling_offer(&spelling, coin->symbol, coin->symbol);
            spelling_offer(&spelling, coin->aliases, coin->symbol);
        }
        return fail(error, "%s: unknown coin '%.40s'%s For one that adit does not list, give --algo",
                    entry->place, entry->value, hint_or_help(&spelling));
    }
    bool both_beam = algo && settings->algo->protocol == PROTOCOL_BEAM && is_one_of(coin->algo, any_beamhash);
    if (algo && !both_beam && settings->algo != find_algo(coin->algo))
        return fail(error, "%s: %s is mined with %s, but %s is %s. " TWO_COINS_ADVICE, entry->place,
                    coin->title, coin->algo, algo->place, settings->algo->name);
    if (!algo)
        choose(config, coin->algo);
    return text_copy(config->coin, sizeof config->coin, coin->symbol, error) &&
           text_copy(settings->personal, sizeof settings->personal, coin->personal ? coin->personal : "",
                     error);
}

static bool take_personal(struct config *config, const struct entry *entry, const struct entry *coin,
                          struct error *error)
{
    const char *text = is_one_of(entry->value, "auto") ? "" : entry->value;
    if (text == entry->value && strlen(text) != PERSONAL_SIZE)
        return fail(error,
                    "%s: '%.40s' has %zu bytes; a personalisation has %d, as BgoldPoW does, or is auto",
                    entry->place, text, strlen(text), PERSONAL_SIZE);
    char *personal = config->stratum.personal;
    if (*text && *personal && strcmp(text, personal) != 0) {
        if (coin)
            return fail(error, "%s: is %s, but %s %s has %s; keep one, or give --algo in place of the coin",
                        entry->place, text, coin->place, coin->value, personal);
        memset(config->coin, 0, sizeof config->coin);
    }
    return text_copy(personal, sizeof config->stratum.personal, text, error);
}

// A personalisation in the wrong letter case makes every share invalid, so it gets a warning at the start.
static bool check_personal(struct draft *draft, const struct entry *entry, struct error *error)
{
    const struct algo *algo = draft->config->stratum.algo;
    const char *personal = draft->config->stratum.personal;
    if (algo->protocol != PROTOCOL_ZCASH && (!algo->personal || strcmp(personal, algo->personal) != 0))
        return fail(error, "%s: %s has no personalisation to choose", entry->place, algo->title);
    const struct coin *coin;
    for (size_t i = 0; (coin = coin_at(i)); i++)
        if (is_one_of(personal, coin->personal) && strcmp(personal, coin->personal) != 0) {
            draft_warn(draft, "%s: letter case counts in '%s'; did you mean %s?", entry->place, personal,
                       coin->personal);
            break;
        }
    return true;
}

bool algorithm_settle(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    const struct stratum_settings *settings = &config->stratum;
    for (int source = 0; source < SOURCES; source++) {
        const struct entry *algo = draft_find(draft, source, "algo"),
                           *coin = draft_find(draft, source, "coin"),
                           *personal = draft_find(draft, source, "pers");
        if ((algo && !take_algo(config, algo, error)) || (coin && !take_coin(config, coin, algo, error)) ||
            (personal && !take_personal(config, personal, coin, error)))
            return false;
    }
    if (!settings->algo && draft_winner(draft, "key"))
        choose(config, "beam");
    if (draft->config->command == COMMAND_SHALLENGE)
        choose(config, "shallenge");
    const struct entry *personal = draft_winner(draft, "pers");
    return !personal || !settings->algo || !*settings->personal || check_personal(draft, personal, error);
}
