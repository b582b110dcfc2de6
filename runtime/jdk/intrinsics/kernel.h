/* runtime/jdk/intrinsics/kernel.h: for intrinsics that stand in for a method's bytecode because C does it faster.
 * Such a function handles the usual case, and hands every other, and so every exception, back to the bytecode. */
#pragma once

#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/model/entry.h"

/* In an INTRINSIC of a CALL row: interprets the method with these arguments, and gives a union value. Compiled code
 * that calls the function as a leaf passes no method, and is told to make the call another way. */
#define BYTECODE(...)                                                                                                \
    (method ? ((union value(*)(struct method *, ...))low_address(STUB_ENTRY(STUB_INTERPRETER)))(method, __VA_ARGS__) \
            : (union value){.i = INTRINSIC_DECLINED})

/* A field of an object whose class, or a superclass of it, is the same at every use. */
#define MEMBER_OF(type, object, name) FIELD(type, object, JDK_OFFSET(object_class(object), name))
#define MEMBER(object, name) MEMBER_OF(const ref_t, object, name)

/* Whether count items from index lie inside the array, which may be null. An item is 1 << shift elements. */
static inline bool array_has_items(ref_t array, int32_t index, int32_t count, unsigned shift)
{
    return array && (index | count) >= 0 && index <= (array_length(array) >> shift) - count;
}
static inline bool array_has(ref_t array, int32_t index, int32_t count)
{
    return array_has_items(array, index, count, 0);
}

/* The most that a kernel which computes on every byte does between polls. */
enum { SLICE_BYTES = 64 * 1024 };

/* Between slices, in an INTRINSIC of a CALL row. Takes the addresses of the references that are used afterwards. */
#define POLL_KEEPING(...) kernel_poll(method, (ref_t *[]){__VA_ARGS__, NULL})
void kernel_poll(struct method *method, ref_t **kept);

/* Fatal if the library or the function is missing. */
void *library_function(const char *library, const char *name);

/* A function of a shared library that is opened on first use. Its header declares the name, perhaps as a macro. */
#define LIBRARY_FUNCTION(library, name) LIBRARY_SYMBOL(library, name)
#define LIBRARY_SYMBOL(library, name)                                                \
    ({                                                                               \
        static __typeof__(name) *function;                                           \
        likely(function) ? function : (function = library_function(library, #name)); \
    })
#define NETTLE(name) LIBRARY_FUNCTION("libnettle.so.8", name)
#define LIBDEFLATE(name) LIBRARY_FUNCTION("libdeflate.so.0", name)
