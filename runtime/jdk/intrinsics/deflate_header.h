/* runtime/jdk/intrinsics/deflate_header.h: reads the header of a raw DEFLATE stream's first block (RFC 1951, 3.2.7). */
#pragma once

#include "runtime/base/base.h"

/* Whether the stream is one block, with codes of its own in which every string of bits means a valid symbol. Decoders
 * that differ in how lenient they are agree on such a stream, even a damaged one. */
bool deflate_is_one_strict_block(const uint8_t *stream, size_t size_bytes);
