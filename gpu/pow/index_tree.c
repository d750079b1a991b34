#include "gpu/pow/index_tree.h"

#include <stdlib.h>
#include <string.h>

// Bits go in in units of one width, and come out in units of another.
struct bit_queue {
    uint64_t bits;
    unsigned held;
    enum bit_order order;
};

static void push_bits(struct bit_queue *queue, uint32_t value, unsigned width)
{
    uint64_t bits = value & ((UINT64_C(1) << width) - 1);
    queue->bits =
        queue->order == LOW_BIT_FIRST ? queue->bits | bits << queue->held : queue->bits << width | bits;
    queue->held += width;
}

static uint32_t pop_bits(struct bit_queue *queue, unsigned width)
{
    queue->held -= width;
    uint64_t bits = queue->order == LOW_BIT_FIRST ? queue->bits : queue->bits >> queue->held;
    if (queue->order == LOW_BIT_FIRST)
        queue->bits >>= width;
    return (uint32_t)(bits & ((UINT64_C(1) << width) - 1));
}

void index_tree_pack(const uint32_t *indices, unsigned count, unsigned width, enum bit_order order,
                     uint8_t *bytes)
{
    struct bit_queue queue = {.order = order};
    for (unsigned i = 0; i < count; i++)
        for (push_bits(&queue, indices[i], width); queue.held >= 8;)
            *bytes++ = (uint8_t)pop_bits(&queue, 8);
}

void index_tree_unpack(const uint8_t *bytes, unsigned count, unsigned width, enum bit_order order,
                       uint32_t *indices)
{
    struct bit_queue queue = {.order = order};
    for (unsigned i = 0; i < count; i++) {
        while (queue.held < width)
            push_bits(&queue, *bytes++, 8);
        indices[i] = pop_bits(&queue, width);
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
