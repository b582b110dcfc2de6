/* interp/interp.h: the interpreter, as boot and the compiler see it. */
#pragma once

#include "runtime/model/frame.h"

/* Installs call_method, STUB_INTERPRETER and the operations of its frames. */
void interp_init(void);

/* While the world is stopped, after some classes' methods were given new code and their base entries. */
void interp_classes_redefined(void);

/* One activation in the JVM specification's terms, whatever form the interpreter keeps it in. */
struct interp_state {
    struct code *code;
    uint32_t bci;
    uint32_t stack_slots;
    /* max_locals locals, then the operand stack. A long or a double is in the first of its two slots. Dead locals may
     * hold anything. */
    const union value *slots;
};

/* How a compiled body hands over to the interpreter: pushes count frames, outermost first. The innermost is about to
 * execute its bci, with that bytecode's operands on its stack, or to throw there if an exception is pending. Each
 * other frame is inside the invoke at its bci, with the arguments popped. A frame that the exception must reach needs
 * no operand stack. Monitors, a synchronized method's too, are already on the lock stack. Never collects or fails: the
 * stack keeps a reserve for this. The compiled frame must be unlinked first, and nothing may poll until the frames
 * run. */
void interp_push_frames(struct thread *self, const struct interp_state *states, unsigned count);

/* How many monitors the activation holds, a synchronized method's included. It needs no slots, and never collects. */
unsigned interp_monitors_held(const struct interp_state *state);

/* Runs the frames just pushed until the outermost returns or throws, and gives its result. */
uint64_t interp_resume(struct thread *thread);

/* A loop body runs the rest of a method from a loop header whose operand stack is empty. It is called like an entry,
 * with the address of the frame's locals as its one argument, and copies them before it first polls. The interpreted
 * frame is unlinked meanwhile and the body owns its monitors. On an exit it does not call interp_resume(): it returns
 * with the frames still pushed, which the interpreter sees from top_frame and runs in the old frame's place. */
typedef uint64_t (*loop_body)(struct method *method, const union value *locals);

/* Installed by the compiler; each may be NULL. They may collect, and never throw. */
struct interp_hooks {
    /* Before the code first runs, unless it is very short. May set the method's entry, which that call then uses. */
    void (*first_call)(struct thread *self, struct code *code);
    /* Every few dozen calls or iterations at first, then less often. It does not collect. */
    void (*warming)(struct code *code);
    /* Each time that calls and loop iterations have added up to another CompileThreshold. */
    void (*hot_call)(struct thread *self, struct code *code);
    /* The same, on a back edge to bci. Returns the loop body to enter now, or NULL. */
    loop_body (*hot_loop)(struct thread *self, struct code *code, uint32_t bci);
};
extern struct interp_hooks interp_hooks;
