// scrypt with N = 1024, r = 1 and p = 1 (RFC 7914), a hash to each thread.
//
// A warp's scratchpad holds its 32 lines of step 0, then those of step 1, and so on. Lines pass through
// shared memory on the way in and out, so that each moves as one whole 128-byte request.
#include <algorithm>

#include "gpu/kernels/hits.cuh"
#include "gpu/kernels/sha256.cuh"

namespace
{

using namespace sha256;
using vendor::warp_size;

constexpr int steps = 1024, line_parts = 8, threads = 128, blocks_per_sm = 4;
constexpr uint32_t warp_parts = warp_size * line_parts;
constexpr size_t block_parts = size_t(threads) * steps * line_parts;

using Line = Bits<4 * line_parts>;

// One copy of the rounds serves all of PBKDF2, which is a hundredth of the work.
DEVICE_NOINLINE State absorb(State state, Bits<16> block)
{
    Word words[16];
#pragma unroll
    for (int i = 0; i < 16; i++)
        words[i] = {block.words[i]};
    return compress(state, words);
}

// HMAC-SHA-256 with the header as its key.
class Hmac
{
public:
    State inner;

    DEVICE Hmac(const Header &header, uint32_t nonce_word)
    {
        Bits<16> tail = {{header.words[16], header.words[17], header.words[18], nonce_word, end_mark}};
        tail.words[15] = 8 * BITCOIN_BLOCK_SIZE;
        State key = absorb(header.first_block, tail);
        inner = padded(key, 0x36363636);
        outer = padded(key, 0x5c5c5c5c);
    }

    // `state` has absorbed all but `last` of a message of `bytes`.
    DEVICE State finish(State state, Bits<16> last, uint32_t bytes) const
    {
        last.words[15] = 8 * (block_bytes + bytes);
        Bits<16> block = block_of(absorb(state, last));
        block.words[8] = end_mark;
        block.words[15] = 8 * (block_bytes + sizeof state);
        return absorb(outer, block);
    }

private:
    static constexpr uint32_t block_bytes = 64;

    static DEVICE Bits<16> block_of(const State &digest)
    {
        Bits<16> block = {};
#pragma unroll
        for (int i = 0; i < 8; i++)
            block.words[i] = digest.words[i];
        return block;
    }

    static DEVICE State padded(const State &key, uint32_t pad)
    {
        Bits<16> block = block_of(key);
#pragma unroll
        for (uint32_t &word : block.words)
            word ^= pad;
        return absorb(initial(), block);
    }

    State outer;
};

DEVICE Line expand(const Header &header, uint32_t nonce_word)
{
    Hmac hmac(header, nonce_word);
    Bits<16> head;
#pragma unroll
    for (int i = 0; i < 16; i++)
        head.words[i] = header.words[i];
    State salted = absorb(hmac.inner, head);
    Line line;
#pragma unroll
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        State digest = hmac.finish(
            salted,
            {{header.words[16], header.words[17], header.words[18], nonce_word, quarter + 1, end_mark}},
            BITCOIN_BLOCK_SIZE + 4);
#pragma unroll
        for (int i = 0; i < 8; i++)
            line.words[8 * quarter + i] = swap_bytes(digest.words[i]);
    }
    return line;
}

// The hash's most significant 32 bits.
DEVICE uint32_t condense(const Header &header, uint32_t nonce_word, const Line &line)
{
    Hmac hmac(header, nonce_word);
    State salted = hmac.inner;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        Bits<16> block;
#pragma unroll
        for (int i = 0; i < 16; i++)
            block.words[i] = swap_bytes(line.words[16 * half + i]);
        salted = absorb(salted, block);
    }
    return swap_bytes(hmac.finish(salted, {{1, end_mark}}, sizeof line + 4).words[7]);
}

