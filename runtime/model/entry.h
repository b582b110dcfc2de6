/* runtime/model/entry.h: stubs at fixed addresses that jump into libjvm, and the table of JNI functions.
 * They let metaspace and compiled code name a C function in 32 bits that are the same in every run. */
#pragma once

#include "runtime/base/address_map.h"

enum entry_stub {
    STUB_INTERPRETER,           /* the entry of a method that is not compiled; throws for an abstract one */
    STUB_NATIVE,                /* the entry of a JNI method */
    STUB_FIRST_JIT,             /* routines that compiled code calls */
    STUB_FIRST_INTRINSIC = 128, /* plus an enum intrinsic */
    STUB_COUNT = 512,
};

/* A stub holds its function's address, for a caller that would rather not jump twice. */
enum { STUB_BYTES = 16, STUB_FUNCTION_OFFSET = 2 };

#define STUB_ENTRY(stub) ((low_t)(STUBS_START + (size_t)(stub)*STUB_BYTES))

/* The C function of each JNI method, by its native_binding: NULL while unbound, as row 0 always is. Load with
 * acquire. */
enum { MOST_NATIVE_BINDINGS = 1 << 22 };
static void **const native_functions = (void **)NATIVE_FUNCTIONS_START;

MUST_CHECK bool entry_stubs_init(void);

/* The stub changes no register but r11. Only while the VM starts. */
void entry_stub_bind(unsigned stub, const void *function);
