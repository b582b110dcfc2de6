#include "runtime/link/member_link.h"

#include "runtime/link/access.h"
#include "runtime/link/constraints.h"
#include "runtime/link/describe.h"
#include "runtime/link/members.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

static char *describe_nest_failures(struct thread *self, struct klass *from, struct klass *holder)
{
    AUTO_FREE char *first = describe_nest_failure(self, from);
    AUTO_FREE char *second = describe_nest_failure(self, holder);
    if (!first && !second)
        return NULL;
    return checked_format(", (%s%s%s)", first ? first : "", first && second ? ", " : "", second ? second : "");
}

static bool throw_member_access(struct thread *self, struct klass *from, struct klass *holder, unsigned access,
                                const struct member_request *request)
{
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *holder_name = class_external_name(holder);
    AUTO_FREE char *places = describe_classes(from, holder);
    AUTO_FREE char *nests = access & ACC_PRIVATE ? describe_nest_failures(self, from, holder) : NULL;
    const char *modifier = access & ACC_PROTECTED ? "protected " : access & ACC_PRIVATE ? "private " : "";
    if (request->descriptor->text[0] != '(')
        return throw_new(self, EXC_ILLEGAL_ACCESS, "class %s tried to access %sfield %s.%s (%s)%s", from_name, modifier,
                         holder_name, request->name->text, places, nests ? nests : "");
    AUTO_FREE char *name = method_external_name(holder, request->name, request->descriptor);
    return throw_new(self, EXC_ILLEGAL_ACCESS, "class %s tried to access %s%smethod '%s' (%s)%s", from_name,
                     access & ACC_ABSTRACT ? "abstract " : "", modifier, name, places, nests ? nests : "");
}

static bool check_use(struct thread *self, const struct member_request *request, struct klass *holder, unsigned access,
                      const struct symbol *descriptor)
{
    if (!request->from)
        return true;
    if (!member_can_access(self, request->from, request->named, holder, access))
        return self && !self->exception && throw_member_access(self, request->from, holder, access, request);
    return request->skip_constraints || constraints_impose(self, request->from, holder, request->name, descriptor);
}

bool check_named_kind(struct thread *self, const struct klass *named, bool as_interface)
{
    if (class_is_interface(named) == as_interface)
        return true;
    AUTO_FREE char *name = class_external_name(named);
    return self && throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "Found %s %s, but %s was expected",
                             as_interface ? "class" : "interface", name, as_interface ? "interface" : "class");
}

struct field *link_field(struct thread *self, const struct member_request *request)
{
    struct field *field = class_find_field(request->named, request->name, request->descriptor);
    if (!field && self)
        throw_new(self, EXC_NO_SUCH_FIELD, "%s", request->name->text);
    return field && check_use(self, request, field->holder, field->access, field->descriptor) ? field : NULL;
}

static bool is_polymorphic(const struct method *method)
{
    return (method->holder == classes.MethodHandle || method->holder == classes.VarHandle) &&
           (method->access & (ACC_NATIVE | ACC_VARARGS)) == (ACC_NATIVE | ACC_VARARGS);
}

bool method_is_polymorphic_invoker(const struct method *method) { return is_polymorphic(method) && !method->intrinsic; }

static struct method *find_polymorphic(const struct klass *named, const struct symbol *name)
{
    if (named != classes.MethodHandle && named != classes.VarHandle)
        return NULL;
    for (struct method *method = named->methods; method < named->methods + named->method_count; method++)
        if (method->name == name && is_polymorphic(method))
            return method;
    return NULL;
}

static const struct symbol *erase_descriptor(const struct symbol *descriptor)
{
    enum { LONGEST_ERASED = 256 * sizeof OBJECT_TYPE };
    char erased[LONGEST_ERASED], *end = erased;
    for (const char *at = descriptor->text; *at;) {
        if (*at == '(' || *at == ')') {
            *end++ = *at++;
            continue;
        }
        if (descriptor_type(at) == 'L')
            end = stpcpy(end, OBJECT_TYPE);
        else
            *end++ = strchr("ZBCS", *at) ? 'I' : *at;
        at = descriptor_skip(at);
    }
    return symbol_intern(meta_arena_permanent(), erased, (size_t)(end - erased));
}