// Each half of the line in turn takes in the other, and goes through Salsa20/8.
DEVICE void block_mix(Line &line)
{
#pragma unroll
    for (int half = 0; half < 2; half++) {
        uint32_t *own = line.words + 16 * half, x[16];
#pragma unroll
        for (int i = 0; i < 16; i++)
            x[i] = own[i] ^= line.words[16 * !half + i];
#pragma unroll
        for (int quarter = 0; quarter < 32; quarter++) {
            // Four columns, then four rows, each starting on the diagonal.
            int line_number = quarter % 4;
            auto at = [&](int place) -> uint32_t & {
                int along = (line_number + place) % 4;
                return quarter / 4 % 2 ? x[4 * line_number + along] : x[4 * along + line_number];
            };
            at(1) ^= rotate_right(at(0) + at(3), 32 - 7);
            at(2) ^= rotate_right(at(1) + at(0), 32 - 9);
            at(3) ^= rotate_right(at(2) + at(1), 32 - 13);
            at(0) ^= rotate_right(at(3) + at(2), 32 - 18);
        }
#pragma unroll
        for (int i = 0; i < 16; i++)
            own[i] += x[i];
    }
}

// The whole warp makes every call.
struct Scratchpad {
    uint4 *lines;   // the warp's, in global memory
    uint4 *staging; // a line for each lane, in shared memory

    DEVICE void write(uint32_t step, const Line &line) const
    {
        vendor::release_warp_stores();
#pragma unroll
        for (int part = 0; part < line_parts; part++)
            staged(part) = part_of(line, part);
        vendor::start_warp_store<warp_parts>(lines + step * warp_parts, staging);
    }

    // In each turn a lane moves one part of another lane's line.
    DEVICE Line read(uint32_t step) const
    {
#pragma unroll
        for (int turn = 0; turn < line_parts; turn++) {
            uint32_t place = turn * warp_size + threadIdx.x % warp_size;
            uint32_t owners_step = vendor::from_lane(step, place / line_parts);
            vendor::start_copy(staging + place, lines + (owners_step * warp_parts + place));
        }
        vendor::finish_copies();
        vendor::sync_warp();
        Line line = gather<Line>([&](int part) { return staged(part); });
        vendor::sync_warp();
        return line;
    }

private:
    // Eight lanes keep their parts in eight orders, so that the same part of all falls on different banks.
    DEVICE uint4 &staged(uint32_t part) const
    {
        return staging[vendor::lane() * line_parts + (part ^ threadIdx.x % line_parts)];
    }
};

__global__ void __launch_bounds__(threads, blocks_per_sm)
    search_scrypt(Header header, uint4 *memory, Hits hits)
{
    __shared__ __align__(128) uint4 staging[threads / warp_size][warp_parts];
    uint32_t thread = blockIdx.x * threads + threadIdx.x;
    Scratchpad pad = {memory + size_t(thread / warp_size) * (steps * warp_parts),
                      staging[threadIdx.x / warp_size]};

    Line line = expand(header, header.nonce_word(thread));
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        pad.write(step, line);
        block_mix(line);
    }
    vendor::finish_warp_stores();
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        line = line ^ pad.read(line.words[16] % steps);
        block_mix(line);
    }
    hits.consider(thread, condense(header, header.nonce_word(thread), line));
}

struct Scrypt : CardSolver {
    uint4 *memory;

    // One launch is as many blocks as run at once, or as have room for their scratchpads.
    bool create(const solver_setup &setup, error *error)
    {
        if (!card.open(setup, HITS_MAX, error))
            return false;
        size_t multiprocessors = setup.device->multiprocessors;
        size_t running =
            multiprocessors * std::min(blocks_per_sm, card.resident_blocks(search_scrypt, threads));
        size_t blocks = std::min(running, card.memory_available() / (block_parts * sizeof(uint4)));
        // A launch lasts as long as its fullest multiprocessor.
        blocks = blocks > multiprocessors ? blocks - blocks % multiprocessors : std::max<size_t>(blocks, 1);
        batch = blocks * threads;
        return card.allocate([&](Arena &arena) { memory = arena.take<uint4>(blocks * block_parts); }, error);
    }

    void queue(const search &search)
    {
        card.launch(search_scrypt, blocks_for(search.count, threads), threads, 0, Header(search.puzzle),
                    memory, Hits(card, search));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_scrypt = solver_ops_of<Scrypt>;
