#include "daemon/status/banner.h"

#include <pthread.h>
#include <time.h>

#include "daemon/system/log.h"
#include "gpu/runtime/sensors.h"
#include "version.h"

enum { DRIVER_WAIT_SECONDS = 2 };

struct driver_query {
    struct device card;
    struct reading reading;
};

static void *ask_driver(void *argument)
{
    struct driver_query *query = argument;
    sensors_read(&query->card, &query->reading, &(struct error){0});
    return NULL;
}

// A card that fell off the bus can block its driver for ever, so a thread asks. If it is late, it keeps its
// query, and the banner goes without this line.
static void log_driver(const struct device *card, struct driver_query *query)
{
    struct timespec deadline;
    pthread_t thread;
    query->card = *card;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += DRIVER_WAIT_SECONDS;
    if (pthread_create(&thread, NULL, ask_driver, query) != 0)
        return;
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
    else if (*query->reading.driver)
        log_info("driver: %s", query->reading.driver);
}

static void log_drivers(const struct device_list *list)
{
    static struct driver_query queries[VENDOR_COUNT];
    for (size_t i = 0; i < list->count; i++) {
        const struct device *device = &list->devices[i];
        if (device->is_gpu && !list->missing[i] && !queries[device->vendor].card.is_gpu)
            log_driver(device, &queries[device->vendor]);
    }
}

static const char *describe_tls(const struct tls_settings *tls)
{
    return !tls->enabled ? "no TLS" : tls->insecure ? "TLS, not verified" : "TLS";
}

void banner_log(const struct config *config, const struct device_list *list)
{
    const struct stratum_settings *settings = &config->stratum;
    log_info("adit %s (%s) mining %s", ADIT_VERSION, ADIT_COMMIT,
             settings->follows_height ? "Beam" : settings->algo->title);
    log_drivers(list);
    for (size_t i = 0; i < list->count; i++)
        if (!list->missing[i])
            log_info("%s: %s, %zu MiB", device_title(&list->devices[i]).text, list->devices[i].name,
                     list->devices[i].memory_bytes / MIB);
    for (size_t i = 0; i < settings->pool_count; i++) {
        char address[ADDRESS_TEXT_SIZE], user[SHOWN_USER_SIZE];
        log_info("pool %zu: %s, %s, user %s", i + 1, address_format(address, &settings->pools[i].address),
                 describe_tls(&settings->pools[i].tls), config_shown_user(config, i, user));
    }
}
