/* interp/frames.h: starting, resuming and showing interpreted frames, as ordinary C. */
#pragma once

#include "interp/interp.h"
#include "interp/operation.h"

void frames_init(void);

/* For a call whose arguments are in the registers of a frame yet to start. Follows *method through any linker, and
 * returns the translation to enter, which fits. NULL means: unless an exception is pending, call the entry instead.
 * interpret asks for the translation even of a compiled method. May collect. */
struct translation *prepare_call(struct thread *thread, struct method **method, union value *arguments, bool interpret);

/* For a COUNTED_CALL that ran out, in a frame that is not linked yet. Returns whether the method is now compiled, in
 * which case the next call comes here too. May collect. */
bool report_calls(struct thread *thread, struct op *op, union value *registers);

/* For a COUNTED_LOOP that ran out, in the top frame. May collect. If the loop then ran compiled, returns true: that
 * frame is gone, and either the method has thrown, or has left its result in register 0, or it has left frames by
 * interp_push_frames(). */
bool report_loop(struct thread *thread, struct op *op, union value *registers);

/* Of this thread's latest interp_push_frames(): the first frame, and where the last starts, or NULL if it throws. */
struct frame *outermost_pushed_frame(void);
struct op *pushed_frames_start(void);
