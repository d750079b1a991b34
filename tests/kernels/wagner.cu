// Each record plan of the Wagner solver, on parameters so small that the emulator solves them in a moment.
//
// A variant here differs from its model in gpu/kernels/equihash.cu in its sizes alone. With 9 fewer bucket
// bits than leaf bits, its buckets are as full as the model's.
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

struct Small : VariantDefaults {
    static constexpr int slots = 704, pairs = 896, last_pairs = 640, bin_bits = 5;
};

// Like 192,7: the trails outgrow the records, and the next nonce's digests are computed early.
struct Linked : Small {
    static constexpr int n = 128, k = 7, leaf_bits = 17, bucket_bits = 8;
    static constexpr int early_warps = 4, early_rounds = 4;
};

// Wide leaves and then narrow records, with the next leaves in the last round or after it.
struct Lean : Linked {
    static constexpr bool lean = true;
    static constexpr int early_warps = 0;
};

struct LeanUnfused : Lean {
    static constexpr bool fuses_leaves = false;
};

// Like BeamHash I and ZelHash.
struct Summed : Small {
    static constexpr int n = 90, k = 5, leaf_bits = 16, bucket_bits = 7, header_bytes = 32, nonce_bytes = 8;
    static constexpr bool summed = true, fuses_leaves = false;
    static constexpr int early_warps = 2, early_rounds = 2;
};

// Like BeamHash II.
struct Blanked : Summed {
    static constexpr int blank_bits = 6, leaf_bits = 13, leaf_slots = 112, leaf_pairs = 1408, early_warps = 0;
};

} // namespace

START_TEST(linked_trails_and_early_digests)
{
    check_variant<Linked>();
}
END_TEST

START_TEST(narrow_records)
{
    check_variant<Lean>();
    check_variant<LeanUnfused>();
}
END_TEST

START_TEST(summed_and_blanked_leaves)
{
    check_variant<Summed>();
    check_variant<Blanked>();
}
END_TEST

SUITE("wagner", linked_trails_and_early_digests, narrow_records, summed_and_blanked_leaves)
