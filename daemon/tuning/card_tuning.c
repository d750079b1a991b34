#include "daemon/tuning/card_tuning.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "daemon/status/format.h"
#include "gpu/runtime/hwmon_controls.h"
#include "gpu/runtime/nvml_controls.h"

// AMD's driver reports a fan's drive as it is, which takes a moment to follow.
enum { READ_BACK_TRIES = 10, READ_BACK_MILLISECONDS = 200 };

static const struct {
    enum card_setting setting;
    int scale;     // from the option's unit to the control's
    int tolerance; // drivers round a value to the card's own steps
    bool is_readable;
} controls[CONTROL_COUNT] = {
    [CONTROL_PERSISTENCE] = {TUNED_SETTINGS, 1, 0, true},
    [CONTROL_POWER_LIMIT] = {CARD_POWER_LIMIT, 1000, 999, true},
    [CONTROL_CORE_CLOCK] = {CARD_CORE_CLOCK, 1, 0, false},
    [CONTROL_MEMORY_CLOCK] = {CARD_MEMORY_CLOCK, 1, 0, false},
    [CONTROL_CORE_OFFSET] = {CARD_CORE_OFFSET, 1, 14, true},
    [CONTROL_MEMORY_OFFSET] = {CARD_MEMORY_OFFSET, 1, 14, true},
    [CONTROL_FAN] = {CARD_FAN, 1, 3, true},
};

static const struct control_ops *ops_of(const struct device *card)
{
    return card->vendor == VENDOR_AMD ? &hwmon_controls : &nvml_controls;
}

// 0 where the control is to be left alone.
static int wanted_value(const struct tuning_record *record, enum control control)
{
    if (control == CONTROL_PERSISTENCE)
        return record->card.vendor == VENDOR_NVIDIA && !tuning_is_empty(&record->wanted);
    return record->wanted.values[controls[control].setting] * controls[control].scale;
}

// Puts the setting and its value before the error's text.
static bool fail_at(enum control control, int value, struct error *error)
{
    if (control == CONTROL_PERSISTENCE)
        return fail(error, "persistence mode %s", error->text);
    return fail(error, "%s %s %s", card_setting_name(controls[control].setting),
                control_text(control, value).text, error->text);
}

struct tuning_text tuning_text(const struct tuning *tuning)
{
    struct tuning_text shown = {""};
    for (enum control control = CONTROL_POWER_LIMIT; control < CONTROL_COUNT; control++) {
        int value = tuning->values[controls[control].setting] * controls[control].scale;
        if (value)
            text_append(shown.text, sizeof shown.text, "%s%s %s", *shown.text ? ", " : "",
                        card_setting_name(controls[control].setting), control_text(control, value).text);
    }
    return shown;
}

static bool read_back(const struct device *card, enum control control, int wanted, struct error *error)
{
    int value = 0;
    for (int tries = 0; tries < (control == CONTROL_FAN ? READ_BACK_TRIES : 1); tries++) {
        if (tries)
            uv_sleep(READ_BACK_MILLISECONDS);
        if (!ops_of(card)->get(card, control, &value, error))
            return false;
        if (abs(value - wanted) <= controls[control].tolerance)
            return true;
    }
    return fail(error, "did not take: the card reports %s", control_text(control, value).text);
}

static bool change(struct tuning_record *record, enum control control, int value, struct error *error)
{
    const struct device *card = &record->card;
    bool was_changed = record->is_changed[control];
    if (!was_changed) {
        int before;
        if (!ops_of(card)->get(card, control, &before, error))
            return false;
        if (before == value && control != CONTROL_FAN)
            return true;
        // A fixed fan is only safe while something watches the card, so it always goes back to the driver.
        record->before[control] = control == CONTROL_FAN ? 0 : before;
        record->is_changed[control] = true;
        if (!tuning_record_write(record, error)) {
            record->is_changed[control] = false;
            return fail(error, "was not set: %s", error->text);
        }
    }
    if (ops_of(card)->set(card, control, value, error))
        return !controls[control].is_readable || read_back(card, control, value, error);
    // A refusal has changed nothing, unless some of a card's several fans obeyed.
    record->is_changed[control] = was_changed || control == CONTROL_FAN;
    return false;
}

// Goes on after a failure, so that the fans are given back whatever else is stuck. What could not be restored
// stays in the record.
static bool restore(struct tuning_record *record, bool also_wanted, struct error *error)
{
    bool restored = true;
    for (enum control control = CONTROL_COUNT; control-- > 0;) {
        if (!record->is_changed[control] || (!also_wanted && wanted_value(record, control)))
            continue;
        struct error failure;
        if (ops_of(&record->card)->set(&record->card, control, record->before[control], &failure)) {
            record->is_changed[control] = false;
        } else if (restored) {
            fail_at(control, record->before[control], &failure);
            restored = fail(error, "cannot restore the card: %s", failure.text);
        }
    }
    return restored;
}

static bool apply(struct tuning_record *record, struct error *error)
{
    for (enum control control = CONTROL_POWER_LIMIT; control < CONTROL_COUNT; control++) {
        int value = wanted_value(record, control);
        if (value && !ops_of(&record->card)->check(&record->card, control, value, error))
            return fail_at(control, value, error);
    }
    if (!restore(record, false, error))
        return false;
    for (enum control control = 0; control < CONTROL_COUNT; control++) {
        int value = wanted_value(record, control);
        if (value && !change(record, control, value, error))
            return fail_at(control, value, error);
    }
    return true;
}

bool fail_for_other_owner(const struct tuning_record *record, struct error *error)
{
    const char *settings = "it has other settings";
    if (record->owner.miner)
        return fail(error, "%s (%s) from the miner with the process id %d; stop that one first", settings,
                    tuning_text(&record->wanted).text, (int)record->owner.miner);
    if (*record->owner.instance)
        return fail(error, "%s (%s) from adit@%s; stop that service first", settings,
                    tuning_text(&record->wanted).text, record->owner.instance);
    return fail(error,
                "%s (%s) from adit.service or `adit tune apply`; stop the service, or run `adit tune reset`",
                settings, tuning_text(&record->wanted).text);
}

bool card_tune(const struct device *card, const struct tuning *wanted, const struct tuning_owner *owner,
               struct error *error)
{
    struct tuning_record record;
    if (!tuning_record_lock(card, error))
        return false;
    if (tuning_record_read(tuning_record_id(card), &record) && !tuning_owners_equal(&record.owner, owner)) {
        bool is_abandoned =
            !record.is_applied || (record.owner.miner && !tuning_owner_is_running(&record.owner));
        bool is_same = memcmp(&record.wanted, wanted, sizeof *wanted) == 0;
        if (tuning_is_empty(wanted) || (is_same && !is_abandoned))
            return true;
        if (!is_abandoned)
            return fail_for_other_owner(&record, error);
    }
    record.card = *card;
    record.owner = *owner;
    record.wanted = *wanted;
    record.is_applied = false;
    *record.refusal = '\0';
    if (apply(&record, error)) {
        record.is_applied = true;
        return tuning_is_empty(wanted) ? tuning_record_remove(card, error)
                                       : tuning_record_write(&record, error);
    }
    struct error later;
    if (!restore(&record, true, &later) && strcmp(later.text, error->text) != 0)
        fail(error, "%s; and adit %s", error->text, later.text);
    snprintf(record.refusal, sizeof record.refusal, "%.*s", REASON_SIZE - 1, error->text);
    tuning_record_write(&record, &later);
    return false;
}
