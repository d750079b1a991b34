#include "daemon/tuning/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/runtime/sysfs.h"

// The file is {"version": 1, "uuid": ..., "wanted": {"power-limit": 150}, "before": [0, 220000, null, ...]},
// where "before" goes by enum control, and has null for a control that was left alone.
#define KIND "tuned"
#define RECORD_FORMAT "{ss ss ss ss si sI ss si sb ss so so}"

static struct card_file folder(void)
{
    struct card_file folder;
    snprintf(folder.path, PATH_MAX, "%s/run/adit-tune", system_root());
    return folder;
}

// A record says what root writes to a card, so one that another user could have made is never read.
static bool is_trusted(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == 0 || status.st_uid == geteuid()) && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

const char *tuning_record_id(const struct device *card)
{
    return *card->uuid ? card->uuid : card->pci;
}

static struct card_file file_of(const char *id)
{
    return card_file(folder().path, KIND, id);
}

bool tuning_record_lock(const struct device *card, struct error *error)
{
    // The units' umask would hide the folder from the miner.
    umask(022);
    struct card_file path = folder();
    if (!state_folder_prepare(path.path, error))
        return fail(error, "%s; `adit tune` needs root", error->text);
    if (!is_trusted(path.path))
        return fail(error, "%s can be written by another user than root; delete it", path.path);
    size_t length = strlen(path.path);
    snprintf(path.path + length, sizeof path.path - length, "/%s.lock", tuning_record_id(card));
    int file = open(path.path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0 || flock(file, LOCK_EX) != 0)
        return fail(error, "cannot lock %s: %s", path.path, strerror(errno));
    return true;
}

struct card_ids tuning_record_ids(void)
{
    return card_files_list(folder().path, KIND);
}

static bool unpack(json_t *root, struct tuning_record *record)
{
    const char *uuid, *pci, *label, *name, *instance, *refusal;
    int vendor, is_applied;
    json_int_t memory_bytes;
    json_t *wanted, *before;
    if (json_unpack(root, RECORD_FORMAT, "uuid", &uuid, "pci", &pci, "label", &label, "name", &name, "vendor",
                    &vendor, "memory_bytes", &memory_bytes, "instance", &instance, "miner",
                    &record->owner.miner, "applied", &is_applied, "refusal", &refusal, "wanted", &wanted,
                    "before", &before) != 0)
        return false;
    struct device *card = &record->card;
    *card = (struct device){.is_gpu = true, .vendor = vendor, .memory_bytes = memory_bytes};
    snprintf(card->uuid, sizeof card->uuid, "%s", uuid);
    snprintf(card->pci, sizeof card->pci, "%s", pci);
    snprintf(card->label, sizeof card->label, "%s", label);
    snprintf(card->name, sizeof card->name, "%s", name);
    snprintf(record->owner.instance, sizeof record->owner.instance, "%s", instance);
    snprintf(record->refusal, sizeof record->refusal, "%s", refusal);
    record->is_applied = is_applied;
    for (enum card_setting setting = 0; setting < TUNED_SETTINGS; setting++)
        record->wanted.values[setting] =
            (int)json_integer_value(json_object_get(wanted, card_setting_name(setting)));
    for (enum control control = 0; control < CONTROL_COUNT; control++) {
        record->is_changed[control] = json_is_integer(json_array_get(before, control));
        record->before[control] = (int)json_integer_value(json_array_get(before, control));
    }
    return true;
}

bool tuning_record_read(const char *id, struct tuning_record *record)
{
    struct card_file file = file_of(id);
    json_t *root = NULL;
    memset(record, 0, sizeof *record);
    bool found = is_trusted(folder().path) && card_file_read(&file, &root, &(struct error){0}) && root &&
                 unpack(root, record);
    json_decref(root);
    return found;
}

bool tuning_record_write(const struct tuning_record *record, struct error *error)
{
    json_t *wanted = must(json_object()), *before = must(json_array());
    for (enum card_setting setting = 0; setting < TUNED_SETTINGS; setting++)
        if (record->wanted.values[setting])
            json_object_set_new(wanted, card_setting_name(setting),
                                json_integer(record->wanted.values[setting]));
    for (enum control control = 0; control < CONTROL_COUNT; control++)
        json_array_append_new(before, record->is_changed[control] ? json_integer(record->before[control])
                                                                  : json_null());

    const struct device *card = &record->card;
    char refusal[REASON_SIZE];
    memcpy(refusal, record->refusal, sizeof refusal);
    keep_printable(refusal);
    json_t *root =
        json_pack(RECORD_FORMAT, "uuid", card->uuid, "pci", card->pci, "label", card->label, "name",
                  card->name, "vendor", (int)card->vendor, "memory_bytes", (json_int_t)card->memory_bytes,
                  "instance", record->owner.instance, "miner", (int)record->owner.miner, "applied",
                  record->is_applied, "refusal", refusal, "wanted", wanted, "before", before);
    struct card_file file = file_of(tuning_record_id(card));
    if (!card_file_write(&file, must(root), SYNC_LATER, error))
        return false;
    return chmod(file.path, 0644) == 0 || fail(error, "cannot share %s: %s", file.path, strerror(errno));
}

bool tuning_record_remove(const struct device *card, struct error *error)
{
    struct card_file file = file_of(tuning_record_id(card));
    return card_file_remove(&file, error);
}

bool tuning_owners_equal(const struct tuning_owner *a, const struct tuning_owner *b)
{
    return a->miner == b->miner && strcmp(a->instance, b->instance) == 0;
}

bool tuning_owner_is_running(const struct tuning_owner *owner)
{
    return owner->miner > 0 && (kill(owner->miner, 0) == 0 || errno == EPERM);
}
