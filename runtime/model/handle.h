/* runtime/model/handle.h: how C code keeps an object across a collection.
 * A handle is the address of a slot that the collector updates. A JNI jobject is the same thing, cast. */
#pragma once

#include "runtime/model/thread.h"

typedef ref_t *handle_t;

/* No object lies this low, so the handle area may also hold small numbers, which the collector skips. */
#define HANDLE_MARK_LIMIT ref_from((void *)HEAP_START)

static inline ref_t handle_get(const ref_t *handle) { return handle ? *handle : 0; }

/* Lasts until the innermost HANDLE_SCOPE or native method ends. Never NULL, and never collects. */
static inline handle_t handle_new(struct thread *self, ref_t object)
{
    if (unlikely(self->handle_top == self->handle_end))
        fatal("too many local references");
    *self->handle_top = object;
    return self->handle_top++;
}

struct handle_scope {
    struct thread *self;
    ref_t *top;
};

static inline void handle_scope_end(struct handle_scope *scope) { scope->self->handle_top = scope->top; }

/* Drops, at the end of the enclosing block, the handles made after this line. */
#define HANDLE_SCOPE(thread) \
    struct handle_scope handle_scope __attribute__((cleanup(handle_scope_end), unused)) = {thread, (thread)->handle_top}

/* Global handles live in metaspace. A weak one is cleared once its object is phantom reachable. The caller is
 * THREAD_RUNNING; nothing collects. */
handle_t handle_new_global(ref_t object);
handle_t handle_new_weak(ref_t object);
void handle_free(handle_t global_or_weak);

enum handle_kind { HANDLE_LOCAL, HANDLE_GLOBAL, HANDLE_WEAK };
enum handle_kind handle_kind(const ref_t *handle);

/* kind is HANDLE_GLOBAL or HANDLE_WEAK. Only at a safepoint. */
void handles_visit(enum handle_kind kind, struct ref_visitor *visitor);
