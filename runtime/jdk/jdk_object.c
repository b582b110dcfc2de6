#include "runtime/jdk/jdk_object.h"

#include "runtime/link/allocate.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

ref_t byte_array_new(struct thread *self, const void *bytes, size_t size_bytes)
{
    ref_t array = array_new(self, primitive_class('B')->array, (int32_t)size_bytes);
    if (array)
        memcpy(ARRAY_DATA(char, array), bytes, size_bytes);
    return array;
}

ref_t mirror_array_new(struct thread *self, struct klass *const *members, size_t count)
{
    ref_t array = array_new_of(self, classes.Class, (int32_t)count);
    for (size_t i = 0; array && i < count; i++)
        array_set_ref(array, (int32_t)i, members[i]->mirror);
    return array;
}

ref_t class_name_string(struct thread *self, const struct klass *klass)
{
    ref_t name = field_ref(klass->mirror, offsets.Class_name);
    if (name)
        return name;
    AUTO_FREE char *text = class_external_name(klass);
    name = string_intern_utf8(self, text, strlen(text));
    if (name)
        field_set_ref(klass->mirror, offsets.Class_name, name);
    return name;
}

bool throw_naming_class(struct thread *self, const char *exception, const struct klass *klass)
{
    AUTO_FREE char *name = class_external_name(klass);
    return throw_new(self, exception, "%s", name);
}
