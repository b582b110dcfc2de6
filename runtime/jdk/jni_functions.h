/* runtime/jdk/jni_functions.h: what the files that make up the JNI table share. Each fills in its own part. */
#pragma once

#include "runtime/jdk/vm_entry.h"
#include "runtime/link/throw.h"

#include <fenv.h>
#include <xmmintrin.h>

typedef struct JNINativeInterface_ jni_table;

void jni_install_arrays(jni_table *table);
void jni_install_calls(jni_table *table);
void jni_install_classes(jni_table *table);
void jni_install_exceptions(jni_table *table);
void jni_install_fields(jni_table *table);
void jni_install_objects(jni_table *table);
void jni_install_references(jni_table *table);
void jni_install_strings(jni_table *table);

/* The table for -Xcheck:jni, which calls these functions. */
const jni_table *jni_checking(const jni_table *functions);

/* The System V convention fills integer and floating registers independently and returns this in rax and xmm0, so one
 * function type calls every function that has no more arguments of either kind. */
struct both_results {
    uint64_t integer;
    double floating;
};

static inline bool jni_is_local(const struct thread *self, const ref_t *handle)
{
    return handle >= self->handle_base && handle < self->handle_top;
}

/* clang-format off */
/*    Name, C type, letter */
#define JNI_PRIMITIVES(X) \
    X(Boolean, jboolean, 'Z') X(Byte, jbyte, 'B') X(Char, jchar, 'C') X(Short, jshort, 'S') \
    X(Int, jint, 'I') X(Long, jlong, 'J') X(Float, jfloat, 'F') X(Double, jdouble, 'D')
/* clang-format on */

/* What native code had, and Java code must not start with. */
struct set_aside {
    struct thread *self;
    handle_t exception; /* global, or NULL */
    bool has_modes;
    femode_t modes;
};

static inline struct set_aside set_aside_begin(struct thread *self)
{
    struct set_aside aside = {.self = self, .has_modes = (_mm_getcsr() & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK};
    if (unlikely(self->exception))
        aside.exception = handle_new_global(exception_take(self));
    if (unlikely(aside.has_modes)) {
        fegetmode(&aside.modes);
        fesetmode(FE_DFL_MODE);
    }
    return aside;
}

static inline void set_aside_end(const struct set_aside *aside)
{
    if (unlikely(aside->has_modes))
        fesetmode(&aside->modes);
    if (likely(!aside->exception))
        return;
    if (!aside->self->exception)
        aside->self->exception = *aside->exception;
    handle_free(aside->exception);
}

/* VM_ENTRY for a function that may run Java code. As on HotSpot, that runs with Java's rounding and subnormal numbers
 * whatever the caller's are. And libraries call with an exception pending, though JNI forbids it: the call works, and
 * that exception is pending again afterwards unless another was thrown. */
#define VM_ENTRY_TO_JAVA(env) \
    VM_ENTRY(env);            \
    struct set_aside aside __attribute__((cleanup(set_aside_end), unused)) = set_aside_begin(self)

/* jni_local() for the result of a JNI function, which may reuse a deleted reference. The function must have no handle
 * of its own left. */
jobject jni_result(struct thread *self, ref_t object);

/* A value as C holds it, with anything above its own width, in the VM's form. */
static inline union value value_from_jni(char type, union value raw)
{
    switch (type) {
    case 'L': return (union value){.bits = jni_ref((jobject)raw.bits)};
    case 'Z': return (union value){.bits = (jboolean)raw.bits != 0};
    case 'B': return (union value){.j = (jbyte)raw.bits};
    case 'C': return (union value){.j = (jchar)raw.bits};
    case 'S': return (union value){.j = (jshort)raw.bits};
    default: return raw;
    }
}

static inline size_t jni_array_bytes(jarray array)
{
    return (size_t)array_length(jni_ref(array)) << object_class(jni_ref(array))->element_shift;
}

static inline const struct symbol *jni_symbol(const char *text) { return symbol_find(text, strlen(text)); }

static inline void jni_say_copied(jboolean *is_copy, bool copied)
{
    if (is_copy)
        *is_copy = copied;
}
