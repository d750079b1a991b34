#include "daemon/status/terminal.h"

#include <string.h>

#include "daemon/status/format.h"
#include "daemon/status/table.h"
#include "daemon/system/log.h"

#define UNKNOWN "-"

// A text that is returned by value. It has room for a host name, or for the reason why a card does not mine.
struct cell {
    char text[512];
};

static struct cell clean(const json_t *string)
{
    struct cell cell;
    snprintf(cell.text, sizeof cell.text, "%s", json_is_string(string) ? json_string_value(string) : UNKNOWN);
    log_sanitise(cell.text);
    return cell;
}

static struct cell words(const json_t *object, const char *key)
{
    return clean(json_object_get(object, key));
}

static bool has_words(const json_t *object, const char *key)
{
    return json_is_string(json_object_get(object, key));
}

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static double number(const json_t *object, const char *key)
{
    double value = json_number_value(json_object_get(object, key));
    return GREATER(0, LESSER(value, 1e18));
}

static struct phrase measure(const json_t *object, const char *key, const char *unit)
{
    struct phrase phrase = {UNKNOWN};
    if (json_is_number(json_object_get(object, key)))
        snprintf(phrase.text, sizeof phrase.text, "%.0f%s", number(object, key), unit);
    return phrase;
}

static struct phrase rate(const json_t *status, const json_t *object, const char *key)
{
    return rate_text_in(words(status, "unit").text, number(object, key));
}

static struct phrase shares(const json_t *object, const char *result)
{
    return measure(json_object_get(object, "shares"), result, "");
}

// "ZEC (equihash200_9)", or the algorithm alone.
static struct cell coin_and_algo(const json_t *status)
{
    struct cell cell = words(status, "algo");
    if (has_words(status, "coin"))
        snprintf(cell.text, sizeof cell.text, "%.40s (%.40s)", words(status, "coin").text,
                 words(status, "algo").text);
    return cell;
}

static void append_item(struct cell *list, const char *separator, const char *item)
{
    text_append(list->text, sizeof list->text, "%s%s", *list->text ? separator : "", item);
}

static struct cell throttle_reasons(const json_t *device)
{
    struct cell list = {""};
    const json_t *reasons = json_object_get(device, "throttle_reasons");
    for (size_t i = 0; i < json_array_size(reasons); i++)
        append_item(&list, ", ", clean(json_array_get(reasons, i)).text);
    return list;
}

static void add_work_row(struct table *table, const json_t *status, const json_t *device, const char *label)
{
    TABLE_ROW(table, label, words(device, "pci").text, words(device, "state").text,
              rate(status, device, "rate").text, measure(device, "celsius", " C").text,
              measure(device, "watts", " W").text, measure(device, "fan_percent", "%").text,
              shares(device, "accepted").text, shares(device, "rejected").text, shares(device, "stale").text,
              measure(device, "invalid", "").text, words(device, "name").text);
}

static void print_work(const json_t *status, const json_t *devices, FILE *out)
{
    struct table table = {.alignments = "lllrrrrrrrrl"};
    TABLE_ROW(&table, "DEVICE", "PCI", "STATE", "RATE", "TEMP", "POWER", "FAN", "ACCEPTED", "REJECTED",
              "STALE", "INVALID", "NAME");
    for (size_t i = 0; i < json_array_size(devices); i++)
        add_work_row(&table, status, json_array_get(devices, i),
                     words(json_array_get(devices, i), "label").text);
    add_work_row(&table, status, status, "total");
    table_print(&table, out);
}

// What explains a card's speed. It is left out where no device reports a clock, as on a CPU.
static void print_clocks(const json_t *devices, FILE *out)
{
    struct table table = {.alignments = "lrrrrlll"};
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        if (!number(device, "core_mhz"))
            continue;
        if (!table.count) {
            fputc('\n', out);
            TABLE_ROW(&table, "DEVICE", "CORE", "MEMORY", "MEMORY TEMP", "POWER LIMIT", "PCIE", "LAYOUT",
                      "LIMITED BY");
        }
        struct cell link = {UNKNOWN};
        if (number(device, "pcie_lanes"))
            snprintf(link.text, sizeof link.text, "gen %s x%s", measure(device, "pcie_generation", "").text,
                     measure(device, "pcie_lanes", "").text);
        TABLE_ROW(&table, words(device, "label").text, measure(device, "core_mhz", " MHz").text,
                  measure(device, "memory_mhz", " MHz").text, measure(device, "memory_celsius", " C").text,
                  measure(device, "power_limit_watts", " W").text, link.text, words(device, "layout").text,
                  throttle_reasons(device).text);
    }
    table_print(&table, out);
}

