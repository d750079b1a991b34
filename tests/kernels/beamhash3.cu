// The parts of BeamHash III's search: its summaries against whole nodes, its list of pairs and its matcher. A
// whole search has no small form and takes the emulator minutes, so `make test-kernels` runs that.
#include <random>
#include <set>

#include "gpu/kernels/beamhash3_bucket.cuh"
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

// An emulated card with the memory that `lay_out` asks for. The host can read and write that memory.
struct TestCard : Card {
    device gpu = emulated_card();
    struct error error;

    template <class LayOut>
    explicit TestCard(LayOut lay_out)
    {
        ck_assert(open(quiet_setup(algo_find("beamhash3"), &gpu), 1, &error) && allocate(lay_out, &error));
    }

    void finish_well()
    {
        finish();
        ck_assert_msg(healthy(&error), "%s", error.text);
    }
};

using Couples = std::multiset<std::pair<uint32_t, uint32_t>>;

constexpr uint32_t keys_per_thread = 3, key_places = keys_per_thread * round_threads;

struct PairTrial {
    uint32_t keys[key_places], count;
    Pair pairs[bucket_pairs];
};

__global__ void list_pairs(PairTrial *trial)
{
    __shared__ PairFinder finder;
    __shared__ uint32_t owners[bucket_slots];
    uint32_t first = threadIdx.x * keys_per_thread, keys[keys_per_thread];
    std::copy_n(trial->keys + first, keys_per_thread, keys);
    finder.clear();
    __syncthreads();
    finder.find(keys, [&](int i, uint32_t place) { owners[place] = first + i; });
    finder.for_each_pair([&](bool wanted, Pair pair) {
        if (wanted)
            trial->pairs[atomicAdd(&trial->count, 1)] = {owners[pair.first], owners[pair.second]};
    });
}

// Gives the finder `count` keys below `key_limit`. Fails on a pair that is false or listed twice.
void count_pairs(std::mt19937 &random, uint32_t count, uint32_t key_limit, size_t &found, size_t &existing)
{
    PairTrial *trial;
    TestCard card([&](Arena &arena) { trial = arena.take<PairTrial>(1); });
    card.finish_well();
    Couples expected;
    for (uint32_t i = 0; i < key_places; i++) {
        trial->keys[i] = i < count ? random() % key_limit : PairFinder::no_key;
        for (uint32_t earlier = 0; i < count && earlier < i; earlier++)
            if (trial->keys[earlier] == trial->keys[i])
                expected.emplace(earlier, i);
    }
    card.launch(list_pairs, 1, round_threads, 0, trial);
    card.finish_well();
    found = trial->count, existing = expected.size();
    for (uint32_t i = 0; i < trial->count; i++)
        ck_assert(expected.erase(std::minmax(trial->pairs[i].first, trial->pairs[i].second)));
}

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

START_TEST(a_bucket_lists_all_its_pairs)
{
    std::mt19937 random(3);
    for (uint32_t count : {0, 1, 33, 200, 256, 256, 256, bucket_slots}) {
        size_t found, existing;
        count_pairs(random, count, PairFinder::key_count, found, existing);
        ck_assert_uint_eq(found, existing);
    }
}
END_TEST

// Too many records of one key, too many pairs, and too many records with a partner.
START_TEST(a_crowded_bucket_lists_only_true_pairs)
{
    std::mt19937 random(4);
    for (auto [count, key_limit] : {std::pair(300U, 1U), {300, 40}, {key_places, PairFinder::key_count}}) {
        size_t found, existing;
        count_pairs(random, count, key_limit, found, existing);
        ck_assert_uint_lt(found, existing);
        ck_assert_uint_ge(found, key_limit == 1 ? 66 : 300);
    }
}
END_TEST

// One bin that overflows. Some of its entries lie just inside and just outside the tolerance of another.
START_TEST(the_matcher_finds_the_close_mixes)
{
    MixBins bins;
    TestCard card([&](Arena &arena) {
        bins.lay_out_counts(arena);
        bins.table = arena.take<BinEntry>(MixBins::slots);
    });
    card.finish_well();
    std::mt19937 random(5);
    std::vector<uint32_t> tags;
    for (uint32_t slot = 0; slot < MixBins::slots; slot++) {
        bool is_planted = slot % 100 == 3;
        tags.push_back(is_planted ? tags.back() + slot / 100 % 7 : random() & low_bits(BinEntry::tag_width));
        bins.table[slot] = {uint64_t(slot) << BinEntry::tag_width | tags.back()};
    }
    bins.count(0) = MixBins::slots + 1000;
    card.launch(match_mixes, 1, BinSearch::threads, 0, bins);
    card.finish_well();

    Couples expected, found;
    for (uint32_t later = 0; later < tags.size(); later++)
        for (uint32_t earlier = 0; earlier < later; earlier++)
            if (abs(int(tags[later] - tags[earlier])) <= int(RoughMix::tolerance))
                expected.emplace(earlier, later);
    for (uint32_t i = 0; i < bins.matches->size(); i++) {
        const BinEntry *couple = bins.matches->couples[i];
        found.insert(std::minmax({couple[0].origin().slots, couple[1].origin().slots}));
    }
    ck_assert_uint_ge(expected.size(), 60);
    ck_assert(found == expected);
    ck_assert_uint_eq(bins.count(0), 0);
}
END_TEST

SUITE("beamhash3", summaries_and_entries_keep_their_fields, rough_mixes_lose_few_solutions,
      a_bucket_lists_all_its_pairs, a_crowded_bucket_lists_only_true_pairs, the_matcher_finds_the_close_mixes)
