/* runtime/thread/mapping_fault.h: Java code touching a mapped file that has been cut short, or whose disk has failed.
 * The access goes on over a page of zeros, and the thread throws InternalError when it next attends. */
#pragma once

#include "runtime/model/thread.h"

#include <signal.h>

/* For a thread that the VM did not start, whose mask those that it starts inherit. A fault that is blocked kills. */
void mapping_fault_unblock(void);

/* From the handler of SIGBUS. False if the signal has any other cause. */
bool mapping_fault_absorb(const siginfo_t *info);

/* Puts the file's own pages back and throws. May collect. */
bool mapping_fault_throw(struct thread *self);
