// The error convention of the whole program: a function that can fail returns false or NULL and leaves a
// sentence for the operator in a struct error.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// What a caller can do about an error. Only the code that runs solvers tells the kinds apart.
enum error_kind {
    ERROR_OTHER,
    ERROR_NO_ROOM,      // too little memory; smaller work may still fit
    ERROR_UNSUPPORTED,  // the device, its driver or this build cannot do it, and trying again will not help
    ERROR_WRONG_RESULT, // the device works, but computes something else than the host does
    ERROR_CANCELLED,    // the caller asked for the work to end
    ERROR_DEVICE_LOST,  // the card or its driver broke, and only a new process can use it again
};

struct error {
    char text[768];
    enum error_kind kind;
    size_t needed_bytes; // with ERROR_NO_ROOM, the device memory that would have been enough; 0 if unknown
};

// Both return false, for `return fail(...)`. An argument may be the error's own text, to add context to it.
// `fail` gives the kind ERROR_OTHER.
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool fail_as(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);

// Passes on the result of a small allocation, and aborts if it failed. Large allocations report an error.
void *must(void *allocated) __attribute__((returns_nonnull));
