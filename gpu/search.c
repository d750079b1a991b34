#include "gpu/search.h"

#include <stdlib.h>

#include "gpu/base/bytes.h"

// With 16 hits expected, the chance of more than HITS_MAX is below 10^-60.
enum { HITS_EXPECTED_MAX = 16, NONCE_ALIGNMENT = 4096 };

struct searcher *searcher_create(const struct solver_setup *setup, struct dataset_store *datasets)
{
    struct searcher *searcher = must(calloc(1, sizeof *searcher));
    searcher->setup = *setup;
    searcher->datasets = datasets;
    return searcher;
}

const struct task *searcher_newest(const struct searcher *searcher)
{
    return &searcher->tasks[(searcher->oldest + searcher->in_flight - 1) % IN_FLIGHT_MAX];
}

void searcher_drop_solver(struct searcher *searcher)
{
    if (searcher->solver)
        searcher->solver->ops->destroy(searcher->solver);
    searcher->solver = NULL;
    for (; searcher->in_flight; searcher->in_flight--)
        job_release(searcher_newest(searcher)->job);
}

void searcher_destroy(struct searcher *searcher)
{
    searcher_drop_solver(searcher);
    dataset_store_release(searcher->datasets, searcher->setup.dataset);
    job_release(searcher->collected.job);
    free(searcher);
}

static bool dataset_suits(const struct dataset *dataset, const struct puzzle *puzzle)
{
    return dataset ? dataset->algo == puzzle->algo && dataset->epoch == puzzle->epoch
                   : !puzzle->algo->dataset;
}

enum need searcher_need(const struct searcher *searcher, const struct puzzle *puzzle)
{
    const struct solver_setup *setup = &searcher->setup;
    if (!searcher->solver || setup->algo != puzzle->algo || !dataset_suits(setup->dataset, puzzle))
        return NEED_SOLVER;
    return searcher->is_retargeted && setup->period == puzzle_period(puzzle) ? NEED_NOTHING : NEED_RETARGET;
}

bool searcher_check_room(struct searcher *searcher, const struct puzzle *puzzle, struct error *error)
{
    struct solver_setup setup = searcher->setup;
    setup.algo = puzzle->algo;
    if (!setup.device->is_gpu || !setup.algo->gpu_bytes)
        return true;
    size_t room = searcher->room_bytes ? searcher->room_bytes : setup.device->memory_bytes;
    if (solver_check_memory(&setup, setup.algo->gpu_bytes(puzzle), room, error))
        return true;
    // Another program may free memory later. With no solver to lose, the next try can ask the card again.
    if (!searcher->solver)
        searcher->room_bytes = 0;
    return false;
}

static bool make_solver(struct searcher *searcher, const struct puzzle *puzzle, struct error *error)
{
    struct solver_setup *setup = &searcher->setup;
    searcher_drop_solver(searcher);
    setup->algo = puzzle->algo;
    if (!dataset_suits(setup->dataset, puzzle)) {
        dataset_store_release(searcher->datasets, setup->dataset);
        setup->dataset = NULL;
    }
    if (setup->algo->dataset && !setup->dataset) {
        setup->dataset = dataset_store_acquire(searcher->datasets, setup, puzzle->epoch, error);
        if (!setup->dataset)
            return false;
    }
    searcher->solver = searcher->create_solver
                           ? searcher->create_solver(setup, searcher->solver_context, error)
                           : solver_create(setup, error);
    if (searcher->solver)
        searcher->room_bytes = searcher->solver->room_bytes;
    return searcher->solver != NULL;
}

static bool retarget(struct searcher *searcher, struct error *error)
{
    if (solver_retarget(searcher->solver, searcher->setup.period, error))
        return true;
    if (error->kind != ERROR_CANCELLED)
        searcher_drop_solver(searcher);
    return false;
}

bool searcher_prepare(struct searcher *searcher, const struct puzzle *puzzle, struct error *error)
{
    if (!searcher_check_room(searcher, puzzle, error))
        return false;
    bool keeps_solver = searcher_need(searcher, puzzle) == NEED_RETARGET;
    searcher->setup.period = puzzle_period(puzzle);
    searcher->is_retargeted = keeps_solver ? retarget(searcher, error) : make_solver(searcher, puzzle, error);
    return searcher->is_retargeted;
}

