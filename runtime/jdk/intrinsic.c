#include "runtime/jdk/intrinsic.h"

#include "runtime/model/entry.h"

#define BIND_CALL(id)                                 \
    extern const void *const intrinsic_function_##id; \
    entry_stub_bind(STUB_FIRST_INTRINSIC + INTRINSIC_##id, intrinsic_function_##id);
#define BIND_PURE BIND_CALL
#define BIND_LEAF BIND_CALL
#define BIND_SHORTCUT BIND_CALL
#define BIND_HINT(id)
#define BIND_LINKER(id)
#define AS_BINDING(id, klass, name, descriptor, effect) BIND_##effect(id)

void intrinsics_init(void) { INTRINSICS(AS_BINDING) }
