#include "runtime/boot/java_phases.h"

#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/lifecycle.h"

#include <stdlib.h>
#include <unistd.h>

static struct klass *initialize_named(struct thread *self, const char *name)
{
    struct klass *klass = class_load_boot(self, name);
    return klass && class_initialize(self, klass) ? klass : NULL;
}

/* Its initialiser writes zeros, so the values follow it. */
static bool set_unsafe_constants(struct thread *self)
{
    struct klass *constants = initialize_named(self, "jdk/internal/misc/UnsafeConstants");
    if (!constants)
        return false;
    STATIC_VALUE(int32_t, constants, "ADDRESS_SIZE0") = sizeof(void *);
    STATIC_VALUE(int32_t, constants, "PAGE_SIZE") = PAGE_BYTES;
    STATIC_VALUE(bool, constants, "BIG_ENDIAN") = false;
    STATIC_VALUE(bool, constants, "UNALIGNED_ACCESS") = true;
    STATIC_VALUE(int32_t, constants, "DATA_CACHE_LINE_FLUSH_SIZE") = 0;
    return true;
}

static bool initialize_core_classes(struct thread *self)
{
    if (!class_initialize(self, classes.String))
        return false;
    STATIC_VALUE(bool, classes.String, "COMPACT_STRINGS") = flags.CompactStrings;
    return class_initialize(self, classes.System) && class_initialize(self, classes.Class) &&
           thread_create_main_object(self) && class_initialize(self, classes.Module) && set_unsafe_constants(self) &&
           class_initialize(self, classes.Method) && class_initialize(self, classes.Finalizer);
}

static bool run_phase(struct thread *self, const char *name, const char *descriptor)
{
    /* The second phase takes two booleans, and gives other than 0 when it has printed why it failed. */
    union value result = call_static(self, classes.System, name, descriptor, ARGUMENTS({.i = 0}, {.i = 0}));
    if (self->exception)
        return false;
    if (strchr(descriptor, 'I') && result.i != 0)
        exit(1);
    log_info(LOG_STARTUPTIME, "System.%s done at %.3f ms", name, (double)os_uptime_nanos() / NANOS_PER_MILLI);
    return true;
}

static bool boot_core(struct thread *self)
{
    return initialize_core_classes(self) && run_phase(self, "initPhase1", "()V") && exceptions_preallocate(self) &&
           class_initialize(self, classes.MethodHandle) && class_initialize(self, classes.MemberName) &&
           class_initialize(self, classes.MethodHandleNatives) && box_caches_initialize(self);
}

bool java_phases_run(struct thread *self, enum snapshot_stage mapped)
{
    enum snapshot_stage to_save = snapshot_stage_to_save();
    if (to_save)
        threads_defer_starts();
    if (!(mapped ? snapshot_resume(self, mapped) : boot_core(self)))
        return false;
    if (to_save != SNAPSHOT_CORE &&
        !((mapped > SNAPSHOT_CORE || run_phase(self, "initPhase2", "(ZZ)I")) && run_phase(self, "initPhase3", "()V")))
        return false;
    if (to_save)
        snapshot_save(self, to_save);
    return true;
}