static struct method *linker_instance(const struct method *declared, const struct symbol *descriptor)
{
    static struct meta_map instances[INTRINSIC_linkToInterface + 1] SAVED;
    struct meta_map *map = &instances[declared->intrinsic];
    descriptor = erase_descriptor(descriptor);
    class_lock();
    struct method *method = meta_map_get(map, descriptor);
    if (!method) {
        method = meta_alloc(meta_arena_permanent(), sizeof *method);
        *method = *declared;
        method->descriptor = descriptor;
        method->access = (declared->access & ~ACC_VARARGS) | ACC_SYNTHETIC;
        method->table_index = -1;
        method_read_descriptor(method);
        meta_map_put(map, meta_arena_permanent(), descriptor, method);
    }
    class_unlock();
    return method;
}

static bool throw_about_method(struct thread *self, const char *error, const char *prefix,
                               const struct member_request *request)
{
    if (!self)
        return false;
    AUTO_FREE char *name = method_external_name(request->named, request->name, request->descriptor);
    return throw_new(self, error, "%s'%s'", prefix, name);
}

struct method *link_method(struct thread *self, const struct member_request *request)
{
    struct method *method = find_polymorphic(request->named, request->name);
    if (method && method->intrinsic)
        method = linker_instance(method, request->descriptor);
    if (!method)
        method = class_find_method(request->named, request->name, request->descriptor);
    if (!method) {
        throw_about_method(self, EXC_NO_SUCH_METHOD, "", request);
        return NULL;
    }
    bool array_clone = class_is_array(request->named) && method->name == SYMBOL("clone");
    return check_use(self, request, method->holder, array_clone ? ACC_PUBLIC : method->access, method->descriptor)
               ? method
               : NULL;
}

static bool link_special(struct thread *self, const struct member_request *request, struct call_target *target)
{
    struct method *method = target->method;
    struct klass *from = request->from;
    const struct klass *start = request->named;
    target->special = true;
    if (method->name->text[0] == '<')
        return true;
    if (from && !class_is_interface(start) && from != start && class_is_subtype(from, start)) {
        start = from->super;
        struct method *selected = class_find_method(start, method->name, method->descriptor);
        while (selected != method && method_is_static(selected))
            selected = class_find_method(selected->holder->super, method->name, method->descriptor) ?: method;
        if (selected != method && !constraints_impose(self, from, selected->holder, method->name, method->descriptor))
            return false;
        target->method = method = selected;
    }
    if (method_is_static(method))
        return throw_about_method(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "Expecting non-static method ", request);
    if (class_is_interface(method->holder) && method->holder != start && !class_check_default(self, start, method))
        return false;
    if (method->access & ACC_ABSTRACT)
        return self && throw_abstract_method(self, method, NULL);
    /* The verifier treats an interface type as Object, so it cannot vouch for this receiver. */
    if (from && class_is_interface(from))
        target->receiver_interface = from;
    return true;
}

bool link_invoke(struct thread *self, const struct member_request *request, enum reference_kind kind,
                 struct method *resolved, struct call_target *target)
{
    *target = (struct call_target){.method = resolved};
    if (method_is_static(resolved) != (kind == REF_INVOKE_STATIC))
        return throw_about_method(self, EXC_INCOMPATIBLE_CLASS_CHANGE,
                                  kind == REF_INVOKE_STATIC    ? "Expected static method "
                                  : kind == REF_INVOKE_VIRTUAL ? "Expecting non-static method "
                                                               : "Expected instance not static method ",
                                  request);
    if (kind == REF_INVOKE_STATIC)
        return true;
    if (kind == REF_INVOKE_SPECIAL || kind == REF_NEW_INVOKE_SPECIAL)
        return link_special(self, request, target);
    target->dispatched = method_is_dispatched(resolved);
    if (kind == REF_INVOKE_INTERFACE)
        target->receiver_interface = request->named;
    return true;
}

bool throw_bad_receiver(struct thread *self, const struct klass *receiver_class, const struct call_target *target)
{
    if (!target->special)
        return throw_not_implemented(self, receiver_class, target->receiver_interface);
    AUTO_FREE char *receiver = class_external_name(receiver_class);
    AUTO_FREE char *interface = class_external_name(target->receiver_interface);
    return throw_new(self, EXC_ILLEGAL_ACCESS,
                     "Receiver class %s must be the current class or a subtype of interface %s", receiver, interface);
}
