#include "runtime/thread/main_stack.h"

#include "runtime/model/safepoint.h"

#include <sys/mman.h>
#include <ucontext.h>

#define GUARD_BYTES (4 * KB)

static stack_t stack;
/* By id, since a struct thread is reused. 0 while the stack is in use. */
static uint32_t waiting_for;
static thread_body next_body;
static void *next_argument;

void main_stack_create(struct thread *self)
{
    size_t room_bytes = (uintptr_t)__builtin_frame_address(0) - self->true_stack_limit;
    if (room_bytes > self->stack_bytes)
        return;
    stack.ss_size = GUARD_BYTES + NATIVE_RESERVE_BYTES + thread_scaled_stack_bytes(self->stack_bytes);
    stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack.ss_sp != MAP_FAILED && mprotect(stack.ss_sp, GUARD_BYTES, PROT_NONE) == 0)
        store_relaxed(&waiting_for, self->id);
}

bool main_stack_is_waiting(const struct thread *self) { return load_relaxed(&waiting_for) == self->id; }

static void run_body(void) { next_body(current_thread, next_argument); }

static void set_limit(struct thread *self, uintptr_t limit)
{
    self->true_stack_limit = limit;
    thread_restore_limits(self);
}

void main_stack_run(struct thread *self, thread_body body, void *argument)
{
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = stack;
    inner.uc_link = &outer;
    makecontext(&inner, run_body, 0);

    uintptr_t outer_limit = self->true_stack_limit;
    store_relaxed(&waiting_for, 0);
    next_body = body;
    next_argument = argument;
    set_limit(self, (uintptr_t)stack.ss_sp + GUARD_BYTES + NATIVE_RESERVE_BYTES);
    swapcontext(&outer, &inner);
    set_limit(self, outer_limit);
    store_relaxed(&waiting_for, self->id);
}
