#include "daemon/status/table.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/base/error.h"

enum { GAP = 2 };

void table_add_row(struct table *table, const char *const cells[])
{
    size_t columns = strlen(table->alignments);
    table->cells = must(reallocarray(table->cells, table->count + columns, sizeof *table->cells));
    for (size_t i = 0; i < columns; i++)
        table->cells[table->count++] = must(strdup(cells[i] ? cells[i] : ""));
}

// Counts the characters of UTF-8 text, which printf's widths do not.
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_row(const char *alignments, const int widths[], char *const cells[], FILE *out)
{
    // Spaces are held back until text follows them, so that no line ends with any.
    int spaces = 0;
    for (size_t i = 0; alignments[i]; i++) {
        int padding = widths[i] - width_of(cells[i]), before = alignments[i] == 'r' ? padding : 0;
        spaces += before;
        if (*cells[i]) {
            fprintf(out, "%*s%s", spaces, "", cells[i]);
            spaces = 0;
        }
        spaces += padding - before + GAP;
    }
    fputc('\n', out);
}

void table_print(struct table *table, FILE *out)
{
    size_t columns = strlen(table->alignments);
    int widths[TABLE_COLUMNS_MAX] = {0};
    for (size_t i = 0; i < table->count; i++)
        widths[i % columns] = GREATER(widths[i % columns], width_of(table->cells[i]));
    for (size_t i = 0; i < table->count; i += columns)
        print_row(table->alignments, widths, table->cells + i, out);
    while (table->count)
        free(table->cells[--table->count]);
    free(table->cells);
    table->cells = NULL;
}
