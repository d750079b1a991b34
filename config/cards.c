#include "config/cards.h"

#include <string.h>

#include "config/options.h"
#include "config/text.h"

enum { COOLING_DEGREES = 10 };

#define FOR_EACH_RULE(rule, config)                                                                          \
    for (const struct card_rule *(rule) = (config)->card_rules;                                              \
         (rule) < (config)->card_rules + (config)->card_rule_count; (rule)++)

// The higher, the fewer cards the choice names. "GTX 1060 3GB" is narrower than "GTX 1060", and 8G than 8G+.
static int narrowness(const struct device_choice *choice)
{
    int within_kind = 0;
    if (choice->kind == CHOICE_MODEL)
        for (const char *c = choice->id; *c; c++)
            within_kind += strchr(LETTERS DIGITS, *c) != NULL;
    if (choice->kind == CHOICE_SIZE)
        within_kind = strchr(choice->id, '+') ? (int)choice->number : INT16_MAX;
    int kind = device_choice_is_group(choice) ? (int)(CHOICE_ALL - choice->kind) : CHOICE_ALL;
    return kind << 16 | within_kind;
}

// Positive if `a` wins over `b`, and 0 if neither does.
static int compare_rules(const struct card_rule *a, const struct card_rule *b)
{
    return a->source != b->source ? a->source - b->source : narrowness(&a->cards) - narrowness(&b->cards);
}

static bool applies(const struct card_rule *rule, const struct device *device)
{
    bool is_heat_limit = rule->setting == CARD_TEMP_STOP || rule->setting == CARD_TEMP_START;
    return !rule->skipped && device_choice_matches(&rule->cards, device) &&
           (device->is_gpu || (is_heat_limit && rule->source >= 0));
}

// Of two equal rules the later wins, as it does for any option on the command line.
static const struct card_rule *winning_rule(const struct config *config, const struct device *device,
                                            enum card_setting setting)
{
    const struct card_rule *winner = NULL;
    FOR_EACH_RULE (rule, config)
        if (rule->setting == setting && applies(rule, device) &&
            (!winner || compare_rules(rule, winner) >= 0))
            winner = rule;
    return winner;
}

static int number_for(const struct config *config, const struct device *device, enum card_setting setting)
{
    const struct card_rule *rule = winning_rule(config, device, setting);
    return rule ? rule->number : 0;
}

struct card_settings card_settings_for(const struct config *config, const struct device *device)
{
    struct card_settings settings = {
        .temp_start = number_for(config, device, CARD_TEMP_START),
        .memory_temp_stop = number_for(config, device, CARD_MEMORY_TEMP_STOP),
    };
    for (enum card_setting setting = 0; setting < TUNED_SETTINGS; setting++)
        settings.tuning.values[setting] = number_for(config, device, setting);

    const struct card_rule *stop = winning_rule(config, device, CARD_TEMP_STOP);
    settings.temp_stop = stop ? stop->number : 0;
    settings.temp_stop_is_default = !stop || stop->source < 0;
    // The start mark may have been written for the whole rig, and this card's own stop mark may be below it.
    if (!settings.temp_start || settings.temp_start >= settings.temp_stop)
        settings.temp_start = settings.temp_stop ? settings.temp_stop - COOLING_DEGREES : 0;

    const struct card_rule *layout = winning_rule(config, device, CARD_LAYOUT);
    if (layout)
        memcpy(settings.layout, layout->layout, sizeof settings.layout);
    return settings;
}

bool tuning_is_empty(const struct tuning *tuning)
{
    return memcmp(tuning, &(struct tuning){0}, sizeof *tuning) == 0;
}

bool cards_are_tuned(const struct config *config)
{
    FOR_EACH_RULE (rule, config)
        if (rule->setting < TUNED_SETTINGS && rule->number)
            return true;
    return false;
}

const char *card_setting_name(enum card_setting setting)
{
    size_t i = 0;
    while (!(option_at(i)->traits & PER_CARD) || option_at(i)->setting != setting)
        i++;
    return option_at(i)->name;
}

struct rig {
    const struct config *config;
    const struct device *gpus;
    size_t count;
};

static const struct device *first_match(const struct rig *rig, const struct device_choice *choice)
{
    for (const struct device *gpu = rig->gpus; gpu < rig->gpus + rig->count; gpu++)
        if (device_choice_matches(choice, gpu))
            return gpu;
    return NULL;
}

// Nothing but its name is known of a card that has dropped out.
static bool is_missing(const struct device *gpu)
{
    return !gpu->memory_bytes;
}

static bool has_missing_card(const struct rig *rig)
{
    for (const struct device *gpu = rig->gpus; gpu < rig->gpus + rig->count; gpu++)
        if (is_missing(gpu))
            return true;
    return false;
}

