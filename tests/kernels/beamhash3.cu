// The arithmetic of BeamHash III's summaries, against that of whole nodes. A whole search has no small form,
// and takes the emulator minutes.
#include <random>

#include "gpu/kernels/beamhash3_matcher.cuh"
#include "tests/kernels/against_host.h"

namespace
{

using namespace beamhash3;

// A node of layer 2 with random work bits, whose first index is the least of its four.
Record random_node(std::mt19937 &random)
{
    Record noise, node = {};
    std::generate(std::begin(noise.words), std::end(noise.words), std::ref(random));
    uint32_t indices[4];
    for (uint32_t &index : indices)
        index = random() & low_bits(index_bits);
    std::swap(indices[0], *std::min_element(indices, indices + 4));
    node.copy(0, stored_bits(2), noise, 0);
    for (int i = 0; i < 4; i++)
        node.put(stored_bits(2) + i * index_bits, index_bits, indices[i]);
    return node;
}

Origin random_origin(std::mt19937 &random)
{
    uint32_t bucket = random() & low_bits(bucket_bits), first = random() & low_bits(Origin::slot_bits);
    return Origin::of(bucket, first, random() & low_bits(Origin::slot_bits));
}

bool operator==(Origin a, Origin b)
{
    return a.bucket == b.bucket && a.slot(0) == b.slot(0) && a.slot(1) == b.slot(1);
}

// A node of layer 3 in both forms.
struct Node {
    Record whole;
    Origin origin;
    uint32_t bucket;
    Summary summary;

    explicit Node(std::mt19937 &random) : origin(random_origin(random))
    {
        Record a = random_node(random), b = random_node(random);
        whole = make_parent<2>(a, b);
        summary = Summary::of_parent(a, b, origin, bucket);
    }
};

} // namespace

START_TEST(summaries_and_entries_keep_their_fields)
{
    std::mt19937 random(1);
    for (int trial = 0; trial < 1000; trial++) {
        Node node(random), other(random);
        ck_assert_uint_eq(node.bucket << key_bits | node.summary.bits.get(0, key_bits),
                          node.whole.get(0, collision_bits));
        ck_assert(node.summary.origin() == node.origin);
        RoughMix mix = node.summary.mix_with(other.summary);
        BinEntry entry = BinEntry::of(mix, other.origin);
        ck_assert(entry.origin() == other.origin);
        ck_assert_uint_eq(entry.tag(), mix.low >> bin_bits << RoughMix::high_width | mix.high);
    }
}
END_TEST

// Only a tie in the order may give a wrong mix, and the carries of two right ones must lie within the
// tolerance.
START_TEST(rough_mixes_lose_few_solutions)
{
    constexpr int trials = 40000;
    std::mt19937 random(2);
    int wrong = 0, too_far = 0, last_carry = 3;
    for (int trial = 0; trial < trials; trial++) {
        Node a(random), b(random);
        uint64_t sum = rotate_left(parent_mix<3>(a.whole, b.whole), 64 - 24);
        RoughMix rough = a.summary.mix_with(b.summary);
        int carry = ((sum >> (64 - RoughMix::high_width)) - rough.high) & low_bits(RoughMix::high_width);
        if (rough.low != (sum & low_bits(RoughMix::low_width)) || carry > 6) {
            wrong++;
            continue;
        }
        too_far += abs(carry - last_carry) > int(RoughMix::tolerance);
        last_carry = carry;
    }
    ck_assert_int_le(wrong, trials / 2000);
    ck_assert_int_le(too_far, trials / 10000);
}
END_TEST

SUITE("beamhash3", summaries_and_entries_keep_their_fields, rough_mixes_lose_few_solutions)
