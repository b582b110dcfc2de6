/* A backtrace is a long[] of records. If it names classes that can be unloaded, it is instead an Object[] that holds
 * that array and then their mirrors. */
#include "runtime/link/backtrace.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/model/well_known.h"

struct record {
    low_t place; /* a struct code or, without one, a struct method */
    uint16_t bci;
    bool has_code;
    bool below_hidden_top;
};
_Static_assert(sizeof(struct record) == sizeof(int64_t), "a record is an element of a long[]");

enum { USUAL_DEPTH = 256 };

struct capture {
    struct record *records; /* usual, until that is full */
    size_t count, capacity;
    const struct klass **unloadable; /* an stb_ds array */
    struct record usual[USUAL_DEPTH];
};

static void capture_grow(struct capture *capture)
{
    bool first_time = capture->records == capture->usual;
    capture->capacity *= 4;
    capture->records = checked_realloc(first_time ? NULL : capture->records, capture->capacity * sizeof(struct record));
    if (first_time)
        memcpy(capture->records, capture->usual, sizeof capture->usual);
}

static void capture_add(struct capture *capture, const struct activation *at)
{
    if (unlikely(capture->count == capture->capacity))
        capture_grow(capture);
    capture->records[capture->count++] = (struct record){
        .place = at->code ? low_from(at->code) : low_from(at->method),
        .bci = (uint16_t)at->bci,
        .has_code = at->code != NULL,
    };
    const struct klass *holder = at->method->holder;
    if (holder->unloadable && (!capture->unloadable || arrlast(capture->unloadable) != holder))
        arrput(capture->unloadable, holder);
}

/* Steps past the frames of the throwable's own methods of this name. False at the end of the stack. */
static bool skip_own_frames(struct stack_walk *walk, const struct klass *thrown, const struct symbol *name)
{
    while (walk->at.method->name == name && class_is_subtype(thrown, walk->at.method->holder))
        if (!stack_walk_next(walk))
            return false;
    return true;
}

static void capture_stack(struct capture *capture, const struct thread *self, const struct klass *thrown)
{
    struct stack_walk walk = stack_walk_start(self);
    if (!stack_walk_next(&walk) || !skip_own_frames(&walk, thrown, SYMBOL("fillInStackTrace")) ||
        !skip_own_frames(&walk, thrown, SYMBOL("<init>")))
        return;
    size_t limit = flags.MaxJavaStackTraceDepth > 0 ? (size_t)flags.MaxJavaStackTraceDepth : INT32_MAX;
    unsigned hidden = flags.ShowHiddenFrames ? 0 : METHOD_HIDDEN;
    bool top_is_hidden = walk.at.method->traits & hidden;
    do {
        if (!(walk.at.method->traits & hidden))
            capture_add(capture, &walk.at);
    } while (capture->count < limit && stack_walk_next(&walk));
    capture->records[0].below_hidden_top = top_is_hidden;
}

static ref_t array_try_new(struct thread *self, struct klass *array_class, size_t length)
{
    ref_t array = heap_allocate(self, array_class, array_size_bytes(array_class->element_shift, (int32_t)length));
    if (array)
        FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = (int32_t)length;
    return array;
}

/* The classes are still running on this thread, so they survive the allocations. */
static ref_t capture_to_heap(struct thread *self, const struct capture *capture)
{
    ref_t records = array_try_new(self, primitive_class('J')->array, capture->count);
    if (!records)
        return 0;
    memcpy(ARRAY_DATA(struct record, records), capture->records, capture->count * sizeof(struct record));
    if (!capture->unloadable)
        return records;

    HANDLE_SCOPE(self);
    handle_t kept_records = handle_new(self, records);
    ref_t holder = array_try_new(self, classes.object_array, 1 + arrlenu(capture->unloadable));
    if (!holder)
        return 0;
    array_set_ref(holder, 0, *kept_records);
    for (int32_t i = 0; i < arrlen(capture->unloadable); i++)
        array_set_ref(holder, 1 + i, capture->unloadable[i]->mirror);
    return holder;
}

void backtrace_fill(struct thread *self, handle_t throwable)
{
    struct capture capture;
    capture.records = capture.usual;
    capture.count = 0;
    capture.capacity = USUAL_DEPTH;
    capture.unloadable = NULL;
    capture_stack(&capture, self, object_class(*throwable));

    ref_t backtrace = capture_to_heap(self, &capture);
    field_set_ref(*throwable, offsets.Throwable_backtrace, backtrace);
    FIELD(int32_t, *throwable, offsets.Throwable_depth) = backtrace_depth(backtrace);

    arrfree(capture.unloadable);
    if (capture.records != capture.usual)
        free(capture.records);
}

static ref_t record_array(ref_t backtrace)
{
    return object_class(backtrace)->kind == KIND_REF_ARRAY ? ARRAY_DATA(ref_t, backtrace)[0] : backtrace;
}

int32_t backtrace_depth(ref_t backtrace) { return backtrace ? array_length(record_array(backtrace)) : 0; }

struct activation backtrace_at(ref_t backtrace, int32_t index)
{
    struct record record = ARRAY_DATA(struct record, record_array(backtrace))[index];
    if (!record.has_code)
        return (struct activation){.method = low_address(record.place)};
    const struct code *code = low_address(record.place);
    return (struct activation){code->method, code, record.bci};
}

bool backtrace_top_is_hidden(ref_t backtrace)
{
    return backtrace_depth(backtrace) > 0 && ARRAY_DATA(struct record, record_array(backtrace))->below_hidden_top;
}
