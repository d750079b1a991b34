#include "config/card_options.h"

#include <stdlib.h>
#include <string.h>

#include "config/options.h"
#include "config/text.h"

// A locked clock and an offset are easily confused, because miners use nearly the same names for them. No
// card runs at a core offset this large, and every card's clock is above it.
enum { CORE_OFFSET_MAX = 499 };

static bool is_offset(enum card_setting setting)
{
    return setting == CARD_CORE_OFFSET || setting == CARD_MEMORY_OFFSET;
}

static const char *unit_of(enum card_setting setting)
{
    static const char *const units[] = {
        [CARD_POWER_LIMIT] = "W",   [CARD_CORE_CLOCK] = "MHz",    [CARD_MEMORY_CLOCK] = "MHz",
        [CARD_CORE_OFFSET] = "MHz", [CARD_MEMORY_OFFSET] = "MHz", [CARD_FAN] = "%"};
    return setting < TUNED_SETTINGS ? units[setting] : "C";
}

// Refuses a number that was plainly meant for another setting, or in another unit.
static bool check_meaning(enum card_setting setting, const char *text, long number, const char *unit,
                          struct error *error)
{
    bool has_sign = strchr("+-", *text);
    if (setting == CARD_POWER_LIMIT && (*unit == '%' || has_sign))
        return fail(error, "takes watts, and not a percentage or a change of the card's default");
    if (setting == CARD_CORE_CLOCK && (has_sign || number < 200))
        return fail(error, "locks the clock, but %s looks like an offset, which --core-offset sets", text);
    if (setting == CARD_MEMORY_CLOCK && has_sign)
        return fail(error, "locks the clock, but %s looks like an offset, which --memory-offset sets", text);
    if (setting == CARD_CORE_OFFSET && number > CORE_OFFSET_MAX)
        return fail(error, "is an offset, but %s looks like a clock, which --lock-core-clock sets", text);
    return true;
}

static bool read_card_number(const struct option_spec *option, const char *text, int *result,
                             struct error *error)
{
    // Rigel writes X for a clock that is not locked.
    if (is_one_of(text, "off no false none auto default x 0 +0"))
        return true;
    if (option->setting == CARD_FAN && strchr(text, ':'))
        return fail(error, "takes a fixed speed in percent; adit does not steer a fan by the temperature");
    uint64_t magnitude;
    const char *unit = text_scan_number(text + (*text == '+' || *text == '-'), 10, &magnitude);
    long number = (long)LESSER(magnitude, INT32_MAX) * (*text == '-' ? -1 : 1);
    if (unit) {
        unit += strspn(unit, BLANKS);
        if (!check_meaning(option->setting, text, number, unit, error))
            return false;
    }
    if (!unit || (*unit && strcasecmp(unit, unit_of(option->setting)) != 0) ||
        (*text == '+' && !is_offset(option->setting)) || number < (long)option->least ||
        number > (long)option->most)
        return fail(error, "'%.40s' is not a whole number from %.0f to %.0f %s, or off", text, option->least,
                    option->most, unit_of(option->setting));
    *result = (int)number;
    return true;
}

static bool add_rule(struct config *config, const struct card_rule *rule, struct error *error)
{
    if (config->card_rule_count == CARD_RULES_MAX)
        return fail(error, "there are more than %d settings for cards", CARD_RULES_MAX);
    memcpy(&config->card_rules[config->card_rule_count++], rule, sizeof *rule);
    return true;
}

// Rigel gives both of the core's marks in one item, as tc[START-STOP].
static bool add_temperature_range(struct config *config, struct card_rule *rule, const char *item,
                                  struct error *error)
{
    char start[4], stop[4];
    int length = 0;
    if (sscanf(item, "tc[%3[0-9]-%3[0-9]]%n", start, stop, &length) != 2 || !length || item[length])
        return fail(error, "'%.40s' is not tc[START-STOP]; the memory's limit is --memory-temp-stop", item);
    if (!read_card_number(option_find("tstop", 5), stop, &rule->number, error) ||
        !add_rule(config, rule, error))
        return false;
    rule->setting = CARD_TEMP_START;
    return read_card_number(option_find("tstart", 6), start, &rule->number, error) &&
           add_rule(config, rule, error);
}

static bool add_item(struct config *config, const struct option_spec *option, struct card_rule rule,
                     const char *item, struct error *error)
{
    if (option->setting == CARD_TEMP_STOP && strchr(item, '['))
        return add_temperature_range(config, &rule, item, error);
    bool is_read = true;
    if (is_one_of(item, "* _"))
        rule.skipped = true;
    else if (option->setting != CARD_LAYOUT)
        is_read = read_card_number(option, item, &rule.number, error);
    else if (!is_one_of(item, "auto"))
        is_read = text_copy(rule.layout, sizeof rule.layout, item, error);
    return is_read && add_rule(config, &rule, error);
}

// Cuts `text` in place at commas, and at spaces that stand before a number or a *.
static bool split_list(const struct option_spec *option, char *text, char *items[DEVICE_CHOICES_MAX],
                       size_t *count, struct error *error)
{
    *count = 0;
    for (char *item; (item = strsep(&text, ","));) {
        for (char *next = item + strspn(item, BLANKS); next;) {
            if (*count == DEVICE_CHOICES_MAX)
                return fail(error, "has more than %d values", DEVICE_CHOICES_MAX);
            char *end = items[(*count)++] = next;
            do {
                end += strspn(end, BLANKS);
                end += strcspn(end, BLANKS);
                next = end + strspn(end, BLANKS);
            } while (*next && !strchr(DIGITS "+-*_", *next));
            next = *next ? next : NULL;
            *end = '\0';
            if (next && option->setting == CARD_POWER_LIMIT)
                return fail(error, "a list with spaces is GMiner's, and in percent; give watts, with commas");
        }
    }
    return true;
}

