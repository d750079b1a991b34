#include "daemon/status/prometheus.h"

#include <math.h>

#include "daemon/status/format.h"
#include "daemon/system/log.h"

struct page {
    FILE *out;
    const char *metric; // the one being written
    const struct snapshot *snapshot;
};

static void begin(struct page *page, const char *type, const char *metric, const char *help)
{
    page->metric = metric;
    fprintf(page->out, "# HELP adit_%s %s\n# TYPE adit_%s %s\n", metric, help, metric, type);
}

static void write_label_value(const char *text, FILE *out)
{
    char clean[ADDRESS_TEXT_SIZE];
    snprintf(clean, sizeof clean, "%s", text);
    log_sanitise(clean);
    for (const char *c = clean; *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', out);
        fputc(*c, out);
    }
}

// `labels` alternate between name and value, and end with NULL.
static void write_sample(const struct page *page, double value, const char *const *labels)
{
    if (!isfinite(value))
        return;
    fprintf(page->out, "adit_%s", page->metric);
    for (const char *const *label = labels; *label; label += 2) {
        fprintf(page->out, "%c%s=\"", label == labels ? '{' : ',', label[0]);
        write_label_value(label[1], page->out);
        fputs(label[2] ? "\"" : "\"}", page->out);
    }
    fprintf(page->out, " %.15g\n", value);
}
#define SAMPLE(page, value, ...) write_sample(page, (double)(value), (const char *const[]){__VA_ARGS__, NULL})

static void write_single(struct page *page, const char *type, const char *metric, const char *help,
                         double value)
{
    begin(page, type, metric, help);
    SAMPLE(page, value, NULL);
}

// `device` is NULL for the shares of the whole rig.
static void write_shares(const struct page *page, const struct share_counts *shares, const char *device)
{
    const char *label = device ? "device" : NULL;
    SAMPLE(page, shares->accepted, "result", "accepted", label, device);
    SAMPLE(page, shares->rejected, "result", "rejected", label, device);
    SAMPLE(page, shares->stale, "result", "stale", label, device);
    SAMPLE(page, shares->unanswered, "result", "unanswered", label, device);
    SAMPLE(page, shares->dropped, "result", "dropped", label, device);
}

static void write_rig(struct page *page, double age)
{
    const struct snapshot *snapshot = page->snapshot;
    begin(page, "gauge", "info", "The rig, its software and what it mines; the unit is that of every rate.");
    SAMPLE(page, 1, "version", snapshot->version, "commit", snapshot->commit, "driver", snapshot->driver,
           "rig", snapshot->rig, "coin", snapshot->coin, "algo", snapshot->algo->name, "unit",
           rate_unit(snapshot->algo));
    write_single(page, "gauge", "healthy", "1 while there is a job and a device that works on it.",
                 !snapshot_problem(snapshot, age));
    write_single(page, "gauge", "uptime_seconds", "Time since the start.", snapshot->uptime);
    write_single(page, "gauge", "rate", "The sum of the devices' rates.", snapshot->rate);
    write_single(page, "gauge", "accepted_rate", "The rate that accepted shares imply, since the start.",
                 snapshot->accepted_rate);
    write_single(page, "gauge", "accepted_rate_last_hour",
                 "The rate that accepted shares imply, over the last hour.", snapshot->accepted_hour_rate);
    write_single(page, "gauge", "power_watts",
                 "The power draw of the cards that report it, each counted once.", snapshot->watts);
    write_single(page, "gauge", "rate_per_watt",
                 "The rate for each watt, if every device that mines reports its power.",
                 snapshot->rate_per_watt);
    begin(page, "counter", "shares_total", "Shares, by what became of them.");
    write_shares(page, &snapshot->shares, NULL);
}

static void write_pool(struct page *page)
{
    const struct pool_snapshot *pool = &page->snapshot->pool;
    char address[ADDRESS_TEXT_SIZE];
    begin(page, "gauge", "pool_info", "The pool in use or being tried.");
    SAMPLE(page, 1, "address", address_format(address, &pool->address), "tls", pool->tls ? "on" : "off",
           "tls_verified", pool->tls_verified ? "yes" : "no");
    write_single(page, "gauge", "pool_index", "That pool's place in the list; 0 is the preferred one.",
                 (double)pool->index);
    write_single(page, "gauge", "pool_up", "1 while logged in, with a job.", pool->mining);
    write_single(page, "counter", "pool_logins_total", "Logins that a pool accepted.", (double)pool->logins);
    write_single(page, "counter", "pool_jobs_total", "Jobs received.", (double)pool->jobs);
    write_single(page, "gauge", "pool_difficulty", "The current job's difficulty.", pool->difficulty);
    write_single(page, "gauge", "pool_round_trip_seconds", "How long the last answered share took.",
                 pool->round_trip);
}

