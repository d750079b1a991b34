// The small JSON files that adit keeps about each card in its state folder, named KIND-ID.json. Every call
// may wait for the disk, so the loop's thread makes none.
#pragma once

#include <jansson.h>
#include <limits.h>

#include "gpu/solver.h"

// The characters of an id, which is a card's UUID wherever that is known.
#define CARD_ID_CHARACTERS "-.:_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// Makes the folder and its parents, and tries writing in it.
bool state_folder_prepare(const char *folder, struct error *error);

struct card_file {
    char path[PATH_MAX + 128];
};
struct card_file card_file(const char *folder, const char *kind, const char *id);

// Gives NULL where there is no such file. Fails for one that is damaged or of a later version.
bool card_file_read(const struct card_file *file, json_t **root, struct error *error);

enum sync { SYNC_LATER, SYNC_TO_DISK };

// Adds the version to `root`, takes over the reference, and replaces the file in one step.
bool card_file_write(const struct card_file *file, json_t *root, enum sync sync, struct error *error);

// A file that is not there is no failure.
bool card_file_remove(const struct card_file *file, struct error *error);

struct card_ids {
    char ids[DEVICES_MAX][sizeof((struct device *)0)->uuid];
    size_t count;
};

// The cards that have a file of this kind, in the order of their ids.
struct card_ids card_files_list(const char *folder, const char *kind);
