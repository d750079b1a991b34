// Prints what the options came to, in the form of a config file, with passwords left out.
#include <string.h>

#include "config/config.h"
#include "daemon/commands/commands.h"
#include "daemon/system/log.h"
#include "gpu/base/bytes.h"
#include "stratum/transport/tls.h"

static void print_text(const char *key, const char *value)
{
    if (!*value)
        return;
    const char *quote = !strpbrk(value, " \"'") && !strchr("#;", *value) ? ""
                        : strchr(value, '"')                             ? "'"
                                                                         : "\"";
    printf("%s = %s%s%s\n", key, quote, value, quote);
}

static void print_number(const char *key, double value)
{
    if (value > 0)
        printf("%s = %.10g\n", key, value);
}

static void print_switch(const char *key, bool on)
{
    print_text(key, on ? "on" : "");
}

static void print_devices(const struct config *config)
{
    fputs(config->device_count ? "devices = " : "devices = all", stdout);
    for (size_t i = 0; i < config->device_count; i++)
        printf("%s%s", i ? "," : "", config->devices[i].id);
    putchar('\n');
}

static void print_limit(const char *key, unsigned celsius)
{
    printf(celsius ? "%s = %u\n" : "%s = off\n", key, celsius);
}

// What holds for a card that no section names.
static void print_card_defaults(const struct config *config)
{
    struct card_settings card =
        card_settings_for(config, &(struct device){.is_gpu = true, .vendor = VENDOR_COUNT});
    print_text("layout", card.layout);
    for (enum card_setting setting = 0; setting < TUNED_SETTINGS; setting++)
        if (card.tuning.values[setting])
            printf("%s = %d\n", card_setting_name(setting), card.tuning.values[setting]);
    print_limit("temp-stop", card.temp_stop);
    print_number("temp-start", card.temp_start);
    print_limit("memory-temp-stop", card.memory_temp_stop);
}

static bool name_same_cards(const struct card_rule *a, const struct card_rule *b)
{
    return strcasecmp(a->cards.id, b->cards.id) == 0;
}

// A rule is left out where a later one for the same cards, or a later source's for all cards, replaces it.
static bool is_shown(const struct card_rule *rule, const struct card_rule *end)
{
    for (const struct card_rule *later = rule + 1; later < end; later++)
        if (later->setting == rule->setting && !later->skipped &&
            (name_same_cards(rule, later) ||
             (later->cards.kind == CHOICE_ALL && later->source > rule->source)))
            return false;
    return !rule->skipped && rule->cards.kind != CHOICE_ALL;
}

// The items of lists are printed as sections too, which shows the card that each is for.
static void print_card_sections(const struct config *config)
{
    const struct card_rule *rules = config->card_rules, *end = rules + config->card_rule_count;
    bool is_printed[CARD_RULES_MAX] = {false};
    for (const struct card_rule *first = rules; first < end; first++) {
        if (is_printed[first - rules] || !is_shown(first, end))
            continue;
        printf("\n[gpu %s]\n", first->cards.id);
        for (const struct card_rule *rule = first; rule < end; rule++) {
            if (!name_same_cards(first, rule) || !is_shown(rule, end))
                continue;
            is_printed[rule - rules] = true;
            if (rule->setting == CARD_LAYOUT)
                print_text("layout", *rule->layout ? rule->layout : "auto");
            else
                printf(rule->number ? "%s = %d\n" : "%s = off\n", card_setting_name(rule->setting),
                       rule->number);
        }
    }
}

static void print_rig(const struct config *config)
{
    const struct stratum_settings *stratum = &config->stratum;
    char address[ADDRESS_TEXT_SIZE];
    print_text("coin", config->coin);
    print_text("algo", stratum->follows_height ? "beam" : stratum->algo->name);
    if (stratum->algo->protocol == PROTOCOL_ZCASH)
        print_text("pers", *stratum->personal ? stratum->personal : "auto");
    print_devices(config);
    print_number("max-memory", (double)config->max_memory_mib);
    print_number("max-shared-memory", (double)config->max_shared_memory_kib);
    print_number("gpu-timeout", config->gpu_timeout);
    print_card_defaults(config);
    print_text("state-dir", config->state_dir);
    print_text("on-card-lost", config->on_card_lost);
    print_switch("allow-redirect", stratum->allow_redirect);
    print_number("connect-timeout", stratum->connect_timeout);
    print_number("job-timeout", stratum->job_timeout);
    print_number("submit-timeout", stratum->submit_timeout);
    print_number("retry-primary", stratum->retry_primary);
    print_text("api", *config->api.host ? address_format(address, &config->api) : "off");
    print_text("api-host", config->api_hosts);
    print_number("report-every", config->report_every);
    print_text("log-format", config->log_format == LOG_FORMAT_JSON ? "json" : "");
    print_text("log-file", config->log_file);
    print_switch("protocol-dump", stratum->protocol_dump);
    print_switch("verbose", config->verbose);
    print_switch("no-color", config->no_color);
}

static void print_pool(const struct config *config, size_t index)
{
    static const char *const dialects[] = {
        [ETHEREUM_DETECT] = "", [ETHEREUM_PROXY] = "1", [ETHEREUM_NICEHASH] = "2"};
    const struct pool_settings *pool = &config->stratum.pools[index];
    char address[ADDRESS_TEXT_SIZE], user[SHOWN_USER_SIZE], fingerprint[HEX_SIZE(FINGERPRINT_SIZE)];
    printf("\n[pool]\nurl = stratum%s+%s://%s\n", dialects[pool->ethereum_dialect],
           pool->tls.enabled ? "ssl" : "tcp", address_format(address, &pool->address));
    print_text(pool->user_is_key ? "key" : "user", config_shown_user(config, index, user));
    if (pool->user_is_whole && !*pool->worker)
        puts("# no dot in this user sets off a worker, since the URL had %2e");
    if (*pool->password)
        puts("# with a password, which is not shown");
    print_text("worker", pool->worker);
    print_text("extranonce-subscribe", pool->no_extranonce_subscribe ? "off" : "");
    if (pool->tls.enabled) {
        print_text("tls-ca", pool->tls.ca_file);
        if (pool->tls.pinned)
            print_text("tls-fingerprint", hex_encode(fingerprint, pool->tls.fingerprint, FINGERPRINT_SIZE));
        print_switch("tls-insecure", pool->tls.insecure);
    }
    if (*pool->proxy.address.host)
        printf("proxy = socks5://%s%s\n", address_format(address, &pool->proxy.address),
               *pool->proxy.user ? " # with a login, which is not shown" : "");
}

static bool can_load_roots(const struct tls_settings *tls)
{
    if (!tls->enabled || !*tls->ca_file)
        return true;
    struct error error;
    SSL_CTX *context = tls_context_create(tls, &error);
    if (!context) {
        log_error("%s", error.text);
        return false;
    }
    SSL_CTX_free(context);
    return true;
}

int command_check_config(const struct config *config)
{
    for (size_t i = 0; i < config->stratum.pool_count; i++)
        if (!can_load_roots(&config->stratum.pools[i].tls))
            return EXIT_USAGE;
    print_rig(config);
    print_card_sections(config);
    for (size_t i = 0; i < config->stratum.pool_count; i++)
        print_pool(config, i);
    return EXIT_DONE;
}
