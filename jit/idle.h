/* jit/idle.h: running only on processor time that nothing else wants. */
#pragma once

#include <sys/types.h>

/* Lowers a process below the others of its session. */
void idle_demote(pid_t process);

/* Lowers the caller, and the children that it will have, below every session. It must not lead a process group. */
void idle_enter(void);
