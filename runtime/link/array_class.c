/* Array classes, which the VM makes itself (JVMS 5.3.3). */
#include "gc/barrier.h"
#include "runtime/link/hierarchy.h"
#include "runtime/link/mirror.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

static char *array_name(const struct klass *element)
{
    if (class_is_primitive(element))
        return checked_format("[%c", element->primitive_type);
    return checked_format(class_is_array(element) ? "[%s" : "[L%s;", element->name->text);
}

static struct klass *array_class_new(struct klass *element, const char *name)
{
    size_t vtable_bytes = classes.Object->vtable_length * sizeof(low_t);
    struct klass *klass = meta_alloc(element->arena, sizeof *klass + vtable_bytes);
    bool primitive = class_is_primitive(element);
    *klass = (struct klass){
        .kind = primitive ? KIND_PRIMITIVE_ARRAY : KIND_REF_ARRAY,
        .element_shift = (uint8_t)type_shift(primitive ? element->primitive_type : 'L'),
        .unloadable = element->unloadable,
        .state = CLASS_INITIALIZED,
        .access = (element->access & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT,
        .vtable_length = classes.Object->vtable_length,
        .name = symbol_intern(element->arena, name, strlen(name)),
        .super = classes.Object,
        .element = element,
        .loader = element->loader,
        .arena = element->arena,
        .nest_host = klass,
        .cloneable = true,
        .interface_count = 2,
        .interfaces = meta_alloc(element->arena, 2 * sizeof(struct klass *)),
    };
    klass->hash = klass->name->hash;
    klass->interfaces[0] = classes.Cloneable;
    klass->interfaces[1] = classes.Serializable;
    memcpy(klass->vtable, classes.Object->vtable, vtable_bytes);
    supertypes_build(klass);
    /* Of the arrays of references only Object[] is in displays; class_is_subtype() compares the others' elements. */
    if (!primitive && element != classes.Object) {
        klass->display[1] = low_from(classes.object_array);
        klass->depth = DISPLAY_DEPTH;
    }
    return klass;
}

struct klass *class_array_of(struct thread *self, struct klass *element)
{
    struct klass *klass = load_acquire(&element->array);
    if (likely(klass))
        return klass;
    AUTO_FREE char *name = array_name(element);
    if (strspn(name, "[") > MAX_DIMENSIONS || strlen(name) > SYMBOL_MAX_LENGTH || element->primitive_type == 'V') {
        throw_plain(self, EXC_ILLEGAL_ARGUMENT);
        return NULL;
    }
    klass = array_class_new(element, name);
    ref_t mirror = mirror_new(self, klass);
    if (!mirror)
        return NULL;
    class_lock();
    if (!element->array) {
        klass->mirror = mirror;
        field_set_ref(element->mirror, offsets.Class_array_mirror, mirror);
        class_list_locked(klass);
        store_release(&element->array, klass);
    }
    class_unlock();
    return element->array;
}
