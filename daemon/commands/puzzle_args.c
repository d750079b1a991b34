#include "daemon/commands/puzzle_args.h"

#include <string.h>

#include "config/coins.h"

bool puzzle_args_check_size(const struct algo *algo, const char *option, size_t given, size_t needed,
                            struct error *error)
{
    if (given != needed)
        return fail(error, "length: %s has %zu bytes, and %s takes %zu", option, given, algo->title, needed);
    return true;
}

bool puzzle_args_read(const struct config *config, struct puzzle *puzzle, struct error *error)
{
    const struct algo *algo = config->stratum.algo;
    if (config->stratum.follows_height && config->has_height)
        algo = algo_of_beam(config->height, beam_mainnet_forks);
    *puzzle = puzzle_blank(algo);

    bool is_text = algo->protocol == PROTOCOL_NONE, any_header = is_text || algo->protocol == PROTOCOL_ZCASH;
    if (!any_header &&
        !puzzle_args_check_size(algo, "--header", config->header.size, algo->header_size, error))
        return false;
    if (!is_text && !puzzle_args_check_size(algo, "--nonce", config->nonce.size, algo->nonce_size, error))
        return false;
    puzzle->header_size = config->header.size;
    memcpy(puzzle->header, config->header.bytes, config->header.size);
    memset(puzzle->nonce, 0, sizeof puzzle->nonce);
    memcpy(puzzle->nonce, config->nonce.bytes, config->nonce.size);

    if (*config->stratum.personal)
        memcpy(puzzle->personal, config->stratum.personal, sizeof puzzle->personal);
    char advice[COIN_ADVICE_SIZE];
    if (algo->protocol == PROTOCOL_ZCASH && !*puzzle->personal)
        return fail(error, "%s has no customary personalisation; %s", algo->title, coin_advice(algo, advice));

    if (!algo_needs_job(algo))
        return true;
    if (!config->has_height)
        return fail(error, "%s needs the block's --height", algo->title);
    if (!puzzle_set_height(puzzle, config->height, error))
        return fail(error, "--height: %s", error->text);
    return true;
}