uint32_t searcher_batch(const struct searcher *searcher, const struct hash256 *target)
{
    double most = HITS_EXPECTED_MAX * target_work(target);
    if (most >= searcher->solver->batch)
        return searcher->solver->batch;
    return most < NONCE_ALIGNMENT ? (uint32_t)most : (uint32_t)most / NONCE_ALIGNMENT * NONCE_ALIGNMENT;
}

bool searcher_queue(struct searcher *searcher, const struct task *task, struct error *error)
{
    struct task *kept = &searcher->tasks[(searcher->oldest + searcher->in_flight++) % IN_FLIGHT_MAX];
    *kept = *task;
    kept->search.puzzle.dataset = searcher->setup.dataset;
    job_retain(kept->job);
    return searcher->solver->ops->queue(searcher->solver, &kept->search, error);
}

bool searcher_collect(struct searcher *searcher, struct error *error)
{
    struct candidates found = {0};
    if (!searcher->solver->ops->collect(searcher->solver, &found, error))
        return false;
    job_release(searcher->collected.job);
    searcher->collected = searcher->tasks[searcher->oldest];
    searcher->oldest = (searcher->oldest + 1) % IN_FLIGHT_MAX;
    searcher->in_flight--;

    unsigned kept = LESSER(found.count, HITS_MAX);
    if (kept)
        memcpy(searcher->words, found.words,
               kept * searcher->setup.algo->candidate_words * sizeof *found.words);
    searcher->candidates = found;
    searcher->candidates.words = searcher->words;
    searcher->candidates.count = kept;
    searcher->candidates.lost += found.count - kept;
    return true;
}

// Returns the flaw, or NULL for a valid candidate.
static const char *check_candidate(const struct search *search, uint32_t *words, struct proof *proof,
                                   struct hash256 *hash)
{
    const struct algo *algo = search->puzzle.algo;
    bool is_hit = algo_is_hash_search(algo);
    if (is_hit && *words >= search->count)
        return "range: the nonce is outside the search";
    *proof = (struct proof){.puzzle = search->puzzle};
    algo->encode(words, proof);
    enum flaw flaw = algo->verify(proof, hash);
    if (flaw != FLAW_NONE)
        return flaw_text(flaw);
    return is_hit && load_be32(hash->bytes) > load_be32(search->target.bytes) ? "target: the hash is above it"
                                                                              : NULL;
}

struct check_result searcher_check(struct searcher *searcher, proof_handler *handler, void *context)
{
    const struct search *search = &searcher->collected.search;
    struct check_result checked = {.lost = searcher->candidates.lost};
    struct hash256 seen[HITS_MAX];
    for (unsigned i = 0; i < searcher->candidates.count; i++) {
        struct proof proof;
        struct hash256 *hash = &seen[checked.valid];
        const char *flaw =
            check_candidate(search, searcher->words + i * search->puzzle.algo->candidate_words, &proof, hash);
        if (flaw) {
            checked.invalid++;
            checked.flaw = flaw;
            continue;
        }
        const struct hash256 *first_equal = seen;
        while (memcmp(first_equal, hash, sizeof *hash) != 0)
            first_equal++;
        if (first_equal != hash) // a repeat of an earlier candidate
            continue;
        checked.valid++;
        proof.puzzle.dataset = NULL; // the proof may outlast it
        if (handler)
            handler(context, &proof, hash);
    }
    return checked;
}

bool searcher_run(struct searcher *searcher, const struct search *search, proof_handler *handler,
                  void *context, struct check_result *checked, struct error *error)
{
    struct task task = {.search = *search};
    *checked = (struct check_result){0};
    for (uint32_t left = search->count; left; left -= task.search.count) {
        if (left < search->count)
            search->puzzle.algo->advance(&task.search.puzzle, task.search.count);
        task.search.count = LESSER(left, searcher_batch(searcher, &search->target));
        if (!searcher_queue(searcher, &task, error) || !searcher_collect(searcher, error))
            return false;
        struct check_result part = searcher_check(searcher, handler, context);
        checked->valid += part.valid;
        checked->invalid += part.invalid;
        checked->lost += part.lost;
        checked->flaw = part.flaw ? part.flaw : checked->flaw;
    }
    return true;
}
