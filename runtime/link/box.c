/* Boxes of primitives, such as java.lang.Integer, made and read from C. */
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/model/value.h"

static const char box_types[] = "IJZCDFBS";
static const char *const box_names[] = {"java/lang/Integer",   "java/lang/Long",   "java/lang/Boolean",
                                        "java/lang/Character", "java/lang/Double", "java/lang/Float",
                                        "java/lang/Byte",      "java/lang/Short"};

const char *box_class_name(char type) { return box_names[strchr(box_types, type) - box_types]; }

char box_type(const struct klass *klass)
{
    for (size_t index = 0; index < COUNT_OF(box_names) && klass->loader == boot_loader; index++)
        if (!strcmp(klass->name->text, box_names[index]))
            return box_types[index];
    return 0;
}

/* Each is filled when its class is first met, the offset before the class. */
static struct box_class {
    struct klass *klass;
    uint32_t value_offset;
} box_classes[COUNT_OF(box_names)] SAVED;

static void remember_box_class(struct box_class *box, struct klass *klass)
{
    store_relaxed(&box->value_offset, class_field_offset(klass, "value"));
    store_release(&box->klass, klass);
}

ref_t box_new(struct thread *self, char type, union value value)
{
    size_t index = (size_t)(strchr(box_types, type) - box_types);
    struct box_class *box = &box_classes[index];
    if (unlikely(!load_acquire(&box->klass))) {
        struct klass *klass = class_load_boot(self, box_names[index]);
        if (!klass)
            return 0;
        remember_box_class(box, klass);
    }
    ref_t object = object_new(self, box->klass);
    if (object)
        memcpy(ref_address(object) + box->value_offset, &value, (size_t)1 << type_shift(type));
    return object;
}

/* Each has the boxes from its least value on, in a static array. */
static const struct {
    char type;
    int8_t least;
    const char *holder;
} box_caches[] = {{'I', INT8_MIN, "java/lang/Integer$IntegerCache"},
                  {'J', INT8_MIN, "java/lang/Long$LongCache"},
                  {'S', INT8_MIN, "java/lang/Short$ShortCache"},
                  {'C', 0, "java/lang/Character$CharacterCache"}};
static struct klass *cache_holders[COUNT_OF(box_caches)] SAVED;

bool box_caches_initialize(struct thread *self)
{
    for (size_t index = 0; index < COUNT_OF(box_caches); index++) {
        cache_holders[index] = class_load_boot(self, box_caches[index].holder);
        if (!cache_holders[index] || !class_initialize(self, cache_holders[index]))
            return false;
    }
    return true;
}

ref_t box_value_of(struct thread *self, char type, union value value)
{
    size_t index = 0;
    while (box_caches[index].type != type)
        index++;
    ref_t cache = STATIC_VALUE(ref_t, cache_holders[index], "cache");
    uint64_t position = (uint64_t)(type == 'J' ? value.j : value.i) - (uint64_t)box_caches[index].least;
    return position < (uint64_t)array_length(cache) ? ARRAY_DATA(ref_t, cache)[position] : box_new(self, type, value);
}

char box_read(ref_t object, union value *value)
{
    if (!object)
        return 0;
    struct klass *klass = object_class(object);
    for (size_t index = 0; index < COUNT_OF(box_classes); index++) {
        struct box_class *box = &box_classes[index];
        if (!load_acquire(&box->klass) && klass->loader == boot_loader && !strcmp(klass->name->text, box_names[index]))
            remember_box_class(box, klass);
        if (load_acquire(&box->klass) != klass)
            continue;
        *value = value_load(box_types[index], ref_address(object) + box->value_offset);
        return box_types[index];
    }
    return 0;
}