static bool is_in_state(const json_t *device, const char *states)
{
    return is_one_of(words(device, "state").text, states);
}

// A word for what is wrong with the device; empty if nothing is.
static struct cell device_problem(const json_t *device)
{
    if (is_in_state(device, "hot benched unusable lost"))
        return words(device, "state");
    return is_set(device, "throttled") ? (struct cell){"throttled"}
           : is_set(device, "slow")    ? (struct cell){"slow"}
                                       : (struct cell){""};
}

static void print_problems(const json_t *devices, FILE *out)
{
    const char *gap = "\n";
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        struct cell problem = device_problem(device);
        if (!*problem.text)
            continue;
        fprintf(out, "%s%s is %s", gap, words(device, "label").text, problem.text);
        if (number(device, "benched_seconds") > 0)
            fprintf(out, " for %s more", duration_text(number(device, "benched_seconds")).text);
        if (has_words(device, "reason"))
            fprintf(out, ": %s", words(device, "reason").text);
        fputc('\n', out);
        gap = "";
    }
}

static const char *describe_tls(const json_t *pool)
{
    bool unverified = json_is_false(json_object_get(pool, "tls_verified"));
    return !is_set(pool, "tls") ? "no TLS" : unverified ? "TLS, not verified" : "TLS";
}

void terminal_print_rig(const json_t *status, FILE *out)
{
    const json_t *pool = json_object_get(status, "pool"), *devices = json_object_get(status, "devices");
    fprintf(out, "adit %s", words(status, "version").text);
    if (has_words(status, "rig"))
        fprintf(out, " on %s", words(status, "rig").text);
    fprintf(out, ", %s, up %s: %s\n", coin_and_algo(status).text,
            duration_text(number(status, "uptime_seconds")).text,
            is_set(status, "healthy") ? "mining" : words(status, "problem").text);
    fprintf(out, "pool %.0f: %s port %.0f, %s, difficulty %.6g\naccepted shares imply %s",
            number(pool, "index") + 1, words(pool, "host").text, number(pool, "port"), describe_tls(pool),
            number(pool, "difficulty"), rate(status, status, "accepted_rate").text);
    if (json_is_number(json_object_get(status, "accepted_rate_last_hour")))
        fprintf(out, ", and %s in the last hour", rate(status, status, "accepted_rate_last_hour").text);
    fputs("\n\n", out);
    print_work(status, devices, out);
    print_clocks(devices, out);
    print_problems(devices, out);
}

// The figures of one rig, or their sums over several.
struct totals {
    size_t rigs, devices, mining;
    double rate, celsius, watts, accepted, lost_shares;
    bool watts_are_partial;
};

static void add_rig(struct totals *sum, const json_t *status)
{
    const json_t *counts = json_object_get(status, "shares"), *devices = json_object_get(status, "devices");
    sum->rigs++;
    sum->rate += number(status, "rate");
    sum->watts += number(status, "watts");
    sum->accepted += number(counts, "accepted");
    sum->lost_shares += number(counts, "rejected") + number(counts, "stale") + number(counts, "unanswered") +
                        number(counts, "dropped");
    sum->devices += json_array_size(devices);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        sum->mining += is_in_state(device, "mining");
        sum->celsius = GREATER(sum->celsius, number(device, "celsius"));
        sum->watts_are_partial |= number(device, "rate") && !number(device, "watts");
    }
}

// The cells of a farm's row that are not figures.
struct row_texts {
    const char *rig, *address, *mines, *uptime, *state;
};

