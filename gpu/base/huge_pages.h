// Memory for large arrays that are used at random. With small pages, nearly every access would miss the TLB.
#pragma once

#include <stddef.h>

// Returns NULL where there is too little. `free` takes it back.
void *huge_pages_allocate(size_t bytes);
