/* Redoing what a snapshot took from the launch that made it. snapshot_fit.c lists the properties that this covers. */
#include "gc/barrier.h"
#include "runtime/base/containers.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/properties.h"
#include "runtime/boot/snapshot.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/lifecycle.h"

/* NULL unless the snapshot initialised it; if it did not, the class will see this launch by itself. */
static struct klass *initialized(const char *name)
{
    struct klass *klass = class_find_loaded(boot_loader, symbol_find(name, strlen(name)));
    return klass && class_is_initialized(klass) ? klass : NULL;
}

static void set_static(const struct klass *klass, const char *name, ref_t value)
{
    field_set_ref(klass->mirror, class_field_offset(klass, name), value);
}

static void set_field(ref_t object, const char *name, ref_t value)
{
    field_set_ref(object, class_field_offset(object_class(object), name), value);
}

static bool run(struct thread *self, struct klass *klass, const char *name)
{
    call_static(self, klass, name, "()V", NULL);
    return !self->exception;
}

static bool redo_first_phase(struct thread *self)
{
    struct klass *vm = initialized("jdk/internal/misc/VM");
    STATIC_VALUE(int32_t, vm, "initLevel") = 0;
    set_static(vm, "savedProps", 0);
    set_static(initialized("java/lang/Terminator"), "handler", 0);
    set_static(initialized("java/nio/charset/Charset"), "defaultCharset", 0);
    STATIC_VALUE(int32_t, initialized("java/util/concurrent/ConcurrentHashMap"), "NCPU") =
        (int32_t)os_processor_count();
    call_virtual(self, "remove", "(Ljava/lang/Thread;)V",
                 ARGUMENTS({.ref = field_ref(self->object, offsets.Thread_group)}, {.ref = self->object}));
    return !self->exception && run(self, initialized("java/io/FileDescriptor"), "<clinit>") &&
           run(self, classes.System, "initPhase1") &&
           run(self, initialized("jdk/internal/util/StaticProperty"), "<clinit>");
}

static void renew_file_system(void)
{
    const struct klass *file = initialized("java/io/File"), *statics = initialized("jdk/internal/util/StaticProperty");
    if (!file)
        return;
    set_field(STATIC_VALUE(ref_t, file, "fs"), "javaHome", STATIC_VALUE(ref_t, statics, "JAVA_HOME"));
    set_field(STATIC_VALUE(ref_t, file, "fs"), "userDir", STATIC_VALUE(ref_t, statics, "USER_DIR"));
}

static bool renew_locale(struct thread *self)
{
    struct klass *locale = initialized("java/util/Locale");
    if (locale) {
        ref_t chosen = call_static(self, locale, "initDefault", "()Ljava/util/Locale;", NULL).ref;
        set_static(locale, "defaultLocale", chosen);
        set_static(locale, "defaultDisplayLocale", 0);
        set_static(locale, "defaultFormatLocale", 0);
    }
    return !self->exception;
}

static ref_t call_with_text(struct thread *self, const char *system_method, const char *text)
{
    ref_t string = string_new(self, text);
    return string ? call_static(self, classes.System, system_method, "(Ljava/lang/String;)Ljava/lang/String;",
                                ARGUMENTS({.ref = string}))
                        .ref
                  : 0;
}

static bool renew_class_path(struct thread *self)
{
    struct klass *path_class = initialized("jdk/internal/loader/URLClassPath");
    ref_t text = call_with_text(self, "getProperty", "java.class.path");
    /* An empty class path is the working directory, but for a module it is nothing. */
    if (text && !string_length(text) && property_get("jdk.module.main"))
        text = 0;
    ref_t path = self->exception
                     ? 0
                     : call_new(self, path_class, "(Ljava/lang/String;Z)V", ARGUMENTS({.ref = text}, {.i = false}));
    set_field(STATIC_VALUE(ref_t, initialized("jdk/internal/loader/ClassLoaders"), "APP_LOADER"), "ucp", path);
    return !self->exception;
}

/* The boot layer is the default one, so all that is left of the module options is to widen it. */
static bool apply_module_options(struct thread *self)
{
    struct klass *bootstrap = initialized("jdk/internal/module/ModuleBootstrap");
    call_static(self, bootstrap, "addExtraReads", "(Ljava/lang/ModuleLayer;)V",
                ARGUMENTS({.ref = STATIC_VALUE(ref_t, classes.System, "bootLayer")}));
    if (!self->exception)
        call_static(self, bootstrap, "addExtraExportsAndOpens", "(Ljava/lang/ModuleLayer;)Z",
                    ARGUMENTS({.ref = STATIC_VALUE(ref_t, classes.System, "bootLayer")}));
    for (ptrdiff_t i = 0; i < arrlen(properties) && !self->exception; i++)
        if (text_after(properties[i].name, "jdk.module.addmods."))
            call_with_text(self, "clearProperty", properties[i].name);
    return !self->exception;
}

static bool redo_second_phase(struct thread *self)
{
    if (!renew_class_path(self) || !apply_module_options(self))
        return false;
    STATIC_VALUE(int32_t, initialized("jdk/internal/misc/VM"), "initLevel") = 2;
    set_static(classes.ClassLoader, "scl", 0);
    field_set_ref(self->object, offsets.Thread_contextClassLoader, 0);
    return true;
}

bool snapshot_resume(struct thread *self, enum snapshot_stage stage)
{
    thread_adopt_saved_main(self);
    if (!natives_rebind(self) || !redo_first_phase(self) || !renew_locale(self))
        return false;
    renew_file_system();
    return (stage == SNAPSHOT_CORE || redo_second_phase(self)) && threads_start_deferred(self);
}
