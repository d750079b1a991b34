#include "daemon/solver_process/gpu_listing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "daemon/solver_process/child_process.h"
#include "daemon/solver_process/messages.h"

// The number of cards is not known beforehand, so places are tried one after the other until one is empty.
// While none has been found, the search gives up after this many.
enum { FRUITLESS_PLACES_MAX = 8, POLL_MILLISECONDS = 2 };

// The next place is tried once the last has answered, or has been silent for this long.
static const double stagger_seconds = 0.25;

// Once a card has been found, the silent ones get this long after the last answer, or as long again as that
// answer took.
static const double straggler_seconds = 5;

struct probe {
    struct child child; // its socket is open until it has answered
    enum gpu_presence presence;
    struct device gpu;
    struct error error;
};

// The cards of one vendor.
struct listing {
    enum gpu_vendor vendor;
    struct probe probes[DEVICES_MAX];
    size_t started;
    size_t end;        // the first place that is known to be empty, or DEVICES_MAX
    size_t found;      // cards that can be used
    size_t identified; // those, and the broken ones whose identity is known
    double last_start, last_answer;
    struct reply reply;
};

static bool is_silent(const struct probe *probe)
{
    return probe->child.socket >= 0;
}

static void start_probe(struct listing *listing)
{
    struct probe *probe = &listing->probes[listing->started];
    probe->presence = GPU_BROKEN;
    probe->gpu = (struct device){.is_gpu = true,
                                 .vendor = listing->vendor,
                                 .ordinal = (int)listing->started++,
                                 .name = "unknown card"};
    if (child_start(&probe->child, "adit-list", &probe->error))
        request_send(probe->child.socket, &(struct request){.kind = REQUEST_OPEN, .open = probe->gpu}, -1);
}

// Returns whether the probe has answered just now.
static bool read_answer(struct listing *listing, size_t place)
{
    struct probe *probe = &listing->probes[place];
    const struct reply *reply = &listing->reply;
    enum receipt receipt =
        is_silent(probe) ? reply_receive(probe->child.socket, &listing->reply, 0) : RECEIVED_NOTHING;
    if (receipt == RECEIVED_NOTHING)
        return false;
    if (receipt != RECEIVED_REPLY || reply->kind != REPLY_OPENED) {
        child_kill(&probe->child);
        fail(&probe->error, "found a driver that crashes as it opens the card; it needs a reboot: see the "
                            "driver's lines in `journalctl -k`");
        return true;
    }
    child_hang_up(&probe->child);
    probe->presence = reply->opened.presence;
    if (probe->presence != GPU_ABSENT) {
        probe->gpu = reply->opened.gpu;
        probe->gpu.ordinal = (int)place;
        listing->identified += *probe->gpu.uuid != '\0';
    }
    if (probe->presence == GPU_PRESENT)
        listing->found++;
    else
        probe->error = reply->opened.error;
    if (probe->presence == GPU_ABSENT)
        listing->end = LESSER(listing->end, place);
    return true;
}

static size_t places_to_try(const struct listing *listing)
{
    return LESSER(listing->end, listing->identified + FRUITLESS_PLACES_MAX);
}

// Reads what has come, and starts the next probe if that is due. Returns whether the listing is complete.
static bool take_step(struct listing *listing, double now, double patience)
{
    bool any_silent = false;
    for (size_t place = 0; place < LESSER(listing->started, listing->end); place++) {
        if (read_answer(listing, place))
            listing->last_answer = now;
        any_silent |= is_silent(&listing->probes[place]);
    }
    if (listing->started >= places_to_try(listing))
        return !any_silent || now >= listing->last_answer + patience;
    if (!listing->started || !is_silent(&listing->probes[listing->started - 1]) ||
        now >= listing->last_start + stagger_seconds) {
        listing->last_start = now;
        start_probe(listing);
    }
    return false;
}

// Returns the seconds that it took.
static double run_probes(struct listing listings[VENDOR_COUNT], double seconds)
{
    for (struct wait_clock clock = {0};; uv_sleep(POLL_MILLISECONDS)) {
        double now = wait_clock_read(&clock);
        bool is_complete = true;
        for (struct listing *listing = listings; listing < listings + VENDOR_COUNT; listing++)
            is_complete &= take_step(
                listing, now, listing->found ? fmax(straggler_seconds, listing->last_answer) : seconds);
        if (is_complete)
            return now;
    }
}

static void add_card(struct device_list *gpus, const struct probe *probe)
{
    bool is_broken = probe->presence != GPU_PRESENT;
    if (gpus->count == DEVICES_MAX || (is_broken && probe->gpu.is_integrated))
        return;
    device_list_add(gpus, &probe->gpu, is_broken ? probe->error.text : NULL);
    gpus->unusable[gpus->count - 1] = is_broken && probe->error.kind == ERROR_UNSUPPORTED;
}

// Ends the listing's children, and adds its cards to `gpus`.
static void finish(struct listing *listing, double seconds_taken, struct device_list *gpus)
{
    // Without an empty place, the failures after the last card that was found may be the driver's own.
    size_t count = LESSER(listing->started, listing->end);
    while (listing->end > listing->started && count && !*listing->probes[count - 1].gpu.uuid)
        count--;
    for (size_t place = 0; place < listing->started; place++) {
        struct probe *probe = &listing->probes[place];
        if (is_silent(probe)) {
            fail(&probe->error,
                 "found a driver that has not opened the card in %.0f s; if %s hangs too, a card fell off "
                 "the bus and the rig needs a reboot; if it is only slow, raise --gpu-timeout",
                 seconds_taken, listing->vendor == VENDOR_AMD ? "clinfo" : "nvidia-smi");
            child_kill(&probe->child);
        }
        child_release(&probe->child);
        if (place < count)
            add_card(gpus, probe);
    }
}

bool gpu_listing_make(struct device_list *gpus, double seconds, struct error *error)
{
    struct listing *listings = must(calloc(VENDOR_COUNT, sizeof *listings));
    for (enum gpu_vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        listings[vendor].vendor = vendor;
        listings[vendor].end = DEVICES_MAX;
    }
    double seconds_taken = run_probes(listings, seconds);

    // A card that is there but broken says more about what is wrong than a vendor that has none.
    const struct probe *telling = listings->probes;
    size_t found = 0;
    gpus->count = 0;
    for (struct listing *listing = listings; listing < listings + VENDOR_COUNT; listing++) {
        finish(listing, seconds_taken, gpus);
        found += listing->found;
        if (telling->presence == GPU_ABSENT && listing->probes->presence == GPU_BROKEN &&
            !listing->probes->gpu.is_integrated)
            telling = listing->probes;
    }
    if (!found)
        *error = telling->error;
    free(listings);
    return found > 0;
}
