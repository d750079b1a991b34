#include "config/algorithm.h"

#include <string.h>

#include "config/coins.h"
#include "config/spelling.h"
#include "config/values.h"

static const char any_beamhash[] = "beam beamhash";

static const struct algo *find_algo(const char *name)
{
    return is_one_of(name, any_beamhash) ? algo_of_beam(UINT64_MAX, beam_mainnet_forks) : algo_find(name);
}

// A personalisation does not outlive the algorithm that it was given for.
static void choose(struct stratum_settings *settings, const char *name)
{
    if (settings->algo && settings->algo != find_algo(name))
        memset(settings->personal, 0, sizeof settings->personal);
    settings->algo = find_algo(name);
    settings->follows_height = is_one_of(name, any_beamhash);
}

static bool take_algo(struct stratum_settings *settings, const struct entry *entry, struct error *error)
{
    const char *name = entry->value;
    if (find_algo(name)) {
        choose(settings, name);
        return true;
    }
    if (coin_find(name))
        return fail(error, "%s: %s is a coin; did you mean --coin %s?", entry->place, name, name);
    struct spelling spelling = {.typed = name};
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        spelling_offer(&spelling, algo->name, algo->name);
        spelling_offer(&spelling, algo->aliases, algo->name);
    }
    spelling_offer(&spelling, any_beamhash, "beam");
    return fail(error, "%s: unknown algorithm '%.40s'%s", entry->place, name, spelling_hint(&spelling, ""));
}

static bool take_coin(struct stratum_settings *settings, const struct entry *entry, const struct entry *algo,
                      struct error *error)
{
    const struct coin *coin = coin_find(entry->value);
    if (!coin) {
        struct spelling spelling = {.typed = entry->value};
        for (size_t i = 0; (coin = coin_at(i)); i++) {
            spelling_offer(&spelling, coin->symbol, coin->symbol);
            spelling_offer(&spelling, coin->aliases, coin->symbol);
        }
        return fail(error, "%s: unknown coin '%.40s'%s For one that adit does not list, give --algo",
                    entry->place, entry->value, spelling_hint(&spelling, ""));
    }
    bool both_beam = algo && settings->algo->protocol == PROTOCOL_BEAM && is_one_of(coin->algo, any_beamhash);
    if (algo && !both_beam && settings->algo != find_algo(coin->algo))
        return fail(error, "%s: %s is mined with %s, but %s is %s", entry->place, coin->title, coin->algo,
                    algo->place, settings->algo->name);
    if (!algo)
        choose(settings, coin->algo);
    return value_copy(settings->personal, sizeof settings->personal, coin->personal ? coin->personal : "",
                      error);
}

static bool take_personal(struct stratum_settings *settings, const struct entry *entry, struct error *error)
{
    const char *text = is_one_of(entry->value, "auto") ? "" : entry->value;
    if (text == entry->value && strlen(text) != PERSONAL_SIZE)
        return fail(error,
                    "%s: '%.40s' has %zu bytes; a personalisation has %d, as BgoldPoW does, or is auto",
                    entry->place, text, strlen(text), PERSONAL_SIZE);
    return value_copy(settings->personal, sizeof settings->personal, text, error);
}

// The wrong letter case in a personalisation costs every share, so it gets a word before the first.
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
    struct stratum_settings *settings = &draft->config->stratum;
    for (enum source source = 0; source < SOURCES; source++) {
        const struct entry *algo = draft_find(draft, source, "algo"),
                           *coin = draft_find(draft, source, "coin"),
                           *personal = draft_find(draft, source, "pers");
        if ((algo && !take_algo(settings, algo, error)) ||
            (coin && !take_coin(settings, coin, algo, error)) ||
            (personal && !take_personal(settings, personal, error)))
            return false;
    }
    if (!settings->algo && draft_winner(draft, "key"))
        choose(settings, "beam");
    if (draft->config->command == COMMAND_SHALLENGE)
        choose(settings, "shallenge");
    const struct entry *personal = draft_winner(draft, "pers");
    return !personal || !settings->algo || !*settings->personal || check_personal(draft, personal, error);
}
