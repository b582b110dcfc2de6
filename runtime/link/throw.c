#include "runtime/link/throw.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/link/allocate.h"
#include "runtime/link/backtrace.h"
#include "runtime/link/call.h"
#include "runtime/link/describe.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/resolve.h"
#include "runtime/model/well_known.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Thrown, without a trace, when there is no room even for a new error. */
static handle_t spare_out_of_memory SAVED;
static struct klass *stack_overflow_class SAVED;

/* The cause, if any, is pending. */
static bool construct_and_throw(struct thread *self, const char *class_name, const char *message)
{
    enum { MAX_BOOT_THROW_DEPTH = 4 };
    if (!classes.object_array || (!spare_out_of_memory && self->throw_depth > MAX_BOOT_THROW_DEPTH))
        fatal("%s while booting: %s", class_name, message ? message : "");
    HANDLE_SCOPE(self);
    handle_t cause = handle_new(self, exception_take(self));
    self->throw_depth++;
    struct klass *klass = class_load_boot(self, class_name);
    ref_t string = klass && message ? string_new(self, message) : 0;
    handle_t exception = handle_new(self, 0);
    if (!self->exception)
        *exception = call_new(self, klass, message ? "(Ljava/lang/String;)V" : "()V", ARGUMENTS({.ref = string}));
    self->throw_depth--;
    if (*exception && *cause)
        field_set_ref(*exception, offsets.Throwable_cause, *cause);
    if (*exception)
        self->exception = *exception;
    return false;
}

bool throw_new(struct thread *self, const char *class_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = checked_vformat(format, arguments);
    va_end(arguments);
    self->exception = 0;
    return construct_and_throw(self, class_name, message);
}

bool throw_plain(struct thread *self, const char *class_name)
{
    self->exception = 0;
    return construct_and_throw(self, class_name, NULL);
}

bool throw_wrapping(struct thread *self, const char *class_name, const char *message)
{
    return construct_and_throw(self, class_name, message);
}

/* Runs no Java code, so it needs no Java stack. Gives the spare error if the heap is full. */
static bool raise_without_constructor(struct thread *self, struct klass *klass, const char *message)
{
    static __thread bool raising;
    if (!spare_out_of_memory)
        fatal("%s while booting", message ? message : "stack overflow");
    self->exception = *spare_out_of_memory;
    if (raising)
        return false;
    raising = true;
    HANDLE_SCOPE(self);
    self->exception = 0;
    handle_t error = handle_new(self, object_new(self, klass));
    ref_t string = *error && message ? string_new(self, message) : 0;
    if (!self->exception) {
        field_set_ref(*error, offsets.Throwable_detailMessage, string);
        backtrace_fill(self, error);
        self->exception = *error;
    }
    raising = false;
    return false;
}

bool throw_out_of_memory(struct thread *self, const char *message)
{
    return raise_without_constructor(self, spare_out_of_memory ? object_class(*spare_out_of_memory) : NULL, message);
}

bool throw_stack_overflow(struct thread *self) { return raise_without_constructor(self, stack_overflow_class, NULL); }

bool exceptions_preallocate(struct thread *self)
{
    stack_overflow_class = class_load_boot(self, "java/lang/StackOverflowError");
    struct klass *klass = stack_overflow_class ? class_load_boot(self, EXC_OUT_OF_MEMORY) : NULL;
    ref_t error = klass && class_initialize(self, stack_overflow_class) ? object_new(self, klass) : 0;
    if (!error)
        return false;
    handle_t spare = handle_new_global(error);
    ref_t message = string_new(self, "Java heap space");
    field_set_ref(*spare, offsets.Throwable_detailMessage, message);
    spare_out_of_memory = spare;
    return message != 0;
}

bool throw_array_index(struct thread *self, int32_t index, int32_t length)
{
    return throw_new(self, EXC_ARRAY_INDEX, "Index %d out of bounds for length %d", index, length);
}

bool throw_class_cast(struct thread *self, const struct klass *from, const struct klass *to)
{
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *to_name = class_external_name(to);
    AUTO_FREE char *places = describe_classes(from, to);
    return throw_new(self, EXC_CLASS_CAST, "class %s cannot be cast to class %s (%s)", from_name, to_name, places);
}

bool throw_array_store(struct thread *self, const struct klass *value_class)
{
    AUTO_FREE char *name = class_external_name(value_class);
    return throw_new(self, EXC_ARRAY_STORE, "%s", name);
}

/* Names an abstract method of a class that overrides the resolved one, or is empty. */
static char *describe_selection(const struct klass *receiver_class, const struct method *resolved)
{
    const struct method *selected = class_find_method(receiver_class, resolved->name, resolved->descriptor);
    if (!selected || selected == resolved || class_is_interface(selected->holder) || !(selected->access & ACC_ABSTRACT))
        return checked_calloc(1, 1);
    AUTO_FREE char *name = method_external_name(selected->holder, selected->name, selected->descriptor);
    return checked_format(" Selected method is 'abstract %s'.", name);
}

bool throw_abstract_method(struct thread *self, const struct method *method, const struct klass *receiver_class)
{
    AUTO_FREE char *name =
        method_external_name(receiver_class ? NULL : method->holder, method->name, method->descriptor);
    if (!receiver_class)
        return throw_new(self, method->traits & METHOD_DELETED ? EXC_NO_SUCH_METHOD : EXC_ABSTRACT_METHOD, "'%s'",
                         name);
    AUTO_FREE char *receiver = class_external_name(receiver_class);
    AUTO_FREE char *holder = class_external_name(method->holder);
    AUTO_FREE char *selection = describe_selection(receiver_class, method);
    return throw_new(
        self, EXC_ABSTRACT_METHOD,
        "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s %s.%s",
        receiver, method->access & ACC_ABSTRACT ? "abstract " : "", name, describe_kind(method->holder), holder,
        selection);
}

bool exception_is(const struct thread *self, const char *class_name)
{
    for (const struct klass *klass = self->exception ? object_class(self->exception) : NULL; klass;
         klass = klass->super)
        if (klass->loader == boot_loader && !strcmp(klass->name->text, class_name))
            return true;
    return false;
}

int exception_find_handler(struct thread *self, const struct code *code, uint32_t bci)
{
    for (size_t i = 0; i < code->handler_count; i++) {
        struct exception_handler handler = code_handler(code, i);
        if (bci < handler.start || bci >= handler.end)
            continue;
        if (!handler.catch_type)
            return handler.target;
        const struct klass *caught = peek_class(code->pool, handler.catch_type);
        if (!caught) {
            HANDLE_SCOPE(self);
            handle_t exception = handle_new(self, exception_take(self));
            caught = resolve_class(self, code->pool, handler.catch_type);
            /* With no stack to load the class, the original exception is still the one to pass on. */
            if (caught || exception_is(self, "java/lang/StackOverflowError"))
                self->exception = *exception;
        }
        if (caught && class_is_subtype(object_class(self->exception), caught))
            return handler.target;
    }
    return -1;
}
