#include "gpu/pow/index_tree.h"

#include <stdlib.h>
#include <string.h>

// Where bit `place` of a bit string lies in a unit of `width` bits.
static unsigned shift_of(unsigned place, unsigned width, enum bit_order order)
{
    return order == LOW_BIT_FIRST ? place % width : width - 1 - place % width;
}

void index_tree_pack(const uint32_t *indices, unsigned count, unsigned width, enum bit_order order,
                     uint8_t *bytes)
{
    memset(bytes, 0, count * width / 8);
    for (unsigned place = 0; place < count * width; place++) {
        unsigned bit = indices[place / width] >> shift_of(place, width, order) & 1;
        bytes[place / 8] |= (uint8_t)(bit << shift_of(place, 8, order));
    }
}

void index_tree_unpack(const uint8_t *bytes, unsigned count, unsigned width, enum bit_order order,
                       uint32_t *indices)
{
    memset(indices, 0, count * sizeof *indices);
    for (unsigned place = 0; place < count * width; place++) {
        uint32_t bit = bytes[place / 8] >> shift_of(place, 8, order) & 1;
        indices[place / width] |= bit << shift_of(place, width, order);
    }
}

void index_tree_put_in_order(uint32_t *indices, unsigned count)
{
    for (unsigned half = 1; half < count; half *= 2)
        for (uint32_t *left = indices; left < indices + count; left += 2 * half) {
            if (left[0] <= left[half])
                continue;
            for (unsigned i = 0; i < half; i++) {
                uint32_t kept = left[i];
                left[i] = left[half + i];
                left[half + i] = kept;
            }
        }
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

enum flaw index_tree_check(const uint32_t *indices, unsigned count, uint32_t limit)
{
    uint32_t sorted[CANDIDATE_WORDS_MAX];
    memcpy(sorted, indices, count * sizeof *indices);
    qsort(sorted, count, sizeof *sorted, compare_indices);
    if (sorted[count - 1] >= limit)
        return FLAW_RANGE;
    for (unsigned i = 1; i < count; i++)
        if (sorted[i - 1] == sorted[i])
            return FLAW_REPEAT;
    for (unsigned half = 1; half < count; half *= 2)
        for (unsigned left = 0; left < count; left += 2 * half)
            if (indices[left] > indices[left + half])
                return FLAW_ORDER;
    return FLAW_NONE;
}
