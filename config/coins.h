// The coins that --coin knows.
#pragma once

#include "gpu/pow/algo.h"

struct coin {
    const char *symbol;
    const char *aliases; // with spaces between
    const char *title;
    const char *algo;     // as --algo takes it
    const char *personal; // the Zcash family's; NULL elsewhere
};

// Takes a symbol or an alias in any letter case. Returns NULL for an unknown one.
const struct coin *coin_find(const char *name);

// Returns NULL past the end of the table.
const struct coin *coin_at(size_t index);

enum { COIN_ADVICE_SIZE = 400 };

// The cure for a missing personalisation, listing the algorithm's coins and their values. Returns `text`.
char *coin_advice(const struct algo *algo, char text[COIN_ADVICE_SIZE]);
