#include "runtime/link/describe.h"

#include "runtime/base/text.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/module.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

char *describe_loader(const struct loader *loader)
{
    if (!loader->object)
        return checked_format("'bootstrap'");
    ref_t name = field_ref(loader->object, offsets.ClassLoader_nameAndId);
    return name ? string_to_utf8(name) : class_external_name(object_class(loader->object));
}

static char *describe_place(const struct klass *klass)
{
    const struct module *module = class_module(klass);
    AUTO_FREE char *loader = describe_loader(klass->loader);
    if (!module->name)
        return checked_format("unnamed module of loader %s", loader);
    bool versioned = module->version && !(module->location && text_after(module->location->text, "jrt:/"));
    return checked_format("module %s%s%s of loader %s", module->name->text, versioned ? "@" : "",
                          versioned ? module->version->text : "", loader);
}

char *describe_class(const struct klass *klass)
{
    AUTO_FREE char *name = class_external_name(klass);
    AUTO_FREE char *place = describe_place(klass);
    return checked_format("%s is in %s", name, place);
}

char *describe_class_and_parent_loader(const struct klass *klass)
{
    AUTO_FREE char *description = describe_class(klass);
    if (klass->loader->permanent)
        return checked_strdup(description);
    AUTO_FREE char *parent = describe_loader(loader_for(field_ref(klass->loader->object, offsets.ClassLoader_parent)));
    return checked_format("%s, parent loader %s", description, parent);
}

char *describe_classes(const struct klass *one, const struct klass *other)
{
    if (class_module(one) != class_module(other)) {
        AUTO_FREE char *first = describe_class(one);
        AUTO_FREE char *second = describe_class(other);
        return checked_format("%s; %s", first, second);
    }
    AUTO_FREE char *first = class_external_name(one);
    AUTO_FREE char *second = class_external_name(other);
    AUTO_FREE char *place = describe_place(one);
    return checked_format("%s and %s are in %s", first, second, place);
}

const char *describe_kind(const struct klass *klass)
{
    return class_is_interface(klass) ? "interface" : klass->access & ACC_ABSTRACT ? "abstract class" : "class";
}

char *describe_throwable(ref_t throwable)
{
    AUTO_FREE char *name = class_external_name(object_class(throwable));
    ref_t message = field_ref(throwable, offsets.Throwable_detailMessage);
    AUTO_FREE char *text = message ? string_to_utf8(message) : NULL;
    return checked_format("%s%s%s", name, text ? ": " : "", text ?: "");
}

bool throw_duplicate_class(struct thread *self, const struct loader *loader, const struct klass *present)
{
    AUTO_FREE char *loader_name = describe_loader(loader);
    AUTO_FREE char *name = class_external_name(present);
    AUTO_FREE char *description = describe_class_and_parent_loader(present);
    return throw_new(self, EXC_LINKAGE, "loader %s attempted duplicate %s definition for %s. (%s)", loader_name,
                     describe_kind(present), name, description);
}

bool throw_constrained_class(struct thread *self, const struct loader *loader, const struct klass *required)
{
    AUTO_FREE char *loader_name = describe_loader(loader);
    AUTO_FREE char *other_loader = describe_loader(required->loader);
    AUTO_FREE char *name = class_external_name(required);
    AUTO_FREE char *description = describe_class_and_parent_loader(required);
    return throw_new(self, EXC_LINKAGE,
                     "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name "
                     "was previously loaded by %s. (%s)",
                     loader_name, describe_kind(required), name, describe_kind(required), other_loader, description);
}
