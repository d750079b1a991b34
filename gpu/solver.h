// The interface of every solver, on a GPU or on the host. One thread owns a solver from create to destroy.
#pragma once

#include "gpu/base/error.h"
#include "gpu/pow/algo.h"
#include "gpu/pow/dataset.h"

enum { SOLVER_DEPTH_MAX = 8, HITS_MAX = 128, DEVICES_MAX = 64, MIB = 1 << 20 };

enum gpu_vendor { VENDOR_NVIDIA, VENDOR_AMD, VENDOR_COUNT };

struct device {
    bool is_gpu;
    enum gpu_vendor vendor;
    bool is_integrated; // part of the CPU
    unsigned threads;   // the CPU's
    int ordinal;        // the GPU's place among its vendor's
    char label[16];     // "gpu0" or "cpu"
    char name[256];
    char pci[16];   // as in "0000:0a:00.0"
    char uuid[48];  // as nvidia-smi or rocminfo prints it; "PCI-" and the address for a card without one
    char chip[16];  // as in "sm_90" or "gfx1100"
    int capability; // NVIDIA's compute capability, as in 86; 0 for AMD's cards
    int multiprocessors;
    size_t memory_bytes;
    size_t shared_bytes; // the most that one block may have
};

struct solver_setup {
    const struct algo *algo;
    const struct device *device;
    const struct dataset *dataset; // for an algorithm that has one; it outlasts the solver
    uint64_t period;               // for an algorithm that has periods: the first to be searched
    const char *layout;            // NULL for the fastest that fits
    size_t memory_limit;           // bytes; 0 for none
    size_t shared_limit;           // bytes a block; 0 for none

    // Long work asks this often, from any thread, which also shows that the solver is alive. Once it is true,
    // a search may end early and find nothing, and `create` and `retarget` may fail with ERROR_CANCELLED.
    bool (*cancelled)(void *context);
    // A line for the log, from the solver's own thread.
    void (*say)(void *context, const char *text);
    void *context;
};

// `count` nonces from the puzzle's on, with no carry out of the low 32 bits of their number. A hash search
// reports up to HITS_MAX whose hashes meet the target in the first 32 bits. Solvers that find solutions take
// one nonce and ignore the target.
struct search {
    struct puzzle puzzle;
    uint32_t count;
    struct hash256 target;
};

// What one search found, not yet checked. Each candidate has the algorithm's candidate_words, and the words
// last until the next call to the solver.
struct candidates {
    const uint32_t *words;
    unsigned count;
    unsigned lost;  // found, but there was no room for them
    bool cut_short; // by `cancelled`, or withdrawn before its launch
    // When a GPU worked on this search, measured by its own clock and given in seconds of uv_hrtime; zeros on
    // the CPU. Unless the GPU stood idle, the search began exactly as the one before it ended.
    double began, ended;
};

// The first member of each solver's own state.
struct solver {
    const struct solver_ops *ops;
    const char *layout;
    unsigned depth; // this many searches may be queued
    uint32_t batch; // the most nonces in one search
    size_t memory_bytes;
    size_t room_bytes; // the GPU's free memory just before this solver was made; 0 if unknown
    // Whether a search that is queued behind another begins in that one's last kernel. Such a solver launches
    // a search only when it knows the next, and runs other code for it than for a search on its own.
    bool overlaps;
};

// After `queue` or `collect` fails, the device is in an unknown state and only `destroy` may follow.
struct solver_ops {
    struct solver *(*create)(const struct solver_setup *setup, struct error *error);
    bool (*queue)(struct solver *solver, const struct search *search, struct error *error);
    // Sleeps until the oldest queued search is done.
    bool (*collect)(struct solver *solver, struct candidates *candidates, struct error *error);
    void (*destroy)(struct solver *solver);

    // Prepares for the searches of a period, and keeps the memory where it can. It is called with nothing
    // queued, the first time straight after `create`, and only for an algorithm that has periods. It may
    // change `memory_bytes`. After ERROR_CANCELLED another `retarget` may follow; after any other error only
    // `destroy`. NULL where a solver has nothing to prepare.
    bool (*retarget)(struct solver *solver, uint64_t period, struct error *error);
};

// One way to search for some algorithms on one kind of device.
struct solver_kind {
    const char *algos; // names, with spaces between
    bool on_gpu;
    const char *layout;
    const struct solver_ops *ops;
};

// The kinds that this build has for an algorithm, one after the other: pass NULL first. Ends with NULL.
const struct solver_kind *solver_next_kind(const struct algo *algo, bool on_gpu,
                                           const struct solver_kind *after);

// Where several layouts fit the device, this times each and keeps the fastest. Where none fits, the error is
// that of the layout that needs the least memory.
struct solver *solver_create(const struct solver_setup *setup, struct error *error);

bool solver_retarget(struct solver *solver, uint64_t period, struct error *error);

// Fails with ERROR_NO_ROOM, both figures and the cure. `room` is what the device has, before --max-memory.
bool solver_check_memory(const struct solver_setup *setup, size_t needed, size_t room, struct error *error);

// What a build brings, in gpu/backends.c. Tests link stand-ins in its place.

extern const struct solver_kind solver_kinds[]; // ends with a row of zeros

enum gpu_presence {
    GPU_ABSENT, // there is no card at that place, or no driver that could tell
    GPU_BROKEN, // there is one, but it cannot be used
    GPU_PRESENT,
};

// The first use of a GPU runtime in a process, which from then on has this one card. `gpu` comes with its
// `vendor`, and with its `uuid` or else its `ordinal`: its place in PCI order among that vendor's visible
// cards. This fills in the rest, and changes `ordinal` to the runtime's own number. Unless the card is
// present, `error` says why, and what cures it.
enum gpu_presence gpu_open(struct device *gpu, struct error *error);

// What the names of the environment variables start with that the GPU runtimes read, with spaces between.
extern const char gpu_environment[];
