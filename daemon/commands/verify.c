// `adit verify`: checks one proof of work on the CPU, as the miner checks each result of a GPU.
#include "daemon/commands/commands.h"
#include "daemon/commands/puzzle_args.h"
#include "daemon/system/log.h"
#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/dataset.h"

static int print_invalid(const char *reason)
{
    printf("invalid: %s\n", reason);
    return EXIT_FAILED;
}

static int print_verdict(const struct proof *proof)
{
    const struct algo *algo = proof->puzzle.algo;
    struct hash256 hash;
    enum flaw flaw = algo->verify(proof, &hash);
    if (flaw != FLAW_NONE)
        return print_invalid(flaw_text(flaw));

    // Only Bitcoin's header carries a target, and without it every nonce would be valid.
    bool misses = algo->protocol == PROTOCOL_BITCOIN && !bitcoin_is_block(&proof->puzzle, &hash);
    char text[HEX_SIZE(sizeof hash.bytes)];
    puts(misses ? "invalid: target: the hash is above that of the header's nbits" : "valid");
    printf("hash %s\n", hex_encode(text, hash.bytes, sizeof hash.bytes));
    return misses ? EXIT_FAILED : EXIT_DONE;
}

int command_verify(const struct config *config)
{
    struct proof proof = {0};
    struct error error;
    if (!puzzle_args_read(config, &proof.puzzle, &error)) {
        log_error("%s", error.text);
        return EXIT_USAGE;
    }
    const struct algo *algo = proof.puzzle.algo;
    if (algo->solution_size && !config->has_solution) {
        log_error("%s needs a --solution%s", algo->title,
                  algo_is_hash_search(algo) ? ", which is the mix hash" : "");
        return EXIT_USAGE;
    }
    if (!puzzle_args_check_size(algo, "--solution", config->solution.size, algo->solution_size, &error))
        return print_invalid(error.text);
    memcpy(proof.solution, config->solution.bytes, config->solution.size);

    struct dataset *dataset = NULL;
    if (algo->dataset && !(dataset = dataset_build(algo, proof.puzzle.epoch, NULL, NULL, &error))) {
        log_error("%s", error.text);
        return EXIT_FAILED;
    }
    proof.puzzle.dataset = dataset;
    int status = print_verdict(&proof);
    dataset_free(dataset);
    return status;
}
