// A list of devices, some of which may be missing, and how a device is named in the log.
#pragma once

#include "gpu/solver.h"

// For a sentence that tells the operator why a device does not mine.
enum { REASON_SIZE = 512 };

struct device_list {
    struct device devices[DEVICES_MAX];
    // A missing card was chosen or is remembered, but was not found. It has a label and a name, and a UUID
    // and a PCI address only if they are known.
    bool missing[DEVICES_MAX];
    // An unusable card is there, but must not mine. One that its driver or this build cannot open at all is
    // marked as both.
    bool unusable[DEVICES_MAX];
    char reasons[DEVICES_MAX][REASON_SIZE]; // for both
    size_t count;
};

// `reason` is NULL for a device that is there. A full list stays as it is.
void device_list_add(struct device_list *list, const struct device *device, const char *reason);

// Adds the device at `place` in another list, with its marks and its reason.
void device_list_copy(struct device_list *list, const struct device_list *from, size_t place);

// "gpu0 (0000:0a:00.0)", since other programs may number the cards differently; or "cpu".
struct device_title {
    char text[40];
};
struct device_title device_title(const struct device *device);

// Replaces all but printable ASCII, so that a card's text is safe in the log and in JSON.
void keep_printable(char *text);
