/* Bringing a booted VM to the state that is worth saving. Only the build does this. */
#include "gc/heap.h"
#include "gc/statistics.h"
#include "jit/ir/facts.h"
#include "runtime/base/containers.h"
#include "runtime/base/files.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/shutdown.h"
#include "runtime/boot/snapshot_file.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/module.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/lifecycle.h"

#include <errno.h>
#include <glob.h>
#include <unistd.h>

/* Initialising one of these reads the machine, the clock or the launch, or loads a library, and snapshot_resume() does
 * not redo it. */
static const char unsaveable_classes[] =
    "java/util/Random java/util/concurrent/ThreadLocalRandom java/util/concurrent/ForkJoinPool "
    "java/util/concurrent/atomic/Striped64 java/util/TimeZone java/lang/ProcessEnvironment java/security/Security "
    "jdk/internal/loader/LibraryPaths jdk/internal/perf/PerfCounter jdk/internal/jimage/ImageReaderFactory "
    "sun/nio/fs/DefaultFileSystemProvider sun/util/locale/provider/LocaleProviderAdapter java/nio/Bits "
    "java/nio/charset/Charset$ExtendedProviderHolder";

static char *read_or_fail(const char *path)
{
    char *text = text_read_file(path);
    if (!text)
        vm_fail_to_start("Could not read %s: %m", path);
    return text;
}

/* One name a line. The JDK's list has comments and directives too, which name no class. */
static void preload(struct thread *self, const char *list_name)
{
    AUTO_FREE char *path = checked_format("%s/lib/%s", os_java_home(), list_name);
    AUTO_FREE char *list = read_or_fail(path);
    char *rest = list;
    for (const char *name; (name = strsep(&rest, "\n"));)
        if (!class_try_load(self, boot_loader, name, strlen(name)) && self->exception)
            vm_fail_with_exception(self);
}

static struct klass *define_file(struct thread *self, struct loader *loader, const char *path)
{
    size_t size_bytes;
    AUTO_FREE uint8_t *bytes = file_read(path, &size_bytes);
    if (!bytes)
        vm_fail_to_start("Could not read %s: %m", path);
    return class_define(self, &(struct class_definition){.loader = loader, .bytes = bytes, .size_bytes = size_bytes});
}

/* A method handle of the JDK's holds on to its latest adaptation, and so to the classes in that type. */
static void forget_adaptations(UNUSED void *context)
{
    uint32_t cache_offset = class_field_offset(classes.MethodHandle, "asTypeCache");
    for (ref_t object = 0; (object = heap_next_object(object));)
        if (class_is_subtype(object_class(object), classes.MethodHandle))
            FIELD(ref_t, object, cache_offset) = 0;
}

/* Runs WarmUp, from the working directory, in a loader that the next collection unloads. */
static void warm_up(struct thread *self)
{
    HANDLE_SCOPE(self);
    struct klass *loader_class = class_load_boot(self, "jdk/internal/reflect/DelegatingClassLoader");
    handle_t loader = handle_new(
        self, loader_class ? call_new(self, loader_class, "(Ljava/lang/ClassLoader;)V", ARGUMENTS({.ref = 0})) : 0);
    glob_t files;
    if (glob("WarmUp*.class", 0, NULL, &files))
        vm_fail_to_start("The working directory has no WarmUp.class");
    for (size_t i = 0; i < files.gl_pathc && !self->exception; i++)
        define_file(self, loader_for(*loader), files.gl_pathv[i]);
    globfree(&files);
    if (!self->exception)
        call_static(self, class_find_loaded(loader_for(*loader), SYMBOL("WarmUp")), "run", "()V", NULL);
    if (self->exception)
        vm_fail_with_exception(self);
    heap_inspect(self, forget_adaptations, NULL);
}

/* The list of pending references is not saved, and its thread has not started. */
static void settle_references(struct thread *self)
{
    for (heap_collect(self, GC_SYSTEM); references_are_pending(); heap_collect(self, GC_SYSTEM)) {
        call_static(self, classes.Reference, "processPendingReferences", "()V", NULL);
        if (self->exception)
            vm_fail_with_exception(self);
    }
}

static void add_class_facts(uint32_t **hashes, const struct klass *klass)
{
    if (words_include(unsaveable_classes, klass->name->text))
        vm_fail_to_start("A snapshot cannot hold %s once it is initialised", klass->name->text);
    AUTO_FREE char *name = class_external_name(klass);
    for (size_t length = 1; length <= strlen(name); length++)
        if (!name[length] || name[length] == '.' || name[length] == '$')
            arrput(*hashes, snapshot_fact_hash(FACT_SCOPE, name, length));
    for (unsigned index = 1; index < klass->pool->count; index++)
        if (klass->pool->tags[index] == CONSTANT_STRING && klass->pool->resolved[index]) {
            const struct symbol *literal = pool_text(klass->pool, index);
            arrput(*hashes, snapshot_fact_hash(FACT_LITERAL, literal->text, literal->length));
        }
}

static void write_and_exit(void *stage)
{
    uint32_t *hashes = NULL;
    for (struct klass *klass = classes_first(); klass; klass = klass->next_loaded) {
        if (!klass->loader->permanent)
            fatal("%s outlived the warm-up", klass->name->text);
        /* What tells an inline cache that a class has gone is not saved. */
        klass->unloadable = false;
        class_identity(klass); /* kept with the class, whose page a launch then need not copy */
        if (klass->pool && class_is_initialized(klass))
            add_class_facts(&hashes, klass);
    }
    log_info(LOG_CDS, "Saving %zu KB of metaspace and %zu KB of heap", metaspace_used_bytes() / KB,
             heap_used_bytes() / KB);
    for (const struct module *module = named_modules; module; module = module->next)
        arrput(hashes, snapshot_fact_hash(FACT_MODULE, module->name->text, module->name->length));
    qsort(hashes, arrlenu(hashes), sizeof *hashes, snapshot_fact_compare);
    if (references_are_pending())
        fatal("a reference was cleared after the heap had settled");
    if (!snapshot_write(*(enum snapshot_stage *)stage, (struct snapshot_facts){hashes, arrlenu(hashes)}))
        vm_fail_to_start("Could not write the snapshot: %m");
    _exit(0);
}

void snapshot_save(struct thread *self, enum snapshot_stage stage)
{
    if (stage == SNAPSHOT_MODULES)
        warm_up(self);
    thread_save_main(self);
    settle_references(self);
    /* Last, so that what every launch touches lies together. */
    if (stage != SNAPSHOT_BARE)
        preload(self, "classlist");
    heap_inspect(self, write_and_exit, &stage);
    fatal("the heap could not be inspected");
}
