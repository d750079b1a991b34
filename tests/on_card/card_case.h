// What the tests that need a real NVIDIA card share. docs/testing.md says how to run them.
#pragma once

#include "gpu/search.h"
#include "tests/suite.h"

// A searcher on the first card. It lasts until the process ends.
struct searcher *card_searcher(void);

void prepare_for(const struct puzzle *puzzle);

// Fails the test if a candidate is invalid. Returns the number of hits.
unsigned hits_of(const struct search *search);

// Whether KawPow's last search ran in the interpreter.
bool was_interpreted(void);

// Searches until KawPow's program for the puzzle has been compiled.
void await_compiled(const struct puzzle *puzzle);
