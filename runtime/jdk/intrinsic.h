/* runtime/jdk/intrinsic.h: the C functions behind the rows of runtime/model/intrinsics.h. */
#pragma once

#include "runtime/model/frame.h"
#include "runtime/model/intrinsics.h"

/* Binds every row's stub. After entry_stubs_init(), before any Java code runs. */
void intrinsics_init(void);

/* Defines a row's function; a row that has none fails to link. Parameters and the result are ref_t, int64_t, int32_t
 * (for every narrower type too) or union value (for float and double), all of which travel as method.h requires. */
#define INTRINSIC(result, id, ...)                                            \
    static result intrinsic_##id(struct method *method, ##__VA_ARGS__);       \
    const void *const intrinsic_function_##id = (const void *)intrinsic_##id; \
    static result intrinsic_##id(UNUSED struct method *method, ##__VA_ARGS__)

/* What the function of a void method gives, where it might have declined. */
enum { DONE = 0 };

static inline void intrinsic_frame_end(struct frame *frame) { frame_pop(current_thread, frame); }

/* Shows the method in stack traces until the enclosing block ends. For paths that may throw. */
#define INTRINSIC_FRAME(method)                                                 \
    struct frame intrinsic_frame __attribute__((cleanup(intrinsic_frame_end))); \
    frame_push_native(current_thread, &intrinsic_frame, method)

/* What Unsafe means by an offset in an object or, if that is null, an address. */
static inline void *unsafe_address(ref_t base, int64_t offset)
{
    return (void *)((base ? (uintptr_t)ref_address(base) : 0) + offset);
}
