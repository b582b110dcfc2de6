/* jit/jit.h: the compiler, as the rooms above it see it. Each call does nothing under -Xint. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/klass.h"

/* Installs the compiler's hooks, stubs and roots. After classes_boot(), before any Java code runs.
 * command is the launcher's sun.java.command, or NULL: it chooses the program's folder in the cache. */
void jit_init(const char *command);

/* For java.vm.info. It needs only the flags. */
const char *jit_mode(void);

/* At exit: honours FinishCompilation and DumpCodeCache. Other threads may still be running. */
void jit_shutdown(struct thread *self);

/* Sets a CallSite's target. On return no thread runs code that assumed the old one. May collect. */
void jit_set_call_site_target(struct thread *self, handle_t call_site, handle_t target);

/* While the world is stopped, after a class's methods were given new code. */
void jit_class_redefined(struct thread *self, struct klass *klass);
