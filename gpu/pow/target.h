// Share targets, and the difficulties that pools express them in.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A 256-bit number, most significant byte first, whatever order its chain uses.
struct hash256 {
    uint8_t bytes[32];
};

bool target_is_met(const struct hash256 *hash, const struct hash256 *target);

// The expected number of hashes or solutions for one that meets the target.
double target_work(const struct hash256 *target);

// The inverse, to a double's precision. Work of 1 or less gives the target that every hash meets.
struct hash256 target_from_work(double work);

// Bitcoin's nbits: a byte of length, then three of mantissa.
struct hash256 target_from_bits(uint32_t bits);

// Beam's difficulty is a packed float: 8 bits of order, then 24 of mantissa. Fails where nothing can pass.
bool target_from_beam(uint32_t packed, struct hash256 *target);
uint32_t beam_difficulty_pack(double work);
