#include "daemon/workers/device_slot.h"

#include <string.h>

#include "daemon/health/card_lost.h"
#include "daemon/system/log.h"
#include "gpu/base/clock.h"

// The longest window over which twins are compared. Two of them pass before a warning.
static const double twin_window_seconds = 5;

struct device_slot device_slot_start(const struct device_list *list, size_t place, unsigned id,
                                     const struct worker_shared *shared,
                                     const struct worker_settings *settings)
{
    struct device *device = must(malloc(sizeof *device));
    *device = list->devices[place];
    struct device_slot slot = {
        .device = device, .id = id, .reading = READING_UNKNOWN, .speed = {.device = device}};
    if (list->missing[place] || list->unusable[place]) {
        slot.stats.state = list->unusable[place] ? WORKER_UNUSABLE : WORKER_LOST;
        slot.stats.is_past_help = !list->unusable[place];
        memcpy(slot.stats.reason, list->reasons[place], REASON_SIZE);
        log_error("%s is %s: %s", device_title(device).text, worker_state_name(slot.stats.state),
                  slot.stats.reason);
        return slot;
    }
    slot.worker = worker_start(shared, device, id, settings);
    slot.stats = worker_get_stats(slot.worker);
    slot.sensors = device->is_gpu ? sensor_thread_start(device) : NULL;
    return slot;
}

bool device_slot_suits(const struct device_slot *slot, const struct device_list *list, size_t place)
{
    const struct device *device = &list->devices[place];
    if (strcmp(device->label, slot->device->label) != 0 || strcmp(device->uuid, slot->device->uuid) != 0 ||
        device->threads != slot->device->threads)
        return false;
    if (slot->worker) // which keeps looking for a card that is missing
        return !list->unusable[place];
    return (list->missing[place] || list->unusable[place]) &&
           strcmp(list->reasons[place], slot->stats.reason) == 0;
}

void device_slot_refresh(struct device_slot *slot, const struct config *config)
{
    if (!slot->worker)
        return;
    struct worker_stats *stats = &slot->stats;
    *stats = worker_get_stats(slot->worker);
    slot->rate = hashrate_update(&slot->hashrate, stats, clock_now());
    // Short breaks between searches do not start the windows again.
    recent_speed_update(&slot->speed,
                        stats->memory_bytes && stats->state <= WORKER_MINING ? stats->algo : NULL,
                        stats->nonces, stats->seconds, LESSER(config->gpu_timeout, twin_window_seconds));
    if (stats->state == WORKER_HOT)
        snprintf(stats->reason, REASON_SIZE, "%s", slot->temperature_limit.reason);
    else if (stats->state == WORKER_MINING && slot->is_slow)
        snprintf(stats->reason, REASON_SIZE, "%s", slot->slowness);
}

void device_slot_check_heat(struct device_slot *slot, const struct config *config)
{
    if (!slot->worker)
        return;
    struct sensor_sample sample = sensor_thread_read(slot->sensors);
    slot->reading = sample.reading;
    worker_set_hot(slot->worker, temperature_limit_update(&slot->temperature_limit, config, slot->device,
                                                          &sample, clock_now()));
}

void device_slots_compare(struct device_slot *slots, size_t count)
{
    struct recent_speed speeds[DEVICES_MAX];
    for (size_t i = 0; i < count; i++)
        speeds[i] = slots[i].speed;
    for (size_t i = 0; i < count; i++) {
        struct device_slot *slot = &slots[i];
        double fraction;
        const struct device *twin = slowdown_faster_twin(speeds, count, i, &fraction);
        if (twin)
            snprintf(slot->slowness, sizeof slot->slowness,
                     "it runs at %.0f%% of the speed of %s, which is the same model", 100 * fraction,
                     twin->label);
        if (twin && !slot->is_slow)
            log_warning("%s is slow: %s. `adit status` shows its clocks, and what throttles it",
                        device_title(slot->device).text, slot->slowness);
        else if (!twin && slot->is_slow && !isnan(fraction))
            log_info("%s is no longer slow", device_title(slot->device).text);
        slot->is_slow = twin != NULL;
    }
}

// Several workers may share a card.
static bool card_is_reported(const struct device_slot *slots, size_t count, const struct device *card)
{
    for (size_t i = 0; *card->uuid && i < count; i++)
        if (slots[i].loss_is_reported && strcmp(slots[i].device->uuid, card->uuid) == 0)
            return true;
    return false;
}

void device_slots_report_losses(struct device_slot *slots, size_t count, const struct config *config)
{
    for (struct device_slot *slot = slots; *config->on_card_lost && slot < slots + count; slot++) {
        bool is_lost = slot->device->is_gpu && slot->stats.is_past_help;
        if (is_lost && !slot->loss_is_reported && !card_is_reported(slots, count, slot->device))
            card_lost_report(config->on_card_lost, config->state_dir, slot->device, slot->stats.reason,
                             slot->stats.has_worked);
        slot->loss_is_reported = is_lost;
    }
}

void device_slot_ask_to_stop(struct device_slot *slot)
{
    if (slot->worker)
        worker_ask_to_stop(slot->worker);
    if (slot->sensors)
        sensor_thread_ask_to_stop(slot->sensors);
}

bool device_slot_has_ended(const struct device_slot *slot)
{
    return (!slot->worker || worker_get_stats(slot->worker).has_ended) &&
           (!slot->sensors || sensor_thread_has_ended(slot->sensors));
}

void device_slot_destroy(struct device_slot *slot)
{
    if (slot->worker)
        worker_destroy(slot->worker);
    if (slot->sensors)
        sensor_thread_destroy(slot->sensors);
    free(slot->device);
}
