/* runtime/boot/snapshot.h: a booted VM, saved by the build and mapped at start-up.
 *
 * A snapshot is metaspace, the heap and the SAVED globals. It is made without the program, so it holds nothing of any
 * user's. Whatever a launch may change is either redone by snapshot_resume() or makes the snapshot not fit, and then
 * the VM tries the earlier stage, and at last boots from nothing. */
#pragma once

#include "runtime/model/thread.h"

enum snapshot_stage {
    SNAPSHOT_NONE,
    SNAPSHOT_CORE,    /* after System.initPhase1, with the common classes loaded */
    SNAPSHOT_BARE,    /* with the default boot layer, and no class that booting does not need */
    SNAPSHOT_MODULES, /* both, and java.lang.invoke warmed up */
};

/* Straight after metaspace_init() and heap_init(): maps the latest stage that fits this launch. */
enum snapshot_stage snapshot_map(void);

/* Makes the mapped state this launch's own. Afterwards System.initPhase1 has run, and past SNAPSHOT_CORE
 * initPhase2 too. False means that an exception is pending. */
MUST_CHECK bool snapshot_resume(struct thread *self, enum snapshot_stage stage);

/* For -XX:SaveSnapshot, once the phases of the stage have run: writes its file and ends the process. */
_Noreturn void snapshot_save(struct thread *self, enum snapshot_stage stage);

/* The stage that -XX:SaveSnapshot names. */
enum snapshot_stage snapshot_stage_to_save(void);
