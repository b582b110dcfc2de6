#include "runtime/model/klass.h"

char *class_external_name(const struct klass *klass)
{
    char *name = checked_format("%s", klass->name->text);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    while (klass->element)
        klass = klass->element;
    if (klass->hidden)
        *strrchr(name, '+') = '/';
    return name;
}
