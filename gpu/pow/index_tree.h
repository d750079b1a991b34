// A solution of a Wagner puzzle: leaf indices, left to right, of a binary tree. `count` is a power of two.
#pragma once

#include "gpu/pow/algo.h"

enum bit_order { LOW_BIT_FIRST, HIGH_BIT_FIRST };

void index_tree_pack(const uint32_t *indices, unsigned count, unsigned width, enum bit_order order,
                     uint8_t *bytes);
void index_tree_unpack(const uint8_t *bytes, unsigned count, unsigned width, enum bit_order order,
                       uint32_t *indices);

// Swaps subtrees until each left one starts with the lower index.
void index_tree_put_in_order(uint32_t *indices, unsigned count);

// The rules that need no hashing: range, distinctness and order.
enum flaw index_tree_check(const uint32_t *indices, unsigned count, uint32_t limit);
