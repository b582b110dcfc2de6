#include "jit/jit.h"

#include "gc/barrier.h"
#include "jit/cache/cache.h"
#include "jit/cache/classes.h"
#include "jit/code/dump.h"
#include "jit/code/queue.h"
#include "jit/code/trap.h"
#include "jit/code/worker.h"
#include "jit/directives.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/link/load.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/well_known.h"

/* Guarded by the JIT's lock. Until a thread's handshake is over, frames may still rely on what it broke, so another
 * thread that would have broken the same bodies must handshake too. */
static unsigned handshakes_owed;
static bool broke_any;

static void break_body(void *body, const char *why)
{
    broke_any = true;
    body_break(body, why);
}

static void unlock_and_handshake(struct thread *self)
{
    bool owed = broke_any || handshakes_owed;
    handshakes_owed += owed;
    broke_any = false;
    jit_unlock();
    if (!owed)
        return;
    handshake_all(self);
    jit_lock();
    handshakes_owed--;
    jit_unlock();
}

static void class_linked(struct thread *self, struct klass *klass)
{
    jit_lock();
    facts_class_linked(klass, break_body);
    unlock_and_handshake(self);
}

void jit_set_call_site_target(struct thread *self, handle_t call_site, handle_t target)
{
    jit_lock();
    field_set_ref(*call_site, offsets.CallSite_target, handle_get(target));
    facts_call_site_changed(*call_site, break_body);
    unlock_and_handshake(self);
}

void jit_class_redefined(UNUSED struct thread *self, struct klass *klass) { facts_class_redefined(klass, body_break); }

const char *jit_mode(void)
{
    return !flags.UseCompiler      ? "interpreted mode"
           : worker_is_installed() ? "mixed mode"
                                   : "mixed mode, cached code only";
}

void jit_init(const char *command)
{
    if (flags.UseCompiler && !bodies_init()) {
        warning("cannot map the code cache (%m), so every method will be interpreted");
        flags.UseCompiler = false;
    }
    if (!flags.UseCompiler)
        return;
    routines_install();
    directives_init();
    cache_init(command);
    if (flags.UsePersistentCache || flags.UseShippedCode)
        saved_classes_init();
    policy_init();
    link_hooks.class_linked = class_linked;
}

void jit_shutdown(struct thread *self)
{
    if (flags.ExplainCompilation)
        jit_explain(stderr, flags.ExplainCompilation);
    if (!flags.UseCompiler)
        return;
    queue_shutdown(self);
    cache_shutdown();
    if (flags.DumpCodeCache && !jit_dump(self, flags.DumpCodeCache, flags.DumpCodeCacheFilter))
        warning("cannot dump the code cache to %s: %m", flags.DumpCodeCache);
}
