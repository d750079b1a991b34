#include "daemon/health/card_memory.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "config/devices.h"
#include "daemon/health/card_files.h"
#include "daemon/health/strikes.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"

enum { NOT_LISTED = -1 };

static const char kind[] = "card";

// The cards of the state folder, each at its number. An entry without a UUID is free.
struct memory {
    struct device cards[DEVICES_MAX];
};

// With CUDA_VISIBLE_DEVICES or its like, the operator hides cards and numbers the rest, perhaps differently
// for each of several miners that share the folder.
static bool is_usable(const char *folder)
{
    for (char **variable = environ; *variable; variable++) {
        const char *rest = strstr(*variable, "_VISIBLE_DEVICES=");
        if (rest && rest < strchr(*variable, '=') && strcmp(strchr(rest, '='), "=all") != 0)
            return false;
    }
    return *folder != '\0';
}

// A damaged file is passed over: its card counts as new, and gets a new file.
static struct memory *load(const char *folder)
{
    struct memory *memory = must(calloc(1, sizeof *memory));
    struct card_ids ids = is_usable(folder) ? card_files_list(folder, kind) : (struct card_ids){0};
    for (size_t i = 0; i < ids.count; i++) {
        struct card_file file = card_file(folder, kind, ids.ids[i]);
        const char *pci, *name;
        json_t *root;
        int number;
        if (card_file_read(&file, &root, &(struct error){0}) &&
            json_unpack(root, "{s:i,s:s,s:s}", "number", &number, "pci", &pci, "name", &name) == 0 &&
            number >= 0 && number < DEVICES_MAX && !*memory->cards[number].uuid) {
            struct device *card = &memory->cards[number];
            card->is_gpu = true;
            memcpy(card->uuid, ids.ids[i], sizeof card->uuid);
            snprintf(card->pci, sizeof card->pci, "%s", pci);
            snprintf(card->name, sizeof card->name, "%s", name);
            keep_printable(card->pci);
            keep_printable(card->name);
        }
        json_decref(root);
    }
    return memory;
}

// The rules by which a listed card gets a number that no other listed card has, from the surest on.
enum rule { SAME_UUID, SAME_ADDRESS, SILENT_IS_THE_ABSENT, OWN_PLACE, ANY_FREE, RULE_COUNT };

static bool fits(enum rule rule, const struct device_list *listed, size_t place, const struct device *known,
                 size_t number)
{
    switch (rule) {
    case SAME_UUID:
        return *known->uuid && strcmp(known->uuid, listed->devices[place].uuid) == 0;
    case SAME_ADDRESS: // a new card in an absent one's PCI slot replaces it
        return *known->uuid && !listed->missing[place] && strcmp(known->pci, listed->devices[place].pci) == 0;
    case SILENT_IS_THE_ABSENT: // a card that would not say who it is
        return *known->uuid && !*listed->devices[place].uuid;
    case OWN_PLACE:
        return !*known->uuid && number == place;
    default:
        return !*known->uuid;
    }
}

// For each number, finds the place in the listing of the card that gets it.
static void assign_numbers(const struct memory *memory, const struct device_list *cards,
                           int places[DEVICES_MAX])
{
    bool is_numbered[DEVICES_MAX] = {false};
    for (size_t number = 0; number < DEVICES_MAX; number++)
        places[number] = NOT_LISTED;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        for (size_t place = 0; place < cards->count; place++)
            for (size_t number = 0; number < DEVICES_MAX && !is_numbered[place]; number++)
                if (places[number] == NOT_LISTED &&
                    fits(rule, cards, place, &memory->cards[number], number)) {
                    places[number] = (int)place;
                    is_numbered[place] = true;
                }
}

struct recall {
    const char *folder;
    struct device_list *cards;
};

static void add_absent(const struct recall *recall, const struct device *card)
{
    char reason[REASON_SIZE] = "";
    text_append(
        reason, sizeof reason,
        "it is not there any more, and a card that fell off the bus needs a reboot; if you took it out "
        "for good, delete %s/*-%s.json and reload; also delete its file in %s, if any",
        recall->folder, card->uuid, TUNING_STATE_FOLDER);
    device_list_add(recall->cards, card, reason);
}

// Release 0.1.0 left only a strike file for a card that faulted and then fell off the bus.
static void add_if_gone(void *context, const char *uuid)
{
    const struct recall *recall = context;
    for (size_t i = 0; i < recall->cards->count; i++)
        if (strcmp(recall->cards->devices[i].uuid, uuid) == 0)
            return;
    struct device card = {.is_gpu = true, .label = "missing"};
    snprintf(card.name, sizeof card.name, "%s", uuid);
    snprintf(card.uuid, sizeof card.uuid, "%s", uuid);
    add_absent(recall, &card);
}

void card_memory_recall(const char *folder, struct device_list *cards)
{
    struct memory *memory = load(folder);
    struct device_list *listed = must(malloc(sizeof *listed));
    struct recall recall = {folder, cards};
    int places[DEVICES_MAX];
    *listed = *cards;
    assign_numbers(memory, listed, places);

    cards->count = 0;
    for (int number = 0; number < DEVICES_MAX; number++) {
        int place = places[number];
        struct device *card = &memory->cards[number];
        if (place != NOT_LISTED && (*listed->devices[place].uuid || !*card->uuid))
            *card = listed->devices[place];
        snprintf(card->label, sizeof card->label, "gpu%d", number);
        if (place != NOT_LISTED) {
            listed->devices[place] = *card;
            device_list_copy(cards, listed, place);
        } else if (*card->uuid) {
            add_absent(&recall, card);
        }
    }
    double uptime;
    if (is_usable(folder) && uv_uptime(&uptime) == 0)
        strikes_find_since(folder, time(NULL) - (int64_t)uptime, time(NULL), add_if_gone, &recall);
    free(listed);
    free(memory);
}

static bool store_card(const char *folder, const struct device *card, const struct memory *memory,
                       struct error *error)
{
    unsigned number;
    gpu_number(card, &number);
    const struct device *known = &memory->cards[number];
    bool is_same_card = strcmp(known->uuid, card->uuid) == 0;
    if (is_same_card && strcmp(known->pci, card->pci) == 0 && strcmp(known->name, card->name) == 0)
        return true;
    if (*known->uuid && !is_same_card) {
        log_warning("%s is another card now: %s has taken the place of %s", device_title(card).text,
                    card->uuid, known->uuid);
        struct card_file old = card_file(folder, kind, known->uuid);
        if (!card_file_remove(&old, error) || !strikes_save(&(struct strikes){0}, folder, known->uuid, error))
            return false;
    }
    struct card_file file = card_file(folder, kind, card->uuid);
    json_t *root = json_pack("{s:i,s:s,s:s}", "number", (int)number, "pci", card->pci, "name", card->name);
    return card_file_write(&file, root, SYNC_LATER, error);
}

void card_memory_store(const char *folder, const struct device_list *cards)
{
    if (!is_usable(folder))
        return;
    struct memory *memory = load(folder);
    struct error error;
    for (size_t i = 0; i < cards->count; i++)
        if (!cards->missing[i] && !store_card(folder, &cards->devices[i], memory, &error))
            log_warning("%s will not be remembered: %s", cards->devices[i].label, error.text);
    free(memory);
}
