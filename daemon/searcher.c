#include "daemon/searcher.h"

#include <stdlib.h>

#include "daemon/system/log.h"
#include "gpu/base/bytes.h"

// With 16 hits expected, the chance of more than HITS_MAX is below 10^-60.
enum { HITS_EXPECTED_MAX = 16, NONCE_ALIGNMENT = 4096 };

static bool never(void *context)
{
    (void)context;
    return false;
}

static void say_to_log(void *searcher, const char *text)
{
    log_info("%s: %s", ((struct searcher *)searcher)->setup.device->label, text);
}

struct searcher *searcher_create(const struct config *config, const struct device *device,
                                 struct caches *caches)
{
    struct searcher *searcher = must(calloc(1, sizeof *searcher));
    searcher->caches = caches;
    searcher->setup = (struct solver_setup){
        .device = device,
        .layout = *config->layout ? config->layout : NULL,
        .memory_limit = config->max_memory_mib * MIB,
        .shared_limit = config->max_shared_memory_kib * 1024,
        .cancelled = never,
        .say = say_to_log,
        .context = searcher,
    };
    return searcher;
}

void searcher_drop_solver(struct searcher *searcher)
{
    if (searcher->solver)
        searcher->solver->ops->destroy(searcher->solver);
    searcher->solver = NULL;
    for (; searcher->in_flight; searcher->in_flight--)
        job_release(searcher->tasks[(searcher->oldest + searcher->in_flight - 1) % SOLVER_DEPTH_MAX].job);
}

void searcher_destroy(struct searcher *searcher)
{
    searcher_drop_solver(searcher);
    caches_release(searcher->caches, searcher->setup.cache);
    job_release(searcher->collected.job);
    free(searcher);
}

static bool cache_suits(const struct ethash_cache *cache, const struct puzzle *puzzle)
{
    return cache ? cache->algo == puzzle->algo && cache->epoch == puzzle->epoch : !puzzle->algo->epoch_blocks;
}

bool searcher_suits(const struct searcher *searcher, const struct puzzle *puzzle)
{
    return searcher->solver && searcher->setup.algo == puzzle->algo &&
           cache_suits(searcher->setup.cache, puzzle);
}

bool searcher_prepare(struct searcher *searcher, const struct puzzle *puzzle, struct error *error)
{
    struct solver_setup *setup = &searcher->setup;
    searcher_drop_solver(searcher);
    setup->algo = puzzle->algo;
    if (!cache_suits(setup->cache, puzzle)) {
        caches_release(searcher->caches, setup->cache);
        setup->cache = NULL;
        if (puzzle->algo->epoch_blocks &&
            !(setup->cache = caches_acquire(searcher->caches, puzzle->algo, puzzle->epoch, setup->cancelled,
                                            setup->context, error)))
            return false;
    }
    searcher->solver = solver_create(setup, error);
    return searcher->solver != NULL;
}

bool searcher_has_room(const struct searcher *searcher, unsigned launched_most)
{
    const struct solver *solver = searcher->solver;
    return searcher->in_flight < LESSER(launched_most + solver->overlaps, solver->depth);
}

unsigned searcher_launched(const struct searcher *searcher, uint64_t *nonces)
{
    unsigned launched = searcher->in_flight - (searcher->in_flight && searcher->solver->overlaps);
    *nonces = 0;
    for (unsigned i = 0; i < launched; i++)
        *nonces += searcher->tasks[(searcher->oldest + i) % SOLVER_DEPTH_MAX].search.count;
    return launched;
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
    struct task *kept = &searcher->tasks[(searcher->oldest + searcher->in_flight++) % SOLVER_DEPTH_MAX];
    *kept = *task;
    kept->search.puzzle.cache = searcher->setup.cache;
    job_retain(kept->job);
    return searcher->solver->ops->queue(searcher->solver, &kept->search, error);
}

bool searcher_collect(struct searcher *searcher, struct error *error)
{
    struct findings found = {0};
    if (!searcher->solver->ops->collect(searcher->solver, &found, error))
        return false;
    job_release(searcher->collected.job);
    searcher->collected = searcher->tasks[searcher->oldest];
    searcher->oldest = (searcher->oldest + 1) % SOLVER_DEPTH_MAX;
    searcher->in_flight--;

    unsigned kept = LESSER(found.count, HITS_MAX);
    if (kept)
        memcpy(searcher->words, found.words,
               kept * searcher->setup.algo->candidate_words * sizeof *found.words);
    searcher->findings = found;
    searcher->findings.words = searcher->words;
    searcher->findings.count = kept;
    searcher->findings.lost += found.count - kept;
    return true;
}

// Returns the flaw, or NULL for a valid candidate.
static const char *judge(const struct search *search, uint32_t *words, struct proof *proof,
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

struct yield searcher_check(struct searcher *searcher, proof_handler *handler, void *context)
{
    const struct search *search = &searcher->collected.search;
    struct yield yield = {.lost = searcher->findings.lost};
    struct hash256 seen[HITS_MAX];
    for (unsigned i = 0; i < searcher->findings.count; i++) {
        struct proof proof;
        struct hash256 *hash = &seen[yield.valid];
        const char *flaw =
            judge(search, searcher->words + i * search->puzzle.algo->candidate_words, &proof, hash);
        if (flaw) {
            yield.invalid++;
            yield.flaw = flaw;
            continue;
        }
        const struct hash256 *first = seen;
        while (memcmp(first, hash, sizeof *hash) != 0)
            first++;
        if (first != hash)
            continue;
        yield.valid++;
        proof.puzzle.cache = NULL; // the proof may outlast it
        if (handler)
            handler(context, &proof, hash);
    }
    return yield;
}

bool searcher_run(struct searcher *searcher, const struct search *search, proof_handler *handler,
                  void *context, struct yield *yield, struct error *error)
{
    struct task task = {.search = *search};
    *yield = (struct yield){0};
    for (uint32_t left = search->count; left; left -= task.search.count) {
        if (left < search->count)
            search->puzzle.algo->advance(&task.search.puzzle, task.search.count);
        task.search.count = LESSER(left, searcher_batch(searcher, &search->target));
        if (!searcher_queue(searcher, &task, error) || !searcher_collect(searcher, error))
            return false;
        struct yield part = searcher_check(searcher, handler, context);
        yield->valid += part.valid;
        yield->invalid += part.invalid;
        yield->lost += part.lost;
        yield->flaw = part.flaw ? part.flaw : yield->flaw;
    }
    return true;
}
