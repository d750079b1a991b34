// A table for the terminal, with each column as wide as its widest cell.
#pragma once

#include <stdio.h>

enum { TABLE_COLUMNS_MAX = 16 };

// Set `alignments`, and leave the rest as zeros.
struct table {
    const char *alignments; // a letter for each column: l for left, r for right
    char **cells;           // row by row
    size_t count;
};

// Adds a row, given as one text for each column. The texts are copied.
void table_add_row(struct table *table, const char *const cells[]);
#define TABLE_ROW(table, ...) table_add_row(table, (const char *const[TABLE_COLUMNS_MAX]){__VA_ARGS__})

// Prints the table, and frees its cells.
void table_print(struct table *table, FILE *out);