// Writes a sample for each device from `first` to `end`. `value` is an expression in `device`.
#define DEVICE_METRIC(page, type, metric, help, value)                                                       \
    do {                                                                                                     \
        begin(page, type, "device_" metric, help);                                                           \
        for (const struct device_snapshot *device = first; device < end; device++)                           \
            SAMPLE(page, value, "device", device->label);                                                    \
    } while (0)

static void write_devices(struct page *page)
{
    const struct device_snapshot *first = page->snapshot->devices,
                                 *end = first + page->snapshot->device_count;
    begin(page, "gauge", "device_info", "Which card a device is.");
    for (const struct device_snapshot *device = first; device < end; device++)
        SAMPLE(page, 1, "device", device->label, "name", device->name, "pci", device->pci, "uuid",
               device->uuid, "layout", device->layout);
    begin(page, "gauge", "device_state", "1 for the state that the device is in.");
    for (const struct device_snapshot *device = first; device < end; device++)
        for (enum worker_state state = 0; state < WORKER_STATES; state++)
            SAMPLE(page, device->state == state, "device", device->label, "state", worker_state_name(state));
    begin(page, "counter", "device_shares_total", "The device's shares, by what became of them.");
    for (const struct device_snapshot *device = first; device < end; device++)
        write_shares(page, &device->shares, device->label);

    DEVICE_METRIC(page, "gauge", "rate", "Verified solutions, or hashes, a second over the last minute.",
                  device->rate);
    DEVICE_METRIC(page, "gauge", "rate_per_watt", "The card's rate for each watt.", device->rate_per_watt);
    DEVICE_METRIC(page, "counter", "nonces_total", "Nonces searched.", device->nonces);
    DEVICE_METRIC(page, "counter", "solutions_total", "Results that passed the host's check.",
                  device->solutions);
    DEVICE_METRIC(page, "counter", "invalid_total", "Results that failed it, and were not sent.",
                  device->invalid);
    DEVICE_METRIC(page, "gauge", "slow", "1 while the card runs at under half the speed of one of its model.",
                  device->is_slow);
    DEVICE_METRIC(page, "gauge", "strikes", "Faults in a row.", device->strikes);
    DEVICE_METRIC(page, "gauge", "benched_seconds", "Time until a benched card is tried again.",
                  device->benched_seconds);
    DEVICE_METRIC(page, "gauge", "memory_bytes", "Memory that the solver holds.", device->memory_bytes);
}

static void write_sensors(struct page *page)
{
    const struct device_snapshot *first = page->snapshot->devices,
                                 *end = first + page->snapshot->device_count;
    DEVICE_METRIC(page, "gauge", "temperature_celsius", "The GPU's temperature.", device->reading.celsius);
    DEVICE_METRIC(page, "gauge", "temperature_limit_unenforced",
                  "1 while the operator has set a temperature limit and the sensor cannot be read.",
                  device->limit_unenforced);
    DEVICE_METRIC(page, "gauge", "power_watts", "The card's power draw.", device->reading.watts);
    DEVICE_METRIC(page, "gauge", "fan_ratio", "The fan's speed; 1 is full.",
                  device->reading.fan_percent / 100);
    DEVICE_METRIC(page, "gauge", "memory_temperature_celsius", "The temperature of the card's memory.",
                  device->reading.memory_celsius);
    DEVICE_METRIC(page, "gauge", "junction_temperature_celsius", "The temperature of the GPU's hottest spot.",
                  device->reading.junction_celsius);
    DEVICE_METRIC(page, "gauge", "core_clock_hertz", "The GPU's clock.", device->reading.core_mhz * 1e6);
    DEVICE_METRIC(page, "gauge", "memory_clock_hertz", "The memory's clock.",
                  device->reading.memory_mhz * 1e6);
    DEVICE_METRIC(page, "gauge", "power_limit_watts", "The power limit in force.",
                  device->reading.power_limit_watts);
    DEVICE_METRIC(page, "gauge", "pcie_generation", "The generation of the PCIe link.",
                  device->reading.pcie_generation);
    DEVICE_METRIC(page, "gauge", "pcie_lanes", "The width of the PCIe link.", device->reading.pcie_lanes);
    DEVICE_METRIC(page, "gauge", "throttled", "1 while heat or the power supply slows a card that mines.",
                  snapshot_is_throttled(device));
    begin(page, "gauge", "device_throttle_reason", "1 for each reason why the driver holds the clocks down.");
    for (const struct device_snapshot *device = first; device < end; device++)
        for (enum throttle throttle = 0; throttle < THROTTLES && device->reading.tells_throttles; throttle++)
            SAMPLE(page, device->reading.throttles >> throttle & 1, "device", device->label, "reason",
                   throttle_name(throttle));
}

void prometheus_write(const struct snapshot *snapshot, double age, FILE *out)
{
    struct page page = {.out = out, .snapshot = snapshot};
    write_rig(&page, age);
    write_pool(&page);
    write_devices(&page);
    write_sensors(&page);
}
