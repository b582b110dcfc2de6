/* runtime/jdk/native_binding.h: which C function a native method runs, and how it is called.
 * Bindings are kept outside metaspace, which holds only their indexes. */
#pragma once

#include "runtime/model/entry.h"
#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

#include <ffi.h>

/* A function with no more than these, counting the JNIEnv and the class or receiver, is called without libffi. */
enum { DIRECT_INTEGERS = 10, DIRECT_FLOATS = 8 };

/* Most native methods are simple: not synchronized, with no more parameters than this, and those all floating or
 * none. */
enum { SIMPLE_PARAMETERS = 4 };

struct native_binding {
    const char *parameters; /* a type letter for each declared parameter */
    /* For each, its index among the arguments: of a direct call, the integers and then the floats. */
    const uint16_t *positions;
    ffi_cif *cif; /* NULL for a direct call */
    bool simple;
    uint8_t references; /* if simple, a bit for each parameter that is one */
};

/* By method->native_binding. Row 0 is never used. */
extern struct native_binding *native_bindings;

void native_bindings_init(void);

/* The method's row, made if need be. Never collects. */
struct native_binding *native_binding_for(struct method *method);

/* function is NULL to unbind the method. Never collects. */
void native_bind(struct method *method, void *function);

/* Looks the function up by its JNI name and binds it. May collect; NULL means that an exception is pending. */
void *native_bind_by_name(struct thread *self, struct method *method);

/* After a snapshot is mapped: calls again the natives by which its classes registered others or told their library
 * their field ids, since neither is saved. May collect; false means that an exception is pending. */
MUST_CHECK bool natives_rebind(struct thread *self);

/* A line of -verbose:jni. */
void native_log_binding(const char *action, const struct method *method, const char *suffix);

/* Installed by the support for agents; each may be NULL. They never collect. */
struct native_binding_hooks {
    /* A function in an agent's library, or NULL. */
    void *(*find_in_agents)(const char *name);
    /* The prefixes that agents have put on the names of native methods, oldest first; NULL past the last. */
    const char *(*prefix)(unsigned index);
};
extern struct native_binding_hooks native_binding_hooks;

/* The native method of this class that RegisterNatives means by a method that an agent has wrapped, or NULL. */
struct method *native_behind_wrapper(const struct method *wrapper);

/* The entry of every JNI method; see method.h. */
uint64_t native_call(struct method *method, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, ...);
