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
    const char *quote = !strpbrk(value, " \"'") ? "" : strchr(value, '"') ? "'" : "\"";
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
    for (size_t i = 0; i < config->device_count; i++) {
        const struct device_choice *choice = &config->devices[i];
        fputs(i ? "," : "", stdout);
        if (choice->kind == CHOICE_NUMBER)
            printf("%u", choice->number);
        else if (choice->kind == CHOICE_CPU && choice->number)
            printf("cpu:%u", choice->number);
        else
            fputs(choice->kind == CHOICE_CPU ? "cpu" : choice->id, stdout);
    }
    putchar('\n');
}

static void print_rig(const struct config *config)
{
    const struct stratum_settings *stratum = &config->stratum;
    char address[ADDRESS_TEXT_SIZE];
    print_text("algo", stratum->follows_height ? "beam" : stratum->algo->name);
    if (stratum->algo->protocol == PROTOCOL_ZCASH)
        print_text("pers", *stratum->personal ? stratum->personal : "auto");
    print_devices(config);
    print_text("layout", config->layout);
    print_number("max-memory", (double)config->max_memory_mib);
    print_number("max-shared-memory", (double)config->max_shared_memory_kib);
    print_number("gpu-timeout", config->gpu_timeout);
    print_number("temp-stop", (double)config->temp_stop);
    print_number("temp-start", (double)config->temp_start);
    print_text("state-dir", config->state_dir);
    print_text("on-card-lost", config->on_card_lost);
    print_switch("allow-redirect", stratum->allow_redirect);
    print_number("connect-timeout", stratum->connect_timeout);
    print_number("job-timeout", stratum->job_timeout);
    print_number("submit-timeout", stratum->submit_timeout);
    print_number("retry-primary", stratum->retry_primary);
    print_text("api", *config->api.host ? address_format(address, &config->api) : "off");
    print_number("report-every", config->report_every);
    print_text("log-format", config->log_format == LOG_FORMAT_JSON ? "json" : "");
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
    print_text(config->user_is_key[index] ? "key" : "user", config_shown_user(config, index, user));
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
    for (size_t i = 0; i < config->stratum.pool_count; i++)
        print_pool(config, i);
    return EXIT_DONE;
}
