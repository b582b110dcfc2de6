#include "runtime/link/call.h"

#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"

union value (*call_method)(struct thread *self, struct method *method, const union value *arguments);

enum { MAX_ARGUMENTS = 16 };

/* Arguments whose references wait in handles while something may collect. */
struct held_arguments {
    union value values[MAX_ARGUMENTS];
    handle_t handles[MAX_ARGUMENTS];
    unsigned count;
};

static void hold(struct thread *self, struct held_arguments *held, const char *descriptor, const union value *arguments)
{
    for (const char *at = descriptor + 1; *at != ')'; at = descriptor_skip(at), arguments++) {
        assert(held->count < MAX_ARGUMENTS);
        held->values[held->count] = *arguments;
        held->handles[held->count++] = descriptor_type(at) == 'L' ? handle_new(self, arguments->ref) : NULL;
    }
}

static struct method *find(struct thread *self, const struct klass *klass, const char *name, const char *descriptor)
{
    struct method *method =
        class_find_method(klass, symbol_find(name, strlen(name)), symbol_find(descriptor, strlen(descriptor)));
    if (!method)
        throw_new(self, EXC_NO_SUCH_METHOD, "%s.%s%s", klass->name->text, name, descriptor);
    return method;
}

static union value call_held(struct thread *self, struct method *method, struct held_arguments *held)
{
    for (unsigned i = 0; i < held->count; i++)
        if (held->handles[i])
            held->values[i].bits = *held->handles[i];
    union value result = call_method(self, method, held->values);
    return self->exception ? (union value){0} : result;
}

union value call_static(struct thread *self, struct klass *klass, const char *name, const char *descriptor,
                        const union value *arguments)
{
    HANDLE_SCOPE(self);
    struct held_arguments held = {0};
    hold(self, &held, descriptor, arguments);
    struct method *method = class_initialize(self, klass) ? find(self, klass, name, descriptor) : NULL;
    return method ? call_held(self, method, &held) : (union value){0};
}

union value call_virtual(struct thread *self, const char *name, const char *descriptor, const union value *arguments)
{
    struct method *method = find(self, object_class(arguments->ref), name, descriptor);
    union value result = method ? call_method(self, method, arguments) : (union value){0};
    return self->exception ? (union value){0} : result;
}

ref_t call_new(struct thread *self, struct klass *klass, const char *descriptor, const union value *arguments)
{
    HANDLE_SCOPE(self);
    handle_t object = handle_new(self, 0);
    struct held_arguments held = {.handles = {object}, .count = 1};
    hold(self, &held, descriptor, arguments);
    struct method *constructor = find(self, klass, "<init>", descriptor);
    if (constructor)
        *object = object_new(self, klass);
    if (*object)
        call_held(self, constructor, &held);
    return self->exception ? 0 : *object;
}
