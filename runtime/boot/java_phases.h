/* runtime/boot/java_phases.h: the part of start-up that runs Java code. */
#pragma once

#include "runtime/boot/snapshot.h"

/* From loaded well-known classes to a system class loader. False means that an exception is pending. */
MUST_CHECK bool java_phases_run(struct thread *self, enum snapshot_stage mapped);
