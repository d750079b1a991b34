// Autolykos2 on a GPU: the rows of the table, and the hash that reads them.
//
// A row is kept as a little-endian number of 32 bytes whose last byte is zero. It thus fills one sector of
// the card's memory, and can be added as it is.
#pragma once

#include "gpu/kernels/blake2b.cuh"
#include "gpu/kernels/divisor.cuh"

extern "C" {
#include "gpu/pow/autolykos.h"
}

namespace autolykos
{

using Number = Bits<8>;
constexpr int row_parts = 2; // of 16 bytes

// Turns a big-endian number into a little-endian one, or back.
DEVICE Number reversed(const Number &number)
{
    Number result;
#pragma unroll
    for (int word = 0; word < 8; word++)
        result.words[word] = swap_bytes(number.words[7 - word]);
    return result;
}

class Blake2b256
{
public:
    uint64_t state[8];

    DEVICE Blake2b256()
    {
#pragma unroll
        for (int i = 0; i < 8; i++)
            state[i] = blake2b::iv(i);
        state[0] ^= 0x01010000 + sizeof(Number);
    }

    DEVICE Number digest() const
    {
        Number digest;
#pragma unroll
        for (int i = 0; i < 4; i++)
            digest.set64(i, state[i]);
        return digest;
    }
};

// The hash of a message that fits one block. The string's bits past `bytes` are zero.
template <int Words>
DEVICE Number hash(const Bits<Words> &message, int bytes)
{
    uint64_t block[Words / 2];
#pragma unroll
    for (int i = 0; i < Words / 2; i++)
        block[i] = message.get64(64 * i);
    Blake2b256 blake;
    blake2b::compress(blake.state, block, bytes, true);
    return blake.digest();
}

// The message is the index and the height, and then the numbers 0 to 1023 in 8 big-endian bytes each. BLAKE2b
// reads those as words whose low halves are zero, and they are cheaper to compute than to load.
DEVICE Number compute_row(uint32_t height, uint32_t index)
{
    constexpr uint32_t block_words = 16, numbers = 1024;
    Blake2b256 blake;
    uint64_t block[block_words] = {vendor::from_halves(swap_bytes(index), swap_bytes(height))};
#pragma unroll 1
    for (uint32_t first = 0; first <= numbers; first += block_words) {
        bool is_last = first == numbers;
        uint32_t first_swapped = first << 24 | first >> 8 << 16;
#pragma unroll
        for (uint32_t word = 1; word < block_words; word++)
            block[word] = is_last ? 0 : uint64_t(first_swapped + ((word - 1) << 24)) << 32;
        blake2b::compress<block_words, true>(blake.state, block, 8 * (first + (is_last ? 1 : block_words)),
                                             is_last);
        block[0] = uint64_t(first_swapped + ((block_words - 1) << 24)) << 32;
    }
    Number row = reversed(blake.digest());
    row.words[7] &= low_bits(24);
    return row;
}

// The number of random requests limits the search, not their bytes. So two neighbouring lanes read each row
// in one request: the even lane its low half, and the odd lane its high half. They do that for the even
// lane's nonce and then for the odd lane's.
struct LanePair {
    const uint4 *table;
    Divisor rows;

    static DEVICE int own() { return threadIdx.x % 2; }

    DEVICE uint4 half_of_row(uint32_t index) const
    {
        return vendor::read_only(table + (index * row_parts + own()));
    }

    // `halves` is what this lane has for each lane's nonce. It gets both halves of its own.
    template <int Words>
    static DEVICE void trade(const Bits<Words> (&halves)[2], Bits<Words> &low, Bits<Words> &high)
    {
        Bits<Words> kept = choose(own(), halves[1], halves[0]), traded = choose(own(), halves[0], halves[1]);
#pragma unroll
        for (int word = 0; word < Words; word++)
            traded.words[word] = vendor::from_lane_xor(traded.words[word], 1);
        low = choose(own(), traded, kept);
        high = choose(own(), kept, traded);
    }

    DEVICE Number row(uint32_t index) const
    {
        Bits<4> halves[2], low, high;
#pragma unroll
        for (int lane = 0; lane < 2; lane++)
            halves[lane] =
                gather<Bits<4>>([&](int) { return half_of_row(vendor::from_lane(index, lane, 2)); });
        trade(halves, low, high);
        return gather<Number>([&](int part) { return part_of(part ? high : low, 0); });
    }

    // This lane's half of a sum of rows, with the carry as a fifth word.
    DEVICE Bits<5> half_of_sum(const Number &seed) const
    {
        uint64_t sums[4] = {};
#pragma unroll
        for (int byte = 0; byte < AUTOLYKOS_SUMMED_ROWS; byte++) {
            uint32_t window = vendor::permute_bytes(seed.words[byte / 4], seed.words[(byte / 4 + 1) % 8],
                                                    0x0123 + 0x1111 * (byte % 4));
            uint4 half = half_of_row(rows.remainder(window));
#pragma unroll
            for (int word = 0; word < 4; word++)
                sums[word] += word_of(half, word);
        }
        Bits<5> half;
        uint64_t carry = 0;
#pragma unroll
        for (int word = 0; word < 5; word++, carry >>= 32) {
            carry += word < 4 ? sums[word] : 0;
            half.words[word] = uint32_t(carry);
        }
        return half;
    }

    // The sum of the rows that each four consecutive bytes of the seed choose.
    DEVICE Number sum_of_rows(const Number &seed) const
    {
        Bits<5> halves[2] = {}, low, high;
#pragma unroll 1
        for (int lane = 0; lane < 2; lane++) {
            Number its_seed;
#pragma unroll
            for (int word = 0; word < 8; word++)
                its_seed.words[word] = vendor::from_lane(seed.words[word], lane, 2);
            halves[0] = halves[1];
            halves[1] = half_of_sum(its_seed);
        }
        trade(halves, low, high);
        Number sum;
        uint64_t carry = low.words[4];
#pragma unroll
        for (int word = 0; word < 4; word++, carry >>= 32) {
            sum.words[word] = low.words[word];
            carry += high.words[word];
            sum.words[4 + word] = uint32_t(carry);
        }
        return sum;
    }

    // `message` is the header and the nonce. Returns the hash's most significant 32 bits.
    //
    // Its three digests are turns of one loop, and the length of the input tells which turn it is. With three
    // copies of BLAKE2b beside that of compute_row, the kernel would outgrow the instruction cache.
    DEVICE uint32_t first_bits_of_hash(const Bits<10> &message) const
    {
        constexpr int message_bytes = sizeof message, row_bytes = 31, sum_bytes = sizeof(Number);
        Bits<18> input = {};
        input.copy(0, 8 * message_bytes, message, 0);
#pragma unroll 1
        for (int bytes = message_bytes;;) {
            Number digest = hash(input, bytes);
            input = {};
            if (bytes == message_bytes) {
                Number first_row = row(uint32_t(reversed(digest).get64(0) % rows.value));
                input.copy(0, 8 * row_bytes, reversed(first_row), 8);
                input.copy(8 * row_bytes, 8 * message_bytes, message, 0);
                bytes = row_bytes + message_bytes;
            } else if (bytes == sum_bytes) {
                return swap_bytes(digest.words[0]);
            } else {
                input.copy(0, 8 * sum_bytes, reversed(sum_of_rows(digest)), 0);
                bytes = sum_bytes;
            }
        }
    }
};

} // namespace autolykos