// One more than the highest number of a card. The numbers have a gap where a card was taken out.
static unsigned count_numbers(const struct rig *rig, bool with_missing)
{
    unsigned count = 0, number;
    for (const struct device *gpu = rig->gpus; gpu < rig->gpus + rig->count; gpu++)
        if ((with_missing || !is_missing(gpu)) && gpu_number(gpu, &number))
            count = GREATER(count, number + 1);
    return count;
}

// A list may leave out the missing cards at its end.
static bool check_list_item(const struct rig *rig, const struct card_rule *rule, struct error *error)
{
    unsigned numbers = count_numbers(rig, true);
    if (!rule->follows_devices &&
        (rule->list_length < count_numbers(rig, false) || rule->list_length > numbers))
        return fail(
            error,
            "%s: has %u values, but this rig has %zu card%s, %s to gpu%u; give one value for all, or one "
            "for each number from 0 to %u, with * for a number to leave alone",
            rule->place, rule->list_length, rig->count, rig->count == 1 ? "" : "s", rig->gpus->label,
            numbers - 1, numbers - 1);
    if (rule->list_length == numbers && rule->cards.kind == CHOICE_NUMBER &&
        rule->cards.number != rule->list_place)
        return fail(
            error,
            "%s: value %u may be for gpu%u, as --devices has it, or for gpu%u, as the rig has it; put "
            "the devices in rising order",
            rule->place, rule->list_place + 1, rule->cards.number, rule->list_place);
    return true;
}

static bool is_chosen(const struct config *config, const struct device *gpu)
{
    for (size_t i = 0; i < config->device_count; i++)
        if (device_choice_matches(&config->devices[i], gpu))
            return true;
    return !config->device_count && !gpu->is_integrated;
}

static bool has_section(const struct config *config, const struct device *gpu)
{
    FOR_EACH_RULE (rule, config)
        if (rule->cards.kind != CHOICE_ALL && !rule->list_length && device_choice_matches(&rule->cards, gpu))
            return true;
    return false;
}

// A card without a section may be the one that a mistyped section was meant for.
static const struct device *card_without_section(const struct rig *rig)
{
    for (const struct device *gpu = rig->gpus; gpu < rig->gpus + rig->count; gpu++)
        if (is_chosen(rig->config, gpu) && !has_section(rig->config, gpu))
            return gpu;
    return NULL;
}

static bool check_section(const struct rig *rig, const struct card_rule *rule, char warning[WARNING_SIZE],
                          struct error *error)
{
    const struct device *match = first_match(rig, &rule->cards);
    if (match && rule->cards.kind == CHOICE_UUID) {
        struct rig rest = {rig->config, match + 1, rig->count - (size_t)(match + 1 - rig->gpus)};
        const struct device *second = first_match(&rest, &rule->cards);
        if (second)
            return fail(error, "%s: [gpu %s] matches both %s and %s; give more of the UUID", rule->place,
                        rule->cards.id, match->label, second->label);
    }
    if (match)
        return true;
    if (rule->cards.kind == CHOICE_NUMBER)
        return fail(error, "%s: [gpu %s] matches no card; this rig has %s to %s", rule->place, rule->cards.id,
                    rig->gpus->label, rig->gpus[rig->count - 1].label);
    // The section may be for a card that has dropped out, and that must not stop the others.
    const struct device *other = has_missing_card(rig) ? NULL : card_without_section(rig);
    if (other)
        return fail(error,
                    "%s: [gpu %s] matches no card, and no section matches %s (%s, %s); `adit devices` lists "
                    "the cards",
                    rule->place, rule->cards.id, other->label, other->name, other->pci);
    snprintf(warning, WARNING_SIZE, "%s: [gpu %s] matches no card of this rig, and is skipped", rule->place,
             rule->cards.id);
    return true;
}

static bool check_rivals(const struct rig *rig, const struct card_rule *rule, struct error *error)
{
    for (const struct device *gpu = rig->gpus; gpu < rig->gpus + rig->count; gpu++) {
        if (!applies(rule, gpu))
            continue;
        const struct card_rule *winner = winning_rule(rig->config, gpu, rule->setting);
        if (compare_rules(rule, winner) == 0 &&
            (rule->number != winner->number || strcmp(rule->layout, winner->layout) != 0))
            return fail(error, "%s: %s has another value at %s; keep one", winner->place, gpu->label,
                        rule->place);
    }
    return true;
}

bool cards_check(const struct config *config, const struct device *gpus, size_t count,
                 char warning[WARNING_SIZE], struct error *error)
{
    struct rig rig = {config, gpus, count};
    *warning = '\0';
    FOR_EACH_RULE (rule, config) {
        if (!count || rule->cards.kind == CHOICE_ALL)
            continue;
        bool fits = rule->list_length ? check_list_item(&rig, rule, error)
                                      : check_section(&rig, rule, warning, error);
        if (!fits || !check_rivals(&rig, rule, error))
            return false;
    }
    return true;
}
