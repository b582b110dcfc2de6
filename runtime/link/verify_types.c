/* runtime/link/verify_types.c: verification types, and which may stand for which (JVMS 4.10.1.2).
 * Classes are loaded only when names do not settle a question, and the target before the source. */
#include "runtime/link/access.h"
#include "runtime/link/verdict.h"
#include "runtime/link/verifier.h"
#include "runtime/model/descriptor.h"

vtype_t vtype_named(struct verifier *verifier, const char *name, size_t length)
{
    const struct symbol *symbol = symbol_acquire(name, length);
    arrput(verifier->acquired, symbol);
    return low_from(symbol);
}

vtype_t vtype_of_descriptor(struct verifier *verifier, const char *descriptor)
{
    switch (*descriptor) {
    case 'V': return VTYPE_TOP;
    case 'F': return VTYPE_FLOAT;
    case 'D': return VTYPE_DOUBLE;
    case 'J': return VTYPE_LONG;
    case 'L': return vtype_named(verifier, descriptor + 1, (size_t)(descriptor_skip(descriptor) - descriptor - 2));
    case '[': return vtype_named(verifier, descriptor, (size_t)(descriptor_skip(descriptor) - descriptor));
    default: return VTYPE_INT;
    }
}

/* Only this_index names a hidden class. */
vtype_t vtype_of_class_entry(const struct verifier *verifier, unsigned index)
{
    return index == verifier->this_index ? verifier->this_type : low_from(pool_text(verifier->pool, index));
}

const struct signature *signature_new(struct verifier *verifier, const struct symbol *descriptor)
{
    struct obstack *memory = &verifier->class_memory;
    const char *at = descriptor->text;
    uint16_t count = 0, slots = 0;
    obstack_blank(memory, sizeof(struct signature));
    if (*at == '(') {
        for (at++; *at != ')'; at = descriptor_skip(at)) {
            obstack_int_grow(memory, (int)vtype_of_descriptor(verifier, at));
            count++;
            slots = (uint16_t)(slots + type_slots(*at));
        }
        at++;
    }
    struct signature *signature = obstack_finish(memory);
    *signature = (struct signature){vtype_of_descriptor(verifier, at), count, slots};
    return signature;
}

const struct signature *signature_of_member(struct verifier *verifier, unsigned index)
{
    unsigned descriptor = pool_second(verifier->pool, pool_second(verifier->pool, index));
    if (!verifier->signatures[descriptor])
        verifier->signatures[descriptor] = signature_new(verifier, pool_utf8(verifier->pool, descriptor));
    return verifier->signatures[descriptor];
}

struct klass *verifier_load(struct verifier *verifier, vtype_t type)
{
    if (type == verifier->this_type && verifier->klass->hidden)
        return verifier->klass;
    struct klass *klass = class_load_for_verifier(verifier->self, verifier->klass, vtype_name(type));
    if (!klass || !class_check_package_access(verifier->self, verifier->pool->holder, verifier->klass->loader, klass))
        longjmp(verifier->on_error, 1);
    return klass;
}

enum { STEPS_PER_LOOKUP = 32 };

static bool has_reference_elements(vtype_t array)
{
    char element = vtype_name(array)->text[1];
    return element == 'L' || element == '[';
}

static bool class_type_accepts(struct verifier *verifier, vtype_t target, vtype_t source, bool for_protected_access)
{
    vtype_t object = low_from(SYMBOL("java/lang/Object"));
    if (target == object)
        return true;
    const struct klass *target_class = verifier_load(verifier, target);
    if (vtype_is_array(source))
        return vtype_name(target) == SYMBOL("java/lang/Cloneable") ||
               vtype_name(target) == SYMBOL("java/io/Serializable");
    /* invokeinterface checks its receiver when it runs. */
    if (class_is_interface(target_class))
        return !for_protected_access || source != object;
    return class_is_subtype(verifier_load(verifier, source), target_class);
}

bool vtype_accepts_slow(struct verifier *verifier, vtype_t target, vtype_t source, bool for_protected_access)
{
    if (target == VTYPE_ANY_REFERENCE)
        return source >= VTYPE_UNINITIALIZED || source == VTYPE_NULL || source == VTYPE_UNINITIALIZED_THIS;
    if (!vtype_is_named(target) || !vtype_is_named(source))
        return vtype_is_named(target) && source == VTYPE_NULL;
    verifier_spend(verifier, STEPS_PER_LOOKUP);
    while (target != source && vtype_is_array(target)) {
        verifier_spend(verifier,
                       STEPS_PER_LOOKUP + (size_t)(vtype_name(target)->length + vtype_name(source)->length) / 8);
        if (!vtype_is_array(source) || !has_reference_elements(target) || !has_reference_elements(source))
            return false;
        target = vtype_of_descriptor(verifier, vtype_name(target)->text + 1);
        source = vtype_of_descriptor(verifier, vtype_name(source)->text + 1);
    }
    return target == source || class_type_accepts(verifier, target, source, for_protected_access);
}
