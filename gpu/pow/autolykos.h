// Autolykos2, Ergo's proof of work. A hash adds up 32 rows of a table that is new for every block. The host
// keeps no table: it computes the 33 rows that one hash reads.
#pragma once

#include "gpu/pow/algo.h"

enum {
    AUTOLYKOS_ROW_BYTES = 32, // on a GPU; a row's value has 31
    AUTOLYKOS_SUMMED_ROWS = 32,
};

// The algorithm's `parameters`.
struct autolykos_rules {
    uint32_t first_rows; // of the table, until it began to grow
};

uint32_t autolykos_rows(const struct algo *algo, uint64_t height);

// A big-endian number whose first byte is zero.
void autolykos_row(uint32_t height, uint32_t index, uint8_t row[AUTOLYKOS_ROW_BYTES]);

void autolykos_hash(const struct puzzle *puzzle, struct hash256 *hash);
