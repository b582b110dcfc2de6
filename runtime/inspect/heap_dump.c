/* An object's id is its address, a class's is its mirror's, and a name's is its symbol's. */
#include "runtime/inspect/heap_dump.h"

#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/inspect/hprof_file.h"
#include "runtime/link/load.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/frame.h"
#include "runtime/model/handle.h"
#include "runtime/model/well_known.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ID = HPROF_ID_BYTES, NO_TRACE = 1, NATIVE_LINE = -3, UNKNOWN_FRAME = -1 };

struct dump {
    struct ref_visitor root_writer;
    struct hprof *file;
    struct {
        const struct symbol *key;
    } * written_names;
    /* What root_writer writes. */
    enum hprof_item root_kind;
    uint32_t thread_number;
    int32_t frame_number;
};

static void write_ref(struct hprof *file, ref_t object) { hprof_id(file, object ? ref_address(object) : NULL); }

static size_t value_bytes(char type) { return type == 'L' ? ID : 1U << type_shift(type); }

static void write_type(struct hprof *file, char type)
{
    static const char codes[] = "..L.ZCFDBSIJ";
    hprof_number(file, strchr(codes, type) - codes, 1);
}

static void write_value(struct hprof *file, char type, const char *address)
{
    uint64_t bits = 0;
    memcpy(&bits, address, 1U << type_shift(type));
    if (type == 'L')
        write_ref(file, (ref_t)bits);
    else
        hprof_number(file, bits, value_bytes(type));
}

static void write_text(struct hprof *file, const void *id, const char *text)
{
    hprof_start_record(file, HPROF_UTF8, ID + strlen(text));
    hprof_id(file, id);
    hprof_bytes(file, text, strlen(text));
}

static void write_name(struct dump *dump, const struct symbol *name)
{
    if (!name || hmgeti(dump->written_names, name) >= 0)
        return;
    hmputs(dump->written_names, (typeof(*dump->written_names)){name});
    write_text(dump->file, name, name->text);
}

/* A primitive's mirror is written as an ordinary instance. */
static bool is_dumped(const struct klass *klass) { return klass && !class_is_primitive(klass) && klass->mirror; }

static void write_class_names(struct dump *dump, const struct klass *klass)
{
    write_name(dump, klass->name);
    for (unsigned i = 0; i < klass->field_count; i++)
        write_name(dump, klass->fields[i].name);
    hprof_start_record(dump->file, HPROF_LOAD_CLASS, 2 * ID + 8);
    hprof_u4(dump->file, low_from(klass));
    write_ref(dump->file, klass->mirror);
    hprof_u4(dump->file, NO_TRACE);
    hprof_id(dump->file, klass->name);
}

/* Brackets set a mirror's own fields apart from its class's statics. Such a name's id is the field. */
static void write_mirror_field_names(struct hprof *file)
{
    for (unsigned i = 0; i < classes.Class->field_count; i++) {
        AUTO_FREE char *name = checked_format("<%s>", classes.Class->fields[i].name->text);
        write_text(file, &classes.Class->fields[i], name);
    }
}

static void write_frame(struct dump *dump, uint64_t id, struct activation at)
{
    const struct symbol *names[] = {at.method->name, at.method->descriptor, at.method->holder->source_file};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_name(dump, names[i]);
    hprof_start_record(dump->file, HPROF_FRAME, 4 * ID + 8);
    hprof_number(dump->file, id, ID);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        hprof_id(dump->file, names[i]);
    hprof_u4(dump->file, low_from(at.method->holder));
    hprof_u4(dump->file, at.code ? line_for_bci(at.code, at.bci) : NATIVE_LINE);
}

static void write_trace(struct hprof *file, uint32_t thread_number, uint32_t depth)
{
    hprof_start_record(file, HPROF_TRACE, 12 + (size_t)depth * ID);
    hprof_u4(file, NO_TRACE + thread_number);
    hprof_u4(file, thread_number);
    hprof_u4(file, depth);
    for (uint32_t i = 0; i < depth; i++)
        hprof_number(file, (uint64_t)thread_number << 32 | i, ID);
}

static void write_stack(struct dump *dump, const struct thread *thread)
{
    uint32_t depth = 0;
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        write_frame(dump, (uint64_t)thread->id << 32 | depth++, walk.at);
    write_trace(dump->file, thread->id, depth);
}

