#include "gpu/pow/equihash.h"

#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/beamhash3.h"
#include "gpu/pow/index_tree.h"
#include "gpu/pow/sha256.h"

enum { SUM_GROUP = 16 };

// A bit string that starts at the top bit of byte 0.
struct node {
    uint8_t bytes[25];
};

static unsigned digit_bits(const struct equihash *variant)
{
    return variant->n / (variant->k + 1);
}

static void add_digest(const struct puzzle *puzzle, uint32_t counter, size_t size, uint8_t sum[64])
{
    const struct algo *algo = puzzle->algo;
    uint8_t personal[16], message[HEADER_MAX + NONCE_MAX + 4], digest[64] = {0};
    memcpy(personal, puzzle->personal, PERSONAL_SIZE);
    store_le32(personal + 8, algo->equihash.n);
    store_le32(personal + 12, algo->equihash.k);
    size_t length = puzzle->header_size + algo->nonce_size;
    memcpy(message, puzzle->header, puzzle->header_size);
    memcpy(message + puzzle->header_size, puzzle->nonce, algo->nonce_size);
    store_le32(message + length, counter);
    crypto_generichash_blake2b_salt_personal(digest, size, message, length + 4, NULL, 0, NULL, personal);
    for (size_t at = 0; at < sizeof digest; at += 4)
        store_le32(sum + at, load_le32(sum + at) + load_le32(digest + at));
}

static struct node leaf(const struct puzzle *puzzle, uint32_t index)
{
    const struct equihash *variant = &puzzle->algo->equihash;
    size_t width = (variant->n + 7) / 8;
    uint32_t per_digest = 512 / variant->n, last = index / per_digest;
    uint8_t sum[64] = {0};
    for (uint32_t counter = variant->summed ? last - last % SUM_GROUP : last; counter <= last; counter++)
        add_digest(puzzle, counter, per_digest * width, sum);

    struct node node = {0};
    memcpy(node.bytes, sum + index % per_digest * width, width);
    node.bytes[0] &= (uint8_t)(0xff >> variant->blank_bits);
    return node;
}

static bool starts_with_zeros(const struct node *node, unsigned bits)
{
    for (unsigned i = 0; i < bits / 8; i++)
        if (node->bytes[i])
            return false;
    return bits % 8 == 0 || node->bytes[bits / 8] >> (8 - bits % 8) == 0;
}

size_t equihash_prefixed_solution(const struct proof *proof, uint8_t bytes[EQUIHASH_PREFIXED_MAX])
{
    size_t size = proof->puzzle.algo->solution_size, at = 0;
    if (size >= 0xfd)
        bytes[at++] = 0xfd;
    bytes[at++] = (uint8_t)size;
    if (size >= 0xfd)
        bytes[at++] = (uint8_t)(size >> 8);
    memcpy(bytes + at, proof->solution, size);
    return at + size;
}

static void share_hash(const struct proof *proof, struct hash256 *hash)
{
    const struct puzzle *puzzle = &proof->puzzle;
    if (puzzle->algo->protocol == PROTOCOL_BEAM) {
        SHA256(proof->solution, puzzle->algo->solution_size, hash->bytes);
        return;
    }
    uint8_t block[HEADER_MAX + NONCE_MAX + EQUIHASH_PREFIXED_MAX];
    size_t size = puzzle->header_size + puzzle->algo->nonce_size;
    memcpy(block, puzzle->header, puzzle->header_size);
    memcpy(block + puzzle->header_size, puzzle->nonce, puzzle->algo->nonce_size);
    size += equihash_prefixed_solution(proof, block + size);
    sha256d(block, size, hash->bytes);
    reverse_bytes(hash->bytes, sizeof hash->bytes);
}

static void equihash_encode(uint32_t *indices, struct proof *proof)
{
    const struct equihash *variant = &proof->puzzle.algo->equihash;
    index_tree_put_in_order(indices, 1U << variant->k);
    index_tree_pack(indices, 1U << variant->k, digit_bits(variant) + 1, HIGH_BIT_FIRST, proof->solution);
}

enum flaw equihash_verify(const struct proof *proof, struct hash256 *hash)
{
    const struct equihash *variant = &proof->puzzle.algo->equihash;
    unsigned count = 1U << variant->k;
    uint32_t indices[CANDIDATE_WORDS_MAX];
    index_tree_unpack(proof->solution, count, digit_bits(variant) + 1, HIGH_BIT_FIRST, indices);
    enum flaw flaw = index_tree_check(indices, count, 1U << variant->leaf_bits);
    if (flaw)
        return flaw;

    struct node nodes[CANDIDATE_WORDS_MAX] = {0};
    for (unsigned i = 0; i < count; i++)
        nodes[i] = leaf(&proof->puzzle, indices[i]);

