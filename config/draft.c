#include "config/draft.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config/spelling.h"

bool draft_begin_pool(struct draft *draft, enum source source, const char *place, struct error *error)
{
    return draft->pools[source]++ < POOLS_MAX || fail(error, "%s: more than %d pools", place, POOLS_MAX);
}

bool draft_add(struct draft *draft, enum source source, const struct option_spec *option, const char *value,
               const char *place, struct error *error)
{
    if (draft->count == ENTRIES_MAX)
        return fail(error, "%s: more than %d options", place, ENTRIES_MAX);
    draft->entries[draft->count++] = (struct entry){
        .option = option,
        .value = must(strdup(value)),
        .place = must(strdup(place)),
        .source = source,
        .pool = option->traits & PER_POOL ? draft->pools[source] - 1 : NO_POOL,
    };
    return true;
}

const struct entry *draft_find(const struct draft *draft, enum source source, const char *name)
{
    for (size_t i = draft->count; i--;) {
        const struct entry *entry = &draft->entries[i];
        if (entry->source == source && strcmp(entry->option->name, name) == 0 &&
            option_serves(entry->option, draft->config->command))
            return entry;
    }
    return NULL;
}

const struct entry *draft_winner(const struct draft *draft, const char *name)
{
    const struct entry *entry = draft_find(draft, FROM_COMMAND_LINE, name);
    return entry ? entry : draft_find(draft, FROM_FILE, name);
}

bool draft_apply(const struct entry *entry, void *base, struct error *error)
{
    const struct option_spec *option = entry->option;
    return !option->read || option->read(option, entry->value, (char *)base + option->offset, error) ||
           fail(error, "%s: %s", entry->place, error->text);
}

void draft_warn(struct draft *draft, const char *format, ...)
{
    struct config *config = draft->config;
    if (config->warning_count == WARNINGS_MAX)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(config->warnings[config->warning_count++], WARNING_SIZE, format, arguments);
    va_end(arguments);
}

// Other miners' options. None about heat, power or payout may ever be skipped.
static const char cosmetic[] =
    "pec gpu-line color colour telemetry longstats timeprint digits compactaccept "
    "statsformat basecolor extra latency show-shares show-mode show-pers log-date "
    "log-newjob no-banner hide-date quiet keepalive watchdog no-watchdog devicesbypcie";
static const char tuning[] =
    "pl power-limit powerlimit cclk cclock lock-cclock mclk mclock lock-mclock coff moff "
    "gpuclock memclock gpuoffset memoffset fan fanspeed tfan lock-cv pstate";

bool draft_skip_unknown(struct draft *draft, const char *name, const char *prefix, const char *place,
                        struct error *error)
{
    if (spelled_as(name, strlen(name), cosmetic)) {
        draft_warn(draft, "%s: skipped; it is another miner's option, and has no effect here", place);
        return true;
    }
    if (spelled_as(name, strlen(name), tuning))
        return fail(
            error,
            "%s: adit changes no power, clock or fan setting; remove it, and set the limit before adit "
            "starts, as with `ExecStartPre=+/usr/bin/nvidia-smi -pl 150` in `systemctl edit adit`",
            place);
    struct spelling spelling = {.typed = name};
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option_serves(option, draft->config->command)) {
            spelling_offer(&spelling, option->name, option->name);
            spelling_offer(&spelling, option->aliases, option->name);
        }
    return fail(error, "%s: unknown %s%s", place, *prefix ? "option" : "key",
                spelling_hint(&spelling, prefix));
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->count; i++) {
        free(draft->entries[i].value);
        free(draft->entries[i].place);
    }
    free(draft);
}
