#include "gpu/pow/beamhash3.h"

#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/index_tree.h"
#include "gpu/pow/sha256.h"

enum { ROUNDS = 5, LEAVES = 32, INDEX_BITS = 25, COLLISION_BITS = 24, EXTRA_NONCE_AT = 100 };

// The work bits that enter each round, and those left after the last.
static const unsigned work_bits[ROUNDS + 1] = {448, 424, 400, 376, 288, 24};

// A 512-bit number, least significant word first.
struct node {
    uint64_t words[8];
};

static uint64_t rotate(uint64_t word, unsigned count)
{
    return word << count | word >> (64 - count);
}

static void sip_rounds(uint64_t v[4], int count)
{
    while (count--) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = rotate(v[1], 13) ^ v[0];
        v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32) + v[3];
        v[2] += v[1];
        v[1] = rotate(v[1], 17) ^ v[2];
        v[3] = rotate(v[3], 21) ^ v[0];
        v[2] = rotate(v[2], 32);
    }
}

// Not a library's SipHash-2-4: the key is the raw state, and there is no length block.
static uint64_t sip(const uint8_t key[32], uint64_t message)
{
    uint64_t v[4] = {load_le64(key), load_le64(key + 8), load_le64(key + 16), load_le64(key + 24) ^ message};
    sip_rounds(v, 2);
    v[0] ^= message;
    v[2] ^= 0xff;
    sip_rounds(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static void derive_key(const struct proof *proof, uint8_t key[32])
{
    uint8_t message[44], personal[16] = "Beam-PoW";
    memcpy(message, proof->puzzle.header, 32);
    memcpy(message + 32, proof->puzzle.nonce, 8);
    memcpy(message + 40, proof->solution + EXTRA_NONCE_AT, 4);
    store_le32(personal + 8, work_bits[0]);
    store_le32(personal + 12, ROUNDS);
    crypto_generichash_blake2b_salt_personal(key, 32, message, sizeof message, NULL, 0, NULL, personal);
}

static void mix(struct node *node, unsigned width, const uint32_t *indices, unsigned count)
{
    struct node line = *node;
    for (unsigned i = 0, at = width; i < count && at < 512; i++, at += INDEX_BITS) {
        line.words[at / 64] |= (uint64_t)indices[i] << at % 64;
        if (at % 64 + INDEX_BITS > 64 && at / 64 < 7)
            line.words[at / 64 + 1] |= indices[i] >> (64 - at % 64);
    }
    uint64_t sum = 0;
    for (unsigned i = 0; i < 8; i++)
        sum += rotate(line.words[i], 29 * (i + 1) % 64);
    node->words[0] = rotate(sum, 24);
}

static struct node join(const struct node *left, const struct node *right, unsigned width)
{
    struct node parent = {0};
    for (unsigned i = 0; 64 * i < width; i++) {
        parent.words[i] = (left->words[i] ^ right->words[i]) >> COLLISION_BITS |
                          (left->words[i + 1] ^ right->words[i + 1]) << (64 - COLLISION_BITS);
        if (width - 64 * i < 64)
            parent.words[i] &= (UINT64_C(1) << (width - 64 * i)) - 1;
    }
    return parent;
}

// The extra nonce, in the solution's last four bytes, is left zero.
static void beamhash3_encode(uint32_t *indices, struct proof *proof)
{
    index_tree_put_in_order(indices, LEAVES);
    index_tree_pack(indices, LEAVES, INDEX_BITS, LOW_BIT_FIRST, proof->solution);
    store_le32(proof->solution + EXTRA_NONCE_AT, 0);
}

static enum flaw beamhash3_verify(const struct proof *proof, struct hash256 *hash)
{
    uint32_t indices[LEAVES];
    index_tree_unpack(proof->solution, LEAVES, INDEX_BITS, LOW_BIT_FIRST, indices);
    enum flaw flaw = index_tree_check(indices, LEAVES, 1U << INDEX_BITS);
    if (flaw)
        return flaw;

    uint8_t key[32];
    derive_key(proof, key);
    struct node nodes[LEAVES] = {0};
    for (unsigned leaf = 0; leaf < LEAVES; leaf++)
        for (unsigned word = 0; word < 7; word++)
            nodes[leaf].words[word] = sip(key, 8 * indices[leaf] + word);

    // A subtree's value lies at the place of its first leaf.
    for (unsigned round = 0, half = 1; round < ROUNDS; round++, half *= 2)
        for (unsigned at = 0; at < LEAVES; at += 2 * half) {
            struct node *left = &nodes[at], *right = &nodes[at + half];
            mix(left, work_bits[round], &indices[at], half);
            mix(right, work_bits[round], &indices[at + half], half);
            if ((left->words[0] ^ right->words[0]) % (1U << COLLISION_BITS))
                return FLAW_COLLISION;
            *left = join(left, right, work_bits[round + 1]);
        }
    if (nodes[0].words[0])
        return FLAW_REMAINDER;
    SHA256(proof->solution, proof->puzzle.algo->solution_size, hash->bytes);
    return FLAW_NONE;
}

const struct algo algo_beamhash3 = {
    .name = "beamhash3",
    .title = "BeamHash III",
    .aliases = "beam-iii beam3 beamv3 beamhashiii",
    BEAM_FORMAT,
    .encode = beamhash3_encode,
    .verify = beamhash3_verify,
    .known_answer = {.nonces = 1, .count = 3, .digest = 0x0290c49cfa19083d},
};
