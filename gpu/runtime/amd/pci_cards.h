// AMD's cards as Linux shows them, before any runtime is loaded. Every build has this, so that a card which
// cannot be used is still listed, with the reason.
#pragma once

#include "gpu/solver.h"

enum { AMD_RUNTIME_NAME_SIZE = 24 };

// Finds the card at `gpu->pci`, or without one the card at the place `gpu->ordinal` in PCI order, and fills
// in what Linux tells of it. GPU_PRESENT means only that a runtime is worth trying.
enum gpu_presence amd_card_find(struct device *gpu, struct error *error);

// The entry of ROCR_VISIBLE_DEVICES that shows this card alone. Some cards have none.
bool amd_card_runtime_name(const char *pci, char name[AMD_RUNTIME_NAME_SIZE]);

// Fails, with the cure, where Linux keeps this process from computing on the card.
bool amd_card_check_access(const char *pci, struct error *error);
