#include "config/unknown_options.h"

#include <string.h>

#include "config/options.h"
#include "config/spelling.h"

// These shape another miner's display, or ask for something that adit always does. An option about heat,
// power or payout never belongs here.
static const char harmless[] =
    "pec gpu-line color colour telemetry longstats timeprint digits compactaccept statsformat basecolor "
    "hstats vstats extra latency show-shares show-mode show-pers log-date log-newjob no-banner hide-date "
    "no-tui no-new-block-info quiet keepalive watchdog no-watchdog devicesbypcie cpu-check validate-shares "
    "api-read-only";

static const struct {
    const char *names, *advice;
} advised[] = {
    {"powerlimit gpuclock memclock gpuoffset memoffset core-clock memory-clock mem-clock fanspeed fan-speed",
     "miners mean different things by this name, and the wrong meaning can harm a card; adit has "
     "--power-limit, --lock-core-clock, --lock-memory-clock, --core-offset, --memory-offset and --fan"},
    {"tfan cv lock-cv pstate mt", "adit sets no voltage, P-state, memory timing or fan curve; remove it"},
    {"no-oc-reset", "adit always restores the cards when it stops; `adit tune apply` sets them for good"},
    {"tmode", "adit has --temp-stop for the core and --memory-temp-stop for the memory"},
    {"dualmode dualpool dualuser dualpass dualworker dualdevices dalgo dserver duser url2 user2 pass2 "
     "worker2",
     "one adit mines one coin; for two coins, run a second adit on the other cards"},
    {"list-devices list-gpus", "`adit devices` lists the cards"},
    {"list-algos list-coins", "`adit --help` lists the algorithms and the coins"},
    {"benchmark", "`adit bench -a ALGO` measures the hashrate"},
    {"donate-level devfee fee", "adit takes no fee; remove it"},
};

void unknown_option_report(struct draft *draft, const char *name, const char *prefix, const char *place)
{
    if (spelled_as(name, strlen(name), harmless)) {
        draft_warn(draft, "%s: skipped; it is another miner's option, and has no effect here", place);
        return;
    }
    const char *kind = *prefix ? "option" : "key";
    for (size_t i = 0; i < COUNT_OF(advised); i++)
        if (spelled_as(name, strlen(name), advised[i].names)) {
            draft_mistake(draft, "%s: unknown %s; %s", place, kind, advised[i].advice);
            return;
        }
    struct spelling spelling = {.typed = name};
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option_serves(option, draft->config->command)) {
            spelling_offer(&spelling, option->name, option->name);
            spelling_offer(&spelling, option->aliases, option->name);
        }
    draft_mistake(draft, "%s: unknown %s%s", place, kind, spelling_hint(&spelling, prefix));
}
