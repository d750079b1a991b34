// What the files of the stand-in for NVML share. nvml.c describes a card's file.
#pragma once

// Finds `name=NUMBER` in the card's file. Returns one of NVML's results.
int standin_read_named(void *card, const char *name, unsigned *value);
