/* runtime/inspect/attach.h: the Unix socket through which jcmd, jstack, jmap, jinfo and agents reach the VM.
 * It is opened when a tool first asks, and answers only the VM's own user and root. */
#pragma once

#include "runtime/model/thread.h"

void attach_init(struct thread *self);

/* On SIGQUIT: starts listening if a tool has left its file to ask for that, and says whether one had. */
bool attach_answer_signal(struct thread *self);

/* Removes the socket. */
void attach_stop(void);

/* Reads one request and answers it. The caller is THREAD_SAFE. */
void attach_serve(struct thread *self, int connection);
