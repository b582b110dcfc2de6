/* runtime/inspect/signal_chain.h: sharing SIGBUS, the one fault that the VM needs, with the rest of the process.
 * The other handler is the one that was there first or, if the JDK's libjsig is preloaded, the latest that was set. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void signal_chain_install(const struct sigaction *own);

/* From the VM's handler: runs the other as the kernel would have. False if there is none. */
bool signal_chain_pass_on(siginfo_t *info, void *context);