// `status` gives the unit of the rate.
static void add_farm_row(struct table *table, const struct totals *sum, const json_t *status,
                         struct row_texts texts)
{
    char cards[48], celsius[48] = UNKNOWN, watts[48] = UNKNOWN, accepted[48], lost[48];
    snprintf(cards, sizeof cards, "%zu/%zu", sum->mining, sum->devices);
    if (sum->celsius)
        snprintf(celsius, sizeof celsius, "%.0f C", sum->celsius);
    if (sum->watts)
        snprintf(watts, sizeof watts, "%s%.0f W", sum->watts_are_partial ? ">" : "", sum->watts);
    snprintf(accepted, sizeof accepted, "%.0f", sum->accepted);
    snprintf(lost, sizeof lost, "%.0f", sum->lost_shares);
    TABLE_ROW(table, texts.rig, texts.address, texts.mines, cards,
              rate_text_in(words(status, "unit").text, sum->rate).text, celsius, watts, accepted, lost,
              texts.uptime, texts.state);
}

static struct cell rig_state(const json_t *status)
{
    const json_t *pool = json_object_get(status, "pool"), *devices = json_object_get(status, "devices");
    struct cell state = is_set(status, "healthy") ? (struct cell){"mining"} : words(status, "problem");
    if (is_set(pool, "mining") && number(pool, "index"))
        append_item(&state, "; ", "on a backup pool");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        if (*device_problem(device).text)
            text_append(state.text, sizeof state.text, "; %s %s", words(device, "label").text,
                        device_problem(device).text);
    }
    return state;
}

static void add_rig_row(struct table *table, const json_t *rig)
{
    const json_t *status = json_object_get(rig, "status");
    if (!json_is_object(status)) {
        struct cell state = {"no answer yet"};
        if (has_words(rig, "error"))
            snprintf(state.text, sizeof state.text, "DEAD: %.200s", words(rig, "error").text);
        TABLE_ROW(table, UNKNOWN, words(rig, "address").text, "", "", "", "", "", "", "", "", state.text);
        return;
    }
    struct totals own = {0};
    add_rig(&own, status);
    add_farm_row(
        table, &own, status,
        (struct row_texts){words(status, "rig").text, words(rig, "address").text, coin_and_algo(status).text,
                           duration_text(number(status, "uptime_seconds")).text, rig_state(status).text});
}

// The rates of different algorithms do not add up, so each has its own total. Adds the one for the algorithm
// of the rig at `place`, unless an earlier rig has the same.
static void add_total_row(struct table *table, const json_t *rigs, size_t place)
{
    const json_t *first = json_object_get(json_array_get(rigs, place), "status");
    struct cell algo = words(first, "algo"), count;
    struct totals sum = {0};
    for (size_t i = 0; i < json_array_size(rigs); i++) {
        const json_t *status = json_object_get(json_array_get(rigs, i), "status");
        if (!json_is_object(status) || strcmp(words(status, "algo").text, algo.text) != 0)
            continue;
        if (i < place)
            return;
        add_rig(&sum, status);
    }
    snprintf(count.text, sizeof count.text, "%zu rig%s", sum.rigs, sum.rigs == 1 ? "" : "s");
    add_farm_row(table, &sum, first, (struct row_texts){"total", count.text, algo.text, "", ""});
}

void terminal_print_farm(const json_t *rigs, FILE *out)
{
    struct table table = {.alignments = "lllrrrrrrrl"};
    TABLE_ROW(&table, "RIG", "ADDRESS", "MINES", "CARDS", "RATE", "HOTTEST", "POWER", "ACCEPTED", "FAILED",
              "UP", "STATE");
    for (size_t i = 0; i < json_array_size(rigs); i++)
        add_rig_row(&table, json_array_get(rigs, i));
    struct totals farm = {0};
    for (size_t i = 0; i < json_array_size(rigs); i++) {
        const json_t *status = json_object_get(json_array_get(rigs, i), "status");
        if (json_is_object(status)) {
            add_total_row(&table, rigs, i);
            add_rig(&farm, status);
        }
    }
    table_print(&table, out);
    fprintf(out, "\nRigs that answer: %zu of %zu. Cards that mine: %zu of %zu.", farm.rigs,
            json_array_size(rigs), farm.mining, farm.devices);
    if (farm.watts)
        fprintf(out, " Power: %s%.0f W.", farm.watts_are_partial ? "over " : "", farm.watts);
    fputc('\n', out);
}