    // A subtree's value lies at the place of its first leaf.
    for (unsigned round = 1, half = 1; round <= variant->k; round++, half *= 2)
        for (unsigned at = 0; at < count; at += 2 * half) {
            for (size_t i = 0; i < sizeof nodes->bytes; i++)
                nodes[at].bytes[i] ^= nodes[at + half].bytes[i];
            if (!starts_with_zeros(&nodes[at], round * digit_bits(variant)))
                return FLAW_COLLISION;
        }
    if (!starts_with_zeros(&nodes[0], variant->n))
        return FLAW_REMAINDER;
    share_hash(proof, hash);
    return FLAW_NONE;
}

const struct algo algo_beamhash2 = {
    .name = "beamhash2",
    .title = "BeamHash II",
    .aliases = "beam-ii beam2 beamv2 beamhashii",
    BEAM_FORMAT,
    .equihash = {.n = 150, .k = 5, .summed = true, .blank_bits = 6, .leaf_bits = 23},
    .encode = equihash_encode,
    .verify = equihash_verify,
    .known_answer = {.nonces = 1, .count = 2, .digest = 0x9ae3eb2bc8a05e87},
};

const struct algo algo_beamhash1 = {
    .name = "beamhash1",
    .title = "BeamHash I",
    .aliases = "beam-i beam1 beamhashi equihash150_5 150_5 150,5",
    BEAM_FORMAT,
    .equihash = {.n = 150, .k = 5, .summed = true, .leaf_bits = 26},
    .encode = equihash_encode,
    .verify = equihash_verify,
    .known_answer = {.nonces = 1, .count = 3, .digest = 0x5486f64b494febde},
};

#define ZCASH_FORMAT(n_, k_, summed_)                                                                        \
    .protocol = PROTOCOL_ZCASH, .header_size = 108, .nonce_size = 32,                                        \
    .solution_size = (1 << (k_)) * ((n_) / ((k_) + 1) + 1) / 8, .candidate_words = 1 << (k_),                \
    .equihash = {.n = (n_), .k = (k_), .summed = (summed_), .leaf_bits = (n_) / ((k_) + 1) + 1},             \
    .encode = equihash_encode, .verify = equihash_verify

const struct algo algo_equihash144_5 = {
    .name = "equihash144_5",
    .title = "Equihash 144,5",
    .aliases = "144_5 144,5 equi144_5 zhash",
    .rough_rate = {0.2, 200},
    ZCASH_FORMAT(144, 5, false),
    .known_answer = {.position = 1, .nonces = 1, .count = 3, .digest = 0xa4219186a2a372ce},
};

const struct algo algo_equihash192_7 = {
    .name = "equihash192_7",
    .title = "Equihash 192,7",
    .aliases = "192_7 192,7 equi192_7",
    .rough_rate = {0.2, 100},
    ZCASH_FORMAT(192, 7, false),
    .known_answer = {.position = 6, .nonces = 1, .count = 2, .digest = 0x2915fa499f922185},
};

const struct algo algo_equihash200_9 = {
    .name = "equihash200_9",
    .title = "Equihash 200,9",
    .aliases = "200_9 200,9 equi200_9 equihash",
    .personal = "ZcashPoW",
    .rough_rate = {2, 1000},
    ZCASH_FORMAT(200, 9, false),
    .known_answer = {.position = 1, .nonces = 1, .count = 5, .digest = 0x2dbdfec96cfb6717},
};

const struct algo algo_equihash125_4 = {
    .name = "equihash125_4",
    .title = "ZelHash",
    .aliases = "125_4 125,4 equi125_4 zelhash",
    .personal = "ZelProof",
    .rough_rate = {0.2, 100},
    ZCASH_FORMAT(125, 4, true),
    .known_answer = {.nonces = 1, .count = 2, .digest = 0xb287ec1da3fc79fd},
};

const struct algo algo_equihash96_5 = {
    .name = "equihash96_5",
    .title = "Equihash 96,5",
    .aliases = "96_5 96,5 equi96_5",
    .personal = "ZcashPoW",
    .rough_rate = {20, 5000},
    ZCASH_FORMAT(96, 5, false),
    .known_answer = {.position = 1, .nonces = 1, .count = 3, .digest = 0x959bee275221bc0b},
};

const struct algo algo_equihash48_5 = {
    .name = "equihash48_5",
    .title = "Equihash 48,5",
    .aliases = "48_5 48,5",
    .personal = "ZcashPoW",
    .rough_rate = {40, 40},
    ZCASH_FORMAT(48, 5, false),
    .known_answer = {.position = 11, .nonces = 1, .count = 2, .digest = 0xdfb11df21264c253},
};
