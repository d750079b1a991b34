#include "gpu/dataset_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { WAIT_NANOSECONDS = 50 * 1000 * 1000 };

// A slot with users but no dataset is being built. There is a slot for each device, so one is always free.
struct slot {
    const struct algo *algo;
    unsigned epoch, users;
    struct dataset *dataset;
};

struct dataset_store {
    uv_mutex_t lock;
    uv_cond_t built;
    struct slot slots[DEVICES_MAX];
};

struct dataset_store *dataset_store_create(void)
{
    struct dataset_store *store = must(calloc(1, sizeof *store));
    bool failed = uv_mutex_init(&store->lock) || uv_cond_init(&store->built);
    return must(failed ? NULL : store);
}

void dataset_store_destroy(struct dataset_store *store)
{
    uv_cond_destroy(&store->built);
    uv_mutex_destroy(&store->lock);
    free(store);
}

// The epoch's slot, or else a free one.
static struct slot *find_slot(struct dataset_store *store, const struct algo *algo, unsigned epoch)
{
    struct slot *vacant = NULL;
    for (struct slot *slot = store->slots; slot < store->slots + DEVICES_MAX; slot++)
        if (!slot->users)
            vacant = slot;
        else if (slot->algo == algo && slot->epoch == epoch)
            return slot;
    return must(vacant);
}

static struct dataset *build(const struct solver_setup *setup, unsigned epoch, struct error *error)
{
    char line[128];
    snprintf(line, sizeof line, "building the %s of %s epoch %u", setup->algo->dataset->name,
             setup->algo->title, epoch);
    setup->say(setup->context, line);
    return dataset_build(setup->algo, epoch, setup->cancelled, setup->context, error);
}

const struct dataset *dataset_store_acquire(struct dataset_store *store, const struct solver_setup *setup,
                                            unsigned epoch, struct error *error)
{
    uv_mutex_lock(&store->lock);
    struct slot *slot = find_slot(store, setup->algo, epoch);
    while (slot->users && !slot->dataset && !setup->cancelled(setup->context)) {
        uv_cond_timedwait(&store->built, &store->lock, WAIT_NANOSECONDS);
        slot = find_slot(store, setup->algo, epoch);
    }

    struct dataset *dataset = slot->dataset;
    if (dataset) {
        slot->users++;
    } else if (slot->users) {
        fail_as(error, ERROR_CANCELLED, "cancelled");
    } else {
        *slot = (struct slot){.algo = setup->algo, .epoch = epoch, .users = 1};
        uv_mutex_unlock(&store->lock);
        dataset = build(setup, epoch, error);
        uv_mutex_lock(&store->lock);
        slot->dataset = dataset;
        slot->users = dataset ? 1 : 0;
        uv_cond_broadcast(&store->built);
    }
    uv_mutex_unlock(&store->lock);
    return dataset;
}

void dataset_store_release(struct dataset_store *store, const struct dataset *dataset)
{
    if (!dataset)
        return;
    uv_mutex_lock(&store->lock);
    struct slot *slot = find_slot(store, dataset->algo, dataset->epoch);
    if (--slot->users == 0) {
        dataset_free(slot->dataset);
        slot->dataset = NULL;
    }
    uv_mutex_unlock(&store->lock);
}