// A list goes along the devices that were in force when it was written, if it has one value for each of them.
// So an instance that picks one card leaves the meaning of the shared file's lists as it is.
static bool find_listed_devices(const struct draft *draft, const struct entry *list, size_t length,
                                struct device_choice choices[DEVICE_CHOICES_MAX])
{
    const struct entry *devices = NULL;
    for (int source = list->source; source >= 0 && !devices; source--)
        devices = draft_find(draft, source, "devices");
    size_t count;
    if (!devices || !device_choices_read(devices->value, choices, &count, &(struct error){0}))
        return false;
    for (size_t i = 0; i < count; i++)
        if (device_choice_is_group(&choices[i]))
            return false;
    return count == length;
}

static bool add_list(struct draft *draft, const struct entry *entry, struct card_rule *rule, char *items[],
                     size_t count, struct error *error)
{
    if (entry->cards)
        return fail(error, "takes one value in a [gpu] section, and a list only outside the sections");
    struct device_choice choices[DEVICE_CHOICES_MAX];
    rule->list_length = (unsigned)count;
    rule->follows_devices = find_listed_devices(draft, entry, count, choices);
    for (rule->list_place = 0; rule->list_place < count; rule->list_place++) {
        char number[16];
        snprintf(number, sizeof number, "%u", rule->list_place);
        if (rule->follows_devices)
            rule->cards = choices[rule->list_place];
        else
            device_choice_read(number, &rule->cards);
        if (!*items[rule->list_place])
            return fail(error, "value %u of the list is empty; write * to skip a card", rule->list_place + 1);
        if (!add_item(draft->config, entry->option, *rule, items[rule->list_place], error))
            return false;
    }
    return true;
}

// `value` is a copy of the entry's, which may be cut up.
static bool add_entry(struct draft *draft, const struct entry *entry, char *value, struct error *error)
{
    struct card_rule rule = {.setting = entry->option->setting, .source = entry->source};
    // Of a place that is too long, the end says the most.
    size_t length = strlen(entry->place);
    snprintf(rule.place, sizeof rule.place, "%s",
             entry->place + length - LESSER(length, sizeof rule.place - 1));

    char *items[DEVICE_CHOICES_MAX] = {value};
    size_t count;
    if (!split_list(entry->option, value, items, &count, error))
        return false;
    if (count > 1)
        return add_list(draft, entry, &rule, items, count, error);

    struct device_choice choices[DEVICE_CHOICES_MAX];
    if (!device_choices_read(entry->cards ? entry->cards : "all", choices, &count, error))
        return false;
    if (!count)
        choices[count++] = (struct device_choice){.kind = CHOICE_ALL, .id = "all"};
    for (size_t i = 0; i < count; i++) {
        rule.cards = choices[i];
        if (!add_item(draft->config, entry->option, rule, items[0], error))
            return false;
    }
    return true;
}

// The stop mark for the same cards as the start mark, or else the one for all cards.
static const struct card_rule *stop_mark_beside(const struct config *config, const struct card_rule *start)
{
    const struct card_rule *found = NULL;
    for (const struct card_rule *rule = config->card_rules;
         rule < config->card_rules + config->card_rule_count; rule++) {
        bool same_cards = strcmp(rule->cards.id, start->cards.id) == 0;
        if (rule->setting == CARD_TEMP_STOP && !rule->skipped &&
            (same_cards || rule->cards.kind == CHOICE_ALL) &&
            (!found || same_cards || rule->source > found->source || found->cards.kind == CHOICE_ALL))
            found = rule;
    }
    return found;
}

// A start mark that a later source has made too high is not a mistake: the usual distance takes its place.
static void check_start_marks(struct draft *draft)
{
    const struct config *config = draft->config;
    for (const struct card_rule *rule = config->card_rules;
         rule < config->card_rules + config->card_rule_count; rule++) {
        const struct card_rule *stop =
            rule->setting == CARD_TEMP_START ? stop_mark_beside(config, rule) : NULL;
        if (stop && stop->number && stop->source <= rule->source && rule->number >= stop->number)
            draft_mistake(draft, "%s: needs a temp-stop that is higher; it is %d", rule->place, stop->number);
    }
}

static void settle_entry(struct draft *draft, const struct entry *entry)
{
    if (!(entry->option->traits & PER_CARD) || !option_serves(entry->option, draft->config->command))
        return;
    struct error error;
    char *value = must(strdup(entry->value));
    if (!add_entry(draft, entry, value, &error))
        draft_mistake(draft, "%s: %s", entry->place, error.text);
    free(value);
}

void card_options_settle(struct draft *draft)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option->fallback)
            settle_entry(draft, &(struct entry){.option = option,
                                                .value = (char *)option->fallback,
                                                .place = "the default",
                                                .source = FROM_DEFAULTS});
    for (int source = 0; source < SOURCES; source++)
        for (const struct entry *entry = draft->entries; entry < draft->entries + draft->count; entry++)
            if (entry->source == source)
                settle_entry(draft, entry);
    check_start_marks(draft);
}
