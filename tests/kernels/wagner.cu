// Each record plan of the Wagner solver, on parameters so small that the emulator solves them in a moment.
//
// A variant here differs from its model in gpu/kernels/equihash.cu in its sizes alone. Its buckets are as
// full as the model's: it has 9 fewer bucket bits than leaf bits with wide records, and 11 with narrow ones.
#include "gpu/kernels/wagner.cuh"
#include "tests/kernels/against_host.h"

namespace
{

template <class V>
void check_variant()
{
    algo algo = *algo_find("equihash200_9");
    algo.header_size = V::header_bytes;
    algo.nonce_size = V::nonce_bytes;
    algo.equihash = {V::n, V::k, V::summed, V::blank_bits, V::leaf_bits};
    algo.candidate_words = 1 << V::k;
    algo.solution_size = algo.candidate_words * (V::n / (V::k + 1) + 1) / 8;
    ck_assert_uint_ge(
        compare_with_host(solver_ops_of<Wagner<V>>, host_wagner, numbered_searches(puzzle_blank(&algo), 4)),
        3);
}

struct SmallWide : VariantDefaults, WideRecords {
    static constexpr int slots = 704, pairs = 896, last_pairs = 640, bin_bits = 5;
};

// Like 192,7: the trails outgrow the records, and the next nonce's digests are computed early.
struct WideLinked : SmallWide {
    static constexpr int n = 128, k = 7, leaf_bits = 17, bucket_bits = 8;
    static constexpr int early_warps = 4, early_rounds = 4;
};

// Like BeamHash I and ZelHash.
struct WideSummed : SmallWide {
    static constexpr int n = 90, k = 5, leaf_bits = 16, bucket_bits = 7, header_bytes = 32, nonce_bytes = 8;
    static constexpr bool summed = true, fuses_leaves = false;
    static constexpr int early_warps = 2, early_rounds = 2;
};

// Like BeamHash II.
struct WideBlanked : WideSummed {
    static constexpr int blank_bits = 6, leaf_bits = 13, leaf_slots = 112, leaf_pairs = 1408, early_warps = 0;
};

// A short list's size varies more from nonce to nonce, so its buckets get more room. The last round drops two
// nodes that come from one bucket, which with so few buckets is one solution in 32: the searches of these
// tests have no such solution.
struct SmallNarrow : VariantDefaults, NarrowRecords {
    static constexpr int leaf_bits = 16, bucket_bits = 5, slots = 3072, pairs = 3584;
};

// Like 144,5: the upper layers cut 5 bits off the hash, and the last two rounds make the next leaves.
struct NarrowCut : SmallNarrow {
    static constexpr int n = 90, k = 5, record_bytes[] = {12, 12, 8, 5, 4};
    static constexpr int hashing_warps[] = {0, 0, 0, 9, 4};
};

// Like 192,7: layer 1 is not kept, and a kernel of its own makes the leaves that the rounds have left.
struct NarrowTwoLinks : SmallNarrow {
    static constexpr int n = 120, k = 7, record_bytes[] = {16, 16, 12, 10, 8, 6, 5}, lowest_kept = 2;
    static constexpr int hashing_warps[] = {0, 0, 0, 0, 2, 3, 4};
    static constexpr int slots = 2560, pairs = 3072; // more would not fit a real card's 48 KiB in recovery
};

// Like BeamHash I and ZelHash.
struct NarrowSummed : SmallNarrow {
    static constexpr int n = 90, k = 5, record_bytes[] = {20, 16, 12, 10, 6};
    static constexpr int header_bytes = 32, nonce_bytes = 8;
    static constexpr bool summed = true;
};

// Like BeamHash II.
struct NarrowBlanked : NarrowSummed {
    static constexpr int blank_bits = 6, leaf_bits = 13, leaf_slots = 352, leaf_pairs = 3584;
};

} // namespace

START_TEST(wide_records)
{
    check_variant<WideLinked>();
    check_variant<WideSummed>();
    check_variant<WideBlanked>();
}
END_TEST

START_TEST(narrow_records_that_cut_the_hash)
{
    check_variant<NarrowCut>();
}
END_TEST

START_TEST(narrow_records_with_two_links)
{
    check_variant<NarrowTwoLinks>();
}
END_TEST

START_TEST(narrow_records_of_summed_and_blanked_leaves)
{
    check_variant<NarrowSummed>();
    check_variant<NarrowBlanked>();
}
END_TEST

SUITE("wagner", wide_records, narrow_records_that_cut_the_hash, narrow_records_with_two_links,
      narrow_records_of_summed_and_blanked_leaves)