static void write_root(struct ref_visitor *visitor, ref_t *slot)
{
    struct dump *dump = (struct dump *)visitor;
    if (!*slot)
        return;
    bool bare = dump->root_kind == HPROF_ROOT_MONITOR || dump->root_kind == HPROF_ROOT_STICKY_CLASS;
    hprof_start_item(dump->file, dump->root_kind, bare ? ID : ID + 8);
    write_ref(dump->file, *slot);
    if (dump->root_kind == HPROF_ROOT_JNI_GLOBAL) {
        hprof_id(dump->file, slot);
    } else if (!bare) {
        hprof_u4(dump->file, dump->thread_number);
        hprof_u4(dump->file,
                 dump->root_kind == HPROF_ROOT_THREAD ? NO_TRACE + dump->thread_number : (uint32_t)dump->frame_number);
    }
}

static void write_one_root(struct dump *dump, enum hprof_item kind, ref_t object)
{
    dump->root_kind = kind;
    write_root(&dump->root_writer, &object);
}

static void write_thread_roots(struct dump *dump, struct thread *thread)
{
    dump->thread_number = thread->id;
    dump->frame_number = UNKNOWN_FRAME;
    write_one_root(dump, HPROF_ROOT_THREAD, thread->object);
    for (const ref_t *handle = thread->handle_base; handle < thread->handle_top; handle++)
        if (*handle >= HANDLE_MARK_LIMIT)
            write_one_root(dump, HPROF_ROOT_JNI_LOCAL, *handle);
    for (const struct lock_entry *entry = thread->lock_base; entry < thread->lock_top; entry++)
        write_one_root(dump, HPROF_ROOT_MONITOR, entry->object);
    dump->root_kind = HPROF_ROOT_JAVA_FRAME;
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        dump->frame_number++;
        const struct frame_operations *operations = &frame_operations[walk.frame->site & FRAME_KIND_MASK];
        if (walk.depth == 1 && operations->visit_roots)
            operations->visit_roots((struct frame *)walk.frame, &dump->root_writer);
    }
}

static size_t instance_dump_bytes(const struct klass *klass)
{
    size_t size_bytes = 0;
    for (; klass; klass = klass->super)
        for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++)
            size_bytes += field_is_static(field) ? 0 : value_bytes(field->type);
    return size_bytes;
}

/* A class's statics, and the references that its mirror holds as an object, which the format has no other place for.
 * The caller frees the array. */
static const struct field **fields_in_mirror(const struct klass *klass)
{
    const struct field **fields = NULL;
    for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++)
        if (field_is_static(field))
            arrput(fields, field);
    for (unsigned i = 0; i < classes.Class->field_count; i++) {
        const struct field *field = &classes.Class->fields[i];
        if (!field_is_static(field) && field->type == 'L' && field_ref(klass->mirror, field->offset))
            arrput(fields, field);
    }
    return fields;
}

static void write_class(struct hprof *file, const struct klass *klass)
{
    const struct field **statics = fields_in_mirror(klass);
    size_t size_bytes = 7 * ID + 14, instance_field_count = 0;
    for (ptrdiff_t i = 0; i < arrlen(statics); i++)
        size_bytes += ID + 1 + value_bytes(statics[i]->type);
    for (unsigned i = 0; i < klass->field_count; i++)
        instance_field_count += !field_is_static(&klass->fields[i]);

    hprof_start_item(file, HPROF_CLASS, size_bytes + instance_field_count * (ID + 1));
    write_ref(file, klass->mirror);
    hprof_u4(file, NO_TRACE);
    ref_t related[6] = {klass->super ? klass->super->mirror : 0, klass->loader->object,
                        field_ref(klass->mirror, offsets.Class_signers),
                        field_ref(klass->mirror, offsets.Class_protection_domain)};
    for (size_t i = 0; i < COUNT_OF(related); i++)
        write_ref(file, related[i]);
    hprof_u4(file, instance_dump_bytes(klass));
    hprof_number(file, 0, 2);
    hprof_number(file, arrlenu(statics), 2);
    for (ptrdiff_t i = 0; i < arrlen(statics); i++) {
        hprof_id(file, field_is_static(statics[i]) ? (const void *)statics[i]->name : statics[i]);
        write_type(file, statics[i]->type);
        write_value(file, statics[i]->type, ref_address(klass->mirror) + statics[i]->offset);
    }
    hprof_number(file, instance_field_count, 2);
    for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
        if (!field_is_static(field)) {
            hprof_id(file, field->name);
            write_type(file, field->type);
        }
    }
    arrfree(statics);
}

