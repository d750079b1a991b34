// The error convention of the whole program: a function that can fail returns false or NULL and leaves a
// sentence for the operator in a struct error.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

struct error {
    char text[768];
    bool is_gpu_fault; // the card or its driver broke, which only a new process cures; `fail` clears it
};

// Returns false, for `return fail(...)`. An argument may be the error's own text, to add context to it.
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2);

// Passes on the result of a small allocation, and aborts if it failed. Tables report their own failure.
void *must(void *allocated) __attribute__((returns_nonnull));
