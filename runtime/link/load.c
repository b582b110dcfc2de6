/* Asking a loader for a class (JVMS 5.3.1, 5.3.2). */
#include "runtime/base/text.h"
#include "runtime/link/boot_path.h"
#include "runtime/link/call.h"
#include "runtime/link/describe.h"
#include "runtime/link/java_string.h"
#include "runtime/link/module.h"
#include "runtime/link/pending_load.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

/* The JDK's own loaders hand the boot loader's modules to it, so asking them in Java can be skipped. */
static bool delegates_to_boot(const struct loader *loader, const struct symbol *name)
{
    if (!loader->permanent || loader == boot_loader || security_manager_is_installed())
        return false;
    const struct package *package = package_find(boot_loader, name->text, package_name_length(name));
    return package && package->module->name && package->module->location &&
           text_after(package->module->location->text, "jrt:/");
}

struct array_name {
    size_t dimensions;
    struct klass *primitive; /* or else the name of the innermost element, which is empty if the whole is malformed */
    const char *text;
    size_t length;
};

static struct array_name parse_array_name(const char *name, size_t length)
{
    struct array_name array = {0};
    while (array.dimensions < length && name[array.dimensions] == '[')
        array.dimensions++;
    const char *rest = name + array.dimensions;
    length -= array.dimensions;
    if (array.dimensions > 255)
        return array;
    if (length == 1 && *rest != 'V' && primitive_type_name(*rest)) {
        array.primitive = primitive_class(*rest);
    } else if (length > 2 && *rest == 'L' && rest[1] != '[' && rest[length - 1] == ';') {
        array.text = rest + 1;
        array.length = length - 2;
    }
    return array;
}

struct klass *class_find_loaded(const struct loader *loader, const struct symbol *name)
{
    if (!name)
        return NULL;
    if (name->text[0] != '[') {
        struct klass *klass = meta_map_get(&loader->classes, name);
        return !klass && delegates_to_boot(loader, name) ? meta_map_get(&boot_loader->classes, name) : klass;
    }
    struct array_name array = parse_array_name(name->text, name->length);
    struct klass *klass =
        array.length ? class_find_loaded(loader, symbol_find(array.text, array.length)) : array.primitive;
    while (klass && array.dimensions--)
        klass = load_acquire(&klass->array);
    return klass;
}

static struct klass *load_from_boot_path(struct thread *self, const struct symbol *name)
{
    struct boot_class_file file = boot_path_read(self, name);
    AUTO_FREE uint8_t *bytes = file.bytes;
    if (!bytes)
        return NULL;
    struct klass *klass = class_define(self, &(struct class_definition){.loader = boot_loader,
                                                                        .name = name->text,
                                                                        .bytes = bytes,
                                                                        .size_bytes = file.size_bytes,
                                                                        .source = file.source->text,
                                                                        .may_race = true});
    if (klass && !klass->package->boot_source)
        klass->package->boot_source = file.source;
    return klass;
}

static struct klass *call_load_class(struct thread *self, struct loader *loader, const struct symbol *name)
{
    struct klass *klass = meta_map_get(&loader->classes, name);
    if (klass)
        return klass;
    AUTO_FREE char *binary_name = dotted(name->text);
    ref_t string = string_new(self, binary_name);
    if (!string)
        return NULL;
    ref_t mirror = call_virtual(self, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;",
                                ARGUMENTS({.ref = loader->object}, {.ref = string}))
                       .ref;
    if (self->exception || !mirror || mirror_class(mirror)->name != name || class_is_primitive(mirror_class(mirror)))
        return NULL;
    klass = mirror_class(mirror);
    handle_new(self, mirror);
    return loader_record(self, loader, klass) ? klass : NULL;
}

static struct klass *load_array(struct thread *self, struct loader *loader, const char *name, size_t length)
{
    struct array_name array = parse_array_name(name, length);
    struct klass *klass = array.length ? class_try_load(self, loader, array.text, array.length) : array.primitive;
    while (klass && array.dimensions--)
        klass = class_array_of(self, klass);
    return klass;
}

bool class_name_check_length(struct thread *self, const char *name, const char *exception)
{
    return strlen(name) <= SYMBOL_MAX_LENGTH ||
           throw_new(self, exception, "Class name exceeds maximum length of %d: %s", SYMBOL_MAX_LENGTH, name);
}

struct klass *class_try_load(struct thread *self, struct loader *loader, const char *name, size_t length)
{
    if (!length || length > SYMBOL_MAX_LENGTH)
        return NULL;
    if (*name == '[')
        return load_array(self, loader, name, length);
    const struct symbol *known = symbol_find(name, length);
    struct klass *klass = known ? meta_map_get(&loader->classes, known) : NULL;
    if (klass || memchr(name, '.', length))
        return klass;
    const struct symbol *symbol = symbol_acquire(name, length);
    if (loader == boot_loader) {
        klass = load_from_boot_path(self, symbol);
    } else if (delegates_to_boot(loader, symbol)) {
        /* Recorded, so that a security manager that comes later is not asked about it. */
        klass = class_try_load(self, boot_loader, name, length);
        if (klass && !loader_record(self, loader, klass))
            klass = NULL;
    }
    if (!klass && !self->exception && loader != boot_loader)
        klass = load_in_turn(self, loader, symbol, call_load_class);
    symbol_release(symbol);
    return klass;
}

static struct klass *load_or_throw(struct thread *self, struct loader *loader, const char *name, size_t length)
{
    struct klass *klass = class_try_load(self, loader, name, length);
    if (klass || (self->exception && !exception_is(self, EXC_CLASS_NOT_FOUND)))
        return klass;
    AUTO_FREE char *message = checked_format("%.*s", (int)length, name);
    throw_wrapping(self, EXC_NO_CLASS_DEF, message);
    return NULL;
}

struct klass *class_load(struct thread *self, struct loader *loader, const struct symbol *name)
{
    struct klass *klass = meta_map_get(&loader->classes, name);
    return klass ? klass : load_or_throw(self, loader, name->text, name->length);
}

struct klass *class_load_boot(struct thread *self, const char *name)
{
    return load_or_throw(self, boot_loader, name, strlen(name));
}

struct klass *class_load_descriptor(struct thread *self, struct loader *loader, const char *descriptor)
{
    size_t length = (size_t)(descriptor_skip(descriptor) - descriptor);
    if (length == 1)
        return primitive_class(*descriptor);
    return *descriptor == 'L' ? load_or_throw(self, loader, descriptor + 1, length - 2)
                              : load_or_throw(self, loader, descriptor, length);
}
