#include "stratum/dialects/ethereum.h"

#include <string.h>

#include "gpu/pow/ethash.h"

bool read_ethash_puzzle(struct job *job, const char *header, const char *seed, struct known_seed *known,
                        struct error *error)
{
    struct puzzle *puzzle = &job->puzzle;
    struct known_seed read = *known;
    if (!read_hex("header hash", without_0x(header), puzzle->header, puzzle->header_size, error) ||
        !read_hex("seed hash", without_0x(seed), read.seed, sizeof read.seed, error))
        return false;
    if (memcmp(read.seed, known->seed, sizeof read.seed) != 0 &&
        !ethash_epoch_of_seed(puzzle->algo, read.seed, &read.epoch, error))
        return false;
    *known = read;
    puzzle->epoch = read.epoch;
    return true;
}
