// The Equihash variants, each described for the one solver in wagner.cuh. A layout's name says what its
// records are: `wide` has wide ones, and `lean` narrow ones.
#include "gpu/kernels/wagner.cuh"

namespace
{

struct Equihash144 : VariantDefaults {
    static constexpr int n = 144, k = 5, leaf_bits = 25;
};

struct Wide144 : Equihash144, WideRecords {
    static constexpr int bucket_bits = 16, early_warps = 2, early_rounds = 2;
};

// The last round hashes as much as its wait for memory hides on an RTX 3070, and the round before the rest.
struct Lean144 : Equihash144, NarrowRecords {
    static constexpr int bucket_bits = 14, record_bytes[] = {16, 16, 12, 8, 5};
    static constexpr int hashing_warps[] = {0, 0, 0, 16, 6};
};

struct Equihash192 : VariantDefaults {
    static constexpr int n = 192, k = 7, leaf_bits = 25;
};

struct Wide192 : Equihash192, WideRecords {
    static constexpr int bucket_bits = 16, early_warps = 4, early_rounds = 4;
};

struct Lean192 : Equihash192, NarrowRecords {
    static constexpr int bucket_bits = 14, record_bytes[] = {24, 24, 20, 16, 12, 8, 5}, lowest_kept = 2;
    static constexpr int hashing_warps[] = {0, 0, 0, 0, 12, 14, 6};
};

struct ZelHash : VariantDefaults {
    static constexpr int n = 125, k = 4, leaf_bits = 26;
    static constexpr bool summed = true;
};

// Leaves in the last round would take a third table, and the search would no longer fit a 6 GB card.
struct WideZelHash : ZelHash, WideRecords {
    static constexpr int bucket_bits = 17;
    static constexpr bool fuses_leaves = false;
};

// Only the last round hashes: any other would have two layers' lines open, which is 8 MiB.
struct LeanZelHash : ZelHash, NarrowRecords {
    static constexpr int bucket_bits = 15, record_bytes[] = {16, 16, 12, 6}, lowest_kept = 2;
    static constexpr int hashing_warps[] = {0, 0, 0, 16};
};

struct BeamHash1 : VariantDefaults {
    static constexpr int n = 150, k = 5, leaf_bits = 26, header_bytes = 32, nonce_bytes = 8;
    static constexpr bool summed = true;
};

struct WideBeamHash1 : BeamHash1, WideRecords {
    static constexpr int bucket_bits = 17, early_warps = 2, early_rounds = 2;
    static constexpr bool fuses_leaves = false;
};

// No round hashes: a table of their own for the leaves would not fit a 4 GB card.
struct LeanBeamHash1 : BeamHash1, NarrowRecords {
    static constexpr int bucket_bits = 15, record_bytes[] = {20, 16, 12, 10, 6};
};

// An eighth of the leaves, 16 to each value of the first digit.
struct BeamHash2 : BeamHash1 {
    static constexpr int blank_bits = 6, leaf_bits = 23;
};

struct WideBeamHash2 : BeamHash2, WideRecords {
    static constexpr int bucket_bits = 17, leaf_slots = 112, leaf_pairs = 1408;
    static constexpr bool fuses_leaves = false;
};

struct LeanBeamHash2 : BeamHash2, NarrowRecords {
    static constexpr int bucket_bits = 15, record_bytes[] = {16, 16, 12, 10, 6};
    static constexpr int leaf_slots = 320, leaf_pairs = 3072;
};

// Each round doubles the relative spread of the list's size: after eight it is a tenth.
struct Wide200 : VariantDefaults, WideRecords {
    static constexpr int n = 200, k = 9, leaf_bits = 21, bucket_bits = 12, bin_bits = 8;
    static constexpr int slots = 704, pairs = 896, last_pairs = 640;
};

struct Wide96 : VariantDefaults, WideRecords {
    static constexpr int n = 96, k = 5, leaf_bits = 17, bucket_bits = 8, bin_bits = 6;
    static constexpr int slots = 640, pairs = 832, last_pairs = 576;
};

} // namespace

const solver_ops cuda_equihash144_5 = solver_ops_of<Wagner<Wide144>>;
const solver_ops cuda_lean_equihash144_5 = solver_ops_of<Wagner<Lean144>>;
const solver_ops cuda_equihash192_7 = solver_ops_of<Wagner<Wide192>>;
const solver_ops cuda_lean_equihash192_7 = solver_ops_of<Wagner<Lean192>>;
const solver_ops cuda_equihash125_4 = solver_ops_of<Wagner<WideZelHash>>;
const solver_ops cuda_lean_equihash125_4 = solver_ops_of<Wagner<LeanZelHash>>;
const solver_ops cuda_beamhash1 = solver_ops_of<Wagner<WideBeamHash1>>;
const solver_ops cuda_lean_beamhash1 = solver_ops_of<Wagner<LeanBeamHash1>>;
const solver_ops cuda_beamhash2 = solver_ops_of<Wagner<WideBeamHash2>>;
const solver_ops cuda_lean_beamhash2 = solver_ops_of<Wagner<LeanBeamHash2>>;
const solver_ops cuda_equihash200_9 = solver_ops_of<Wagner<Wide200>>;
const solver_ops cuda_equihash96_5 = solver_ops_of<Wagner<Wide96>>;
