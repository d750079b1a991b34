// The interface of every solver, on a GPU or on the host. One thread owns a solver from create to destroy.
#pragma once

#include "gpu/base/error.h"
#include "gpu/pow/algo.h"

enum { SOLVER_DEPTH_MAX = 8, HITS_MAX = 128, DEVICES_MAX = 64, MIB = 1 << 20 };

struct device {
    bool is_gpu;
    unsigned threads; // the CPU's
    int ordinal;      // CUDA's number for the GPU
    char label[16];   // "gpu0" or "cpu"
    char name[256];
    char pci[16];  // as in "0000:0a:00.0"
    char uuid[48]; // as nvidia-smi prints it
    int capability;
    int multiprocessors;
    size_t memory_bytes;
    size_t shared_bytes; // the most that one block may have
};

struct solver_setup {
    const struct algo *algo;
    const struct device *device;
    const struct ethash_cache *cache; // the Ethash family's; it outlasts the solver
    const char *layout;               // NULL for the fastest that fits
    size_t memory_limit;              // bytes; 0 for none
    size_t shared_limit;              // bytes a block; 0 for none

    // Any thread may ask this during long work. Once it is true, a search may end early and find nothing.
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

// Candidates of the algorithm's candidate_words each, not yet checked. They last until the next call.
struct findings {
    const uint32_t *words;
    unsigned count;
    unsigned lost;  // found, but there was no room for them
    bool cut_short; // by `cancelled`
    // When a device that works on its own was at this search, in seconds of uv_hrtime; otherwise zeros.
    // Unless it stood idle, it began exactly as the search before ended.
    double began, ended;
};

// The first member of each solver's own state.
struct solver {
    const struct solver_ops *ops;
    const char *layout;
    unsigned depth; // this many searches may be queued
    uint32_t batch; // the most nonces in one search
    size_t memory_bytes;
    bool overlaps; // a search that follows another is begun inside it, by other code than a lone one
};

// After `queue` or `collect` fails, the device is in an unknown state and only `destroy` may follow.
struct solver_ops {
    struct solver *(*create)(const struct solver_setup *setup, struct error *error);
    bool (*queue)(struct solver *solver, const struct search *search, struct error *error);
    // Sleeps until the oldest queued search is done.
    bool (*collect)(struct solver *solver, struct findings *findings, struct error *error);
    void (*destroy)(struct solver *solver);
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

// Where several layouts fit the device, this times each and keeps the fastest.
struct solver *solver_create(const struct solver_setup *setup, struct error *error);

// What a build brings, in gpu/backends.c. Tests link stand-ins in its place.

extern const struct solver_kind solver_kinds[]; // ends with a row of zeros

// Lists the GPUs in the order of their PCI addresses. Fails, with the cure, where there is none.
bool gpus_list(struct device gpus[DEVICES_MAX], size_t *count, struct error *error);
