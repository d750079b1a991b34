// The Equihash variants, each described for the one solver in wagner.cuh.
#include "gpu/kernels/wagner.cuh"

namespace
{

struct Equihash144 : VariantDefaults {
    static constexpr int n = 144, k = 5, leaf_bits = 25, bucket_bits = 16;
    static constexpr int early_warps = 2, early_rounds = 2;
};

struct Equihash192 : VariantDefaults {
    static constexpr int n = 192, k = 7, leaf_bits = 25, bucket_bits = 16;
    static constexpr int early_warps = 4, early_rounds = 4;
};

struct LeanEquihash144 : Equihash144 {
    static constexpr bool lean = true;
    static constexpr int early_warps = 0;
};

// Its spare table is too small for leaves, and a fourth wide one would not fit a 4 GB card.
struct LeanEquihash192 : Equihash192 {
    static constexpr bool lean = true, fuses_leaves = false;
    static constexpr int early_warps = 0;
};

struct ZelHash : VariantDefaults {
    static constexpr int n = 125, k = 4, leaf_bits = 26, bucket_bits = 17;
    // Leaves in the last round would take a third table, and the search would no longer fit a 6 GB card.
    static constexpr bool summed = true, fuses_leaves = false;
};

struct BeamHash1 : ZelHash {
    static constexpr int n = 150, k = 5, header_bytes = 32, nonce_bytes = 8;
    static constexpr int early_warps = 2, early_rounds = 2;
};

// An eighth of the leaves, 16 to each value of the first digit.
struct BeamHash2 : BeamHash1 {
    static constexpr int blank_bits = 6, leaf_bits = 23, leaf_slots = 112, leaf_pairs = 1408, early_warps = 0;
};

// Each round doubles the relative spread of the list's size: after eight it is a tenth.
struct Equihash200 : VariantDefaults {
    static constexpr int n = 200, k = 9, leaf_bits = 21, bucket_bits = 12, bin_bits = 8;
    static constexpr int slots = 704, pairs = 896, last_pairs = 640;
};

struct Equihash96 : VariantDefaults {
    static constexpr int n = 96, k = 5, leaf_bits = 17, bucket_bits = 8, bin_bits = 6;
    static constexpr int slots = 640, pairs = 832, last_pairs = 576;
};

} // namespace

const solver_ops cuda_equihash144_5 = solver_ops_of<Wagner<Equihash144>>;
const solver_ops cuda_equihash192_7 = solver_ops_of<Wagner<Equihash192>>;
const solver_ops cuda_lean_equihash144_5 = solver_ops_of<Wagner<LeanEquihash144>>;
const solver_ops cuda_lean_equihash192_7 = solver_ops_of<Wagner<LeanEquihash192>>;
const solver_ops cuda_beamhash1 = solver_ops_of<Wagner<BeamHash1>>;
const solver_ops cuda_equihash200_9 = solver_ops_of<Wagner<Equihash200>>;
const solver_ops cuda_equihash125_4 = solver_ops_of<Wagner<ZelHash>>;
const solver_ops cuda_beamhash2 = solver_ops_of<Wagner<BeamHash2>>;
const solver_ops cuda_equihash96_5 = solver_ops_of<Wagner<Equihash96>>;
