/* tests/fuzz/fuzz.h: what every libFuzzer target has. */
#pragma once

#include "runtime/base/base.h"

#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

/* Declares instead_of_NAME, which the target defines, and which every other file then calls in place of NAME. The build
 * finds these lines and tells the linker. */
#define REPLACE(name) __typeof__(name) instead_of_##name __asm__("__wrap_" #name), real_##name __asm__("__real_" #name)

/* An input that is taken apart from the front. Past its end it gives zeros. */
struct input {
    const uint8_t *bytes;
    size_t size_bytes;
};

/* At most this many bytes. */
static inline struct input input_take(struct input *input, size_t size_bytes)
{
    struct input taken = {input->bytes, size_bytes < input->size_bytes ? size_bytes : input->size_bytes};
    input->bytes += taken.size_bytes;
    input->size_bytes -= taken.size_bytes;
    return taken;
}

static inline uint8_t input_byte(struct input *input) { return input->size_bytes ? *input_take(input, 1).bytes : 0; }

/* The caller frees it. */
static inline char *input_text(struct input input)
{
    return memcpy(checked_calloc(input.size_bytes + 1, 1), input.bytes, input.size_bytes);
}
