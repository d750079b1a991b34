#include "config/coins.h"

#include <stdio.h>
#include <string.h>

#include "gpu/base/error.h"

static const struct coin coins[] = {
    {"BEAM", NULL, "Beam", "beam", NULL},
    {"BTG", "bitcoingold", "Bitcoin Gold", "equihash144_5", "BgoldPoW"},
    {"BTCZ", "bitcoinz", "BitcoinZ", "equihash144_5", "BitcoinZ"},
    {"YEC", "ycash", "Ycash", "equihash192_7", "ZcashPoW"},
    {"ZCL", "zclassic", "ZClassic", "equihash192_7", "ZcashPoW"},
    {"ZER", "zero", "Zero", "equihash192_7", "ZERO_PoW"},
    {"ZEC", "zcash", "Zcash", "equihash200_9", "ZcashPoW"},
    {"ETC", "ethereumclassic", "Ethereum Classic", "etchash", NULL},
    {"RVN", "ravencoin raven", "Ravencoin", "kawpow", NULL},
    {"QUAI", NULL, "Quai", "kawpow", NULL},
    {"XNA", "neurai", "Neurai", "kawpow", NULL},
    {"NEOX", "neoxa", "Neoxa", "kawpow", NULL},
    {"FIRO", NULL, "Firo", "firopow", NULL},
    {"MEWC", "meowcoin", "Meowcoin", "meowpow", NULL},
    {"ERG", "ergo", "Ergo", "autolykos2", NULL},
    {"BTC", "bitcoin", "Bitcoin", "sha256d", NULL},
    {"LTC", "litecoin", "Litecoin", "scrypt", NULL},
};

const struct coin *coin_at(size_t index)
{
    return index < COUNT_OF(coins) ? &coins[index] : NULL;
}

const struct coin *coin_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(coins); i++)
        if (is_one_of(name, coins[i].symbol) || is_one_of(name, coins[i].aliases))
            return &coins[i];
    return NULL;
}

char *coin_advice(const struct algo *algo, char text[COIN_ADVICE_SIZE])
{
    const char *separator = ":";
    snprintf(text, COIN_ADVICE_SIZE, "give --pers or --coin");
    for (const struct coin *coin = coins; coin < coins + COUNT_OF(coins); coin++)
        if (coin->personal && algo_find(coin->algo) == algo) {
            size_t used = strlen(text);
            snprintf(text + used, COIN_ADVICE_SIZE - used, "%s %s for %s (%s)", separator, coin->personal,
                     coin->title, coin->symbol);
            separator = ",";
        }
    return text;
}
