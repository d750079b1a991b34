// The ways to name a device or a group of cards, as --devices and a [gpu ID] section take them.
#pragma once

#include "gpu/solver.h"

enum { DEVICE_CHOICES_MAX = 64 };

enum device_choice_kind {
    CHOICE_NUMBER,
    CHOICE_PCI,
    CHOICE_UUID,
    CHOICE_CPU,
    // The rest name groups, from the narrowest to the widest.
    CHOICE_MODEL,
    CHOICE_SIZE,
    CHOICE_VENDOR,
    CHOICE_ALL, // only in a card rule
};

struct device_choice {
    enum device_choice_kind kind;
    // A GPU's number, a size in GiB, an enum gpu_vendor, or the CPU's threads with 0 for all.
    unsigned number;
    // The choice as messages show it: "0", "0000:0a:00.0", "GPU-8f6a", "cpu:4", "RTX 3070", "8G" or "amd".
    char id[48];
};

bool device_choice_read(const char *text, struct device_choice *choice);

// Reads a list with commas or spaces between its items. `all` gives a count of 0.
bool device_choices_read(const char *text, struct device_choice choices[DEVICE_CHOICES_MAX], size_t *count,
                         struct error *error);

// Reads the number in a label such as "gpu2". Returns false for a device that has none.
bool gpu_number(const struct device *gpu, unsigned *number);

bool device_choice_matches(const struct device_choice *choice, const struct device *gpu);

// A group stands for every card that matches it, and any other choice for one device.
static inline bool device_choice_is_group(const struct device_choice *choice)
{
    return choice->kind >= CHOICE_MODEL;
}
