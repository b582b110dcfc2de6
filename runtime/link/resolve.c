/* Classes, fields and methods. What takes Java code to link is in resolve_dynamic.c.
 * A function here that is given a NULL self peeks. */
#include "runtime/link/resolve.h"

#include "gc/barrier.h"
#include "runtime/link/access.h"
#include "runtime/link/call.h"
#include "runtime/link/registry.h"
#include "runtime/link/resolution.h"
#include "runtime/link/throw.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/well_known.h"

uint32_t resolution_recall(struct thread *self, const struct klass *holder, uint32_t word)
{
    if ((word & RESOLVED_TAG_MASK) != RESOLVED_ERROR)
        return word;
    if (!self)
        return 0;
    /* A new error of the same class, message and cause, so that its trace is this attempt's. */
    HANDLE_SCOPE(self);
    handle_t first = handle_new(self, class_reference(holder, word >> RESOLVED_TAG_BITS));
    self->exception = 0;
    ref_t again = call_new(self, object_class(*first), "(Ljava/lang/String;)V",
                           ARGUMENTS({.ref = field_ref(*first, offsets.Throwable_detailMessage)}));
    ref_t cause = field_ref(*first, offsets.Throwable_cause);
    if (again && cause != *first)
        field_set_ref(again, offsets.Throwable_cause, cause);
    self->exception = again ? again : *first;
    return 0;
}

uint32_t resolution_settle(struct thread *self, struct klass *holder, uint32_t *word, uint32_t result)
{
    if (!result && class_is_subtype(object_class(self->exception), classes.LinkageError)) {
        HANDLE_SCOPE(self);
        handle_t error = handle_new(self, exception_take(self));
        uint32_t index = class_add_reference(self, holder, error);
        if (!index || compare_and_swap(word, 0, index << RESOLVED_TAG_BITS | RESOLVED_ERROR)) {
            self->exception = *error;
            return 0;
        }
    } else if (!result || compare_and_swap(word, 0, result)) {
        return result;
    }
    return resolution_recall(self, holder, load_acquire(word));
}

struct klass *resolve_class(struct thread *self, struct constant_pool *pool, unsigned index)
{
    struct klass *from = pool->holder;
    uint32_t word = load_acquire(&pool->resolved[index]);
    if (word)
        return low_address(resolution_recall(self, from, word));
    struct klass *klass = class_load(self, from->loader, pool_text(pool, index));
    if (klass && class_check_package_access(self, from, from->loader, klass) && !class_can_access(from, klass))
        throw_class_access(self, from, klass, NULL);
    return low_address(resolution_settle(self, from, &pool->resolved[index], self->exception ? 0 : low_from(klass)));
}

struct klass *peek_class(struct constant_pool *pool, unsigned index)
{
    uint32_t word = load_acquire(&pool->resolved[index]);
    if (word)
        return low_address(resolution_recall(NULL, pool->holder, word));
    struct klass *klass = class_find_loaded(pool->holder->loader, pool_text(pool, index));
    return klass && class_check_package_access(NULL, pool->holder, pool->holder->loader, klass) &&
                   class_can_access(pool->holder, klass)
               ? klass
               : NULL;
}

bool member_request_for(struct thread *self, struct constant_pool *pool, unsigned index, struct member_request *request)
{
    unsigned class_index = pool_first(pool, index);
    *request =
        (struct member_request){.from = pool->holder,
                                .named = self ? resolve_class(self, pool, class_index) : peek_class(pool, class_index),
                                .name = pool_member_name(pool, index),
                                .descriptor = pool_member_descriptor(pool, index)};
    return request->named &&
           (pool->tags[index] == CONSTANT_FIELDREF ||
            check_named_kind(self, request->named, pool->tags[index] == CONSTANT_INTERFACE_METHODREF));
}

static bool check_field_instruction(struct thread *self, const struct code *code, enum opcode opcode,
                                    const struct field *field)
{
    const struct klass *from = code->pool->holder;
    bool is_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    bool right_kind = is_static == field_is_static(field);
    bool writes_final = field->access & ACC_FINAL && (opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC);
    const struct symbol *initializer = is_static ? SYMBOL("<clinit>") : SYMBOL("<init>");
    if (right_kind && (!writes_final || (from == field->holder && (from->major_version < STRICT_FINALS_VERSION ||
                                                                   code->method->name == initializer))))
        return true;
    if (!self)
        return false;
    AUTO_FREE char *holder = class_external_name(field->holder);
    AUTO_FREE char *from_name = class_external_name(from);
    const char *kind = is_static ? "static" : "non-static";
    if (!right_kind)
        return throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "Expected %s field %s.%s", kind, holder,
                         field->name->text);
    if (from != field->holder)
        return throw_new(
            self, EXC_ILLEGAL_ACCESS,
            "Update to %s final field %s.%s attempted from a different class (%s) than the field's declaring class",
            kind, holder, field->name->text, from_name);
    return throw_new(
        self, EXC_ILLEGAL_ACCESS,
        "Update to %s final field %s.%s attempted from a different method (%s) than the initializer method %s ", kind,
        holder, field->name->text, code->method->name->text, initializer->text);
}

struct field *resolve_field(struct thread *self, const struct code *code, uint32_t bci)
{
    struct constant_pool *pool = code->pool;
    unsigned index = read_u16(code->bytes + bci + 1);
    struct field *field = low_address(load_acquire(&pool->resolved[index]));
    if (!field) {
        struct member_request request;
        field = member_request_for(self, pool, index, &request) ? link_field(self, &request) : NULL;
        if (!field)
            return NULL;
        store_release(&pool->resolved[index], low_from(field));
    }
    return check_field_instruction(self, code, code->bytes[bci], field) ? field : NULL;
}

struct field *peek_field(const struct code *code, uint32_t bci) { return resolve_field(NULL, code, bci); }

static enum reference_kind invoke_kind(enum opcode opcode)
{
    return opcode == OP_INVOKEVIRTUAL   ? REF_INVOKE_VIRTUAL
           : opcode == OP_INVOKESTATIC  ? REF_INVOKE_STATIC
           : opcode == OP_INVOKESPECIAL ? REF_INVOKE_SPECIAL
                                        : REF_INVOKE_INTERFACE;
}

bool resolve_call(struct thread *self, struct code *code, uint32_t bci, struct call_target *target)
{
    enum opcode opcode = code->bytes[bci];
    if (opcode == OP_INVOKEDYNAMIC)
        return resolve_call_site(self, code, bci, target);
    struct constant_pool *pool = code->pool;
    unsigned index = read_u16(code->bytes + bci + 1);
    struct member_request request;
    if (!member_request_for(self, pool, index, &request))
        return false;
    uint32_t word = load_acquire(&pool->resolved[index]);
    struct method *method = word && !(word & RESOLVED_TAG_MASK) ? low_address(word) : link_method(self, &request);
    if (!method || !link_invoke(self, &request, invoke_kind(opcode), method, target))
        return false;
    if (method_is_polymorphic_invoker(method))
        return resolve_invoker(self, pool, index, &request, target);
    if (!word)
        store_release(&pool->resolved[index], low_from(method));
    return true;
}

bool peek_call(const struct code *code, uint32_t bci, struct call_target *target)
{
    return resolve_call(NULL, (struct code *)code, bci, target);
}
