#include "runtime/model/klass.h"

#include "runtime/base/text.h"

char *class_external_name(const struct klass *klass)
{
    char *name = text_replace(checked_format("%s", klass->name->text), '/', '.');
    while (klass->element)
        klass = klass->element;
    if (klass->hidden)
        *strrchr(name, '+') = '/';
    return name;
}