static void write_instance(struct hprof *file, ref_t object, const struct klass *klass)
{
    size_t size_bytes = instance_dump_bytes(klass);
    hprof_start_item(file, HPROF_INSTANCE, 2 * ID + 8 + size_bytes);
    write_ref(file, object);
    hprof_u4(file, NO_TRACE);
    write_ref(file, klass->mirror);
    hprof_u4(file, size_bytes);
    for (; klass; klass = klass->super)
        for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++)
            if (!field_is_static(field))
                write_value(file, field->type, ref_address(object) + field->offset);
}

static void write_array(struct hprof *file, ref_t array, const struct klass *klass)
{
    char type = descriptor_type(klass->name->text + 1);
    size_t header_bytes = ID + 8 + (type == 'L' ? ID : 1);
    size_t length = MIN((size_t)array_length(array), (UINT32_MAX - 1 - header_bytes) / value_bytes(type));
    if (length < (size_t)array_length(array))
        warning("an array of %d elements is too long for HPROF; dumping its first %zu", array_length(array), length);
    hprof_start_item(file, type == 'L' ? HPROF_OBJECT_ARRAY : HPROF_PRIMITIVE_ARRAY,
                     header_bytes + length * value_bytes(type));
    write_ref(file, array);
    hprof_u4(file, NO_TRACE);
    hprof_u4(file, length);
    if (type == 'L')
        write_ref(file, klass->mirror);
    else
        write_type(file, type);
    if (value_bytes(type) == 1)
        hprof_bytes(file, ARRAY_DATA(char, array), length);
    else
        for (size_t i = 0; i < length; i++)
            write_value(file, type, ARRAY_DATA(char, array) + (i << klass->element_shift));
}

static void write_heap(void *file)
{
    struct dump dump = {.root_writer = {write_root}, .file = file};
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (is_dumped(klass))
            write_class_names(&dump, klass);
    write_mirror_field_names(file);
    write_trace(file, 0, 0);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->object)
            write_stack(&dump, thread);
    hmfree(dump.written_names);

    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (is_dumped(klass))
            write_class(file, klass);
    for (ref_t object = heap_next_object(0); object; object = heap_next_object(object)) {
        const struct klass *klass = object_class(object);
        if (class_is_array(klass))
            write_array(file, object, klass);
        else if (klass->kind != KIND_MIRROR || !is_dumped(mirror_class(object)))
            write_instance(file, object, klass);
    }

    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->object)
            write_thread_roots(&dump, thread);
    dump.root_kind = HPROF_ROOT_JNI_GLOBAL;
    handles_visit(HANDLE_GLOBAL, &dump.root_writer);
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (is_dumped(klass) && !klass->unloadable)
            write_one_root(&dump, HPROF_ROOT_STICKY_CLASS, klass->mirror);
    hprof_start_record(file, HPROF_HEAP_END, 0);
}

int64_t heap_dump_write(struct thread *self, const char *path, int gzip_level)
{
    struct hprof *file = hprof_open(path, gzip_level);
    if (!file)
        return -1;
    heap_inspect(self, write_heap, file);
    struct stat status;
    return hprof_close(file) && stat(path, &status) == 0 ? status.st_size : -1;
}

void heap_dump_and_say(struct thread *self, const char *path, int gzip_level, FILE *out)
{
    fprintf(out, "Dumping heap to %s ...\n", path);
    fflush(out);
    int64_t start_nanos = monotonic_nanos(), size_bytes = heap_dump_write(self, path, gzip_level);
    if (size_bytes < 0)
        fprintf(out, "Unable to create %s: %m\n", path);
    else
        fprintf(out, "Heap dump file created [%" PRId64 " bytes in %.3f secs]\n", size_bytes,
                (double)(monotonic_nanos() - start_nanos) / NANOS_PER_SECOND);
    fflush(out);
}

void heap_dump_on_exhaustion(struct thread *self, const char *message)
{
    const char *given = flags.HeapDumpPath;
    struct stat status;
    AUTO_FREE char *name = checked_format("java_pid%d.hprof%s", getpid(), flags.HeapDumpGzipLevel ? ".gz" : "");
    AUTO_FREE char *path = given && stat(given, &status) == 0 && S_ISDIR(status.st_mode)
                               ? checked_format("%s/%s", given, name)
                               : os_expand_pattern(given ?: name);
    printf("java.lang.OutOfMemoryError: %s\n", message);
    heap_dump_and_say(self, path, (int)flags.HeapDumpGzipLevel, stdout);
}
