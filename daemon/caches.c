#include "daemon/caches.h"

#include <stdlib.h>

#include "daemon/system/log.h"
#include "daemon/system/thread.h"
#include "gpu/solver.h"

// A slot with users but no cache is being built. A thread holds one cache at most, so there is always room.
struct slot {
    const struct algo *algo;
    unsigned epoch, users;
    struct ethash_cache *cache;
};

struct caches {
    uv_mutex_t lock;
    uv_cond_t built;
    struct slot slots[DEVICES_MAX];
};

struct caches *caches_create(void)
{
    struct caches *caches = must(calloc(1, sizeof *caches));
    lock_init(&caches->lock, &caches->built);
    return caches;
}

void caches_destroy(struct caches *caches)
{
    lock_destroy(&caches->lock, &caches->built);
    free(caches);
}

// The epoch's slot, or else a free one.
static struct slot *find_slot(struct caches *caches, const struct algo *algo, unsigned epoch)
{
    struct slot *vacant = NULL;
    for (struct slot *slot = caches->slots; slot < caches->slots + DEVICES_MAX; slot++)
        if (!slot->users)
            vacant = slot;
        else if (slot->algo == algo && slot->epoch == epoch)
            return slot;
    return must(vacant);
}

const struct ethash_cache *caches_acquire(struct caches *caches, const struct algo *algo, unsigned epoch,
                                          bool (*cancelled)(void *), void *context, struct error *error)
{
    uv_mutex_lock(&caches->lock);
    struct slot *slot;
    while ((slot = find_slot(caches, algo, epoch))->users && !slot->cache && !cancelled(context))
        wait_at_most(&caches->built, &caches->lock, 0.05);

    struct ethash_cache *cache = slot->cache;
    if (cache) {
        slot->users++;
    } else if (slot->users) {
        fail(error, "cancelled");
    } else {
        *slot = (struct slot){.algo = algo, .epoch = epoch, .users = 1};
        uv_mutex_unlock(&caches->lock);
        log_info("building the cache of %s epoch %u", algo->title, epoch);
        cache = ethash_cache_build(algo, epoch, cancelled, context, error);
        uv_mutex_lock(&caches->lock);
        slot->cache = cache;
        slot->users = cache ? 1 : 0;
        uv_cond_broadcast(&caches->built);
    }
    uv_mutex_unlock(&caches->lock);
    return cache;
}

void caches_release(struct caches *caches, const struct ethash_cache *cache)
{
    if (!cache)
        return;
    uv_mutex_lock(&caches->lock);
    struct slot *slot = find_slot(caches, cache->algo, cache->epoch);
    if (--slot->users == 0) {
        free(slot->cache);
        slot->cache = NULL;
    }
    uv_mutex_unlock(&caches->lock);
}
