/* runtime/thread/lock_report.h: who holds what and who waits for whom, for thread dumps and the management beans.
 * Only while the world is stopped, or about the caller itself; but a blocker and its owner may be asked for with just
 * the list of threads locked, and may then be stale. Nothing here collects. Arrays are stb_ds's, and the caller frees
 * them. */
#pragma once

#include "runtime/model/thread.h"

/* The monitor that the thread is entering or waiting on, the blocker that it is parked on, or 0. */
ref_t thread_blocker(const struct thread *thread);

/* The thread that holds that monitor, or NULL. */
struct thread *thread_monitor_holder(const struct thread *thread);
/* The java.lang.Thread that holds the thread's blocker, or 0. It may have ended. */
ref_t thread_blocker_owner(const struct thread *thread);

/* The java.lang.Thread that owns this object, if it is a java.util.concurrent lock; else 0. */
ref_t synchronizer_owner(ref_t object);
/* Every such lock that has an owner. Only inside heap_inspect_loosely(). */
ref_t *synchronizers_with_owners(void);

struct held_monitor {
    ref_t object;
    int32_t depth; /* of the activation that entered it, as stack_walk_next() counts; -1 if native code did */
};

/* Innermost first. It includes one that the thread has given up in Object.wait(). */
struct held_monitor *thread_held_monitors(const struct thread *thread);

/* Each cycle of threads that wait for one another, in order and followed by NULL. */
struct thread **threads_find_deadlocks(bool monitors_only);
