/* jit/code/worker.h: starting the processes that compile for the VM. */
#pragma once

#include "runtime/base/base.h"

/* Whether libgccjit and the assembler are where the build found them. */
bool worker_is_installed(void);

/* Returns the VM's end of the channel, or -1. The worker is nobody's child, and shares only that channel with the VM.
 * It blocks briefly, so the caller is THREAD_SAFE. */
int worker_start(void);

/* Forking a process that has touched much memory would hold up its exit. */
bool heir_is_affordable(void);

/* Kills the last worker, with its children. Only while its end of the channel is open, so that its id is its own. */
void worker_kill(void);

/* Forks the exiting VM, whose world is stopped. True in the copy, which can go on making jobs from the final profiles
 * without holding up the exit. It is silent and short-lived, and has no descriptor but the one to keep, or -1.
 * False in the VM, once no copy holds its other descriptors or its working folder. */
bool become_heir(int kept_descriptor);
