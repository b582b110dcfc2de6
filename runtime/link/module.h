/* runtime/link/module.h: modules and run-time packages, as far as access checks need them. Nothing here collects. */
#pragma once

#include "runtime/model/klass.h"

struct module {
    const struct symbol *name; /* NULL if unnamed */
    const struct symbol *version, *location;
    struct loader *loader;
    ref_t object; /* its java.lang.Module; 0 early in boot */
    bool open, reads_all_unnamed;
    struct meta_map reads; /* module -> itself */
    struct module *next;
};

struct package {
    const struct symbol *name; /* "java/lang"; empty for the unnamed package */
    struct module *module;
    const struct symbol *boot_source; /* where the boot loader first found a class of it, or NULL */
    bool exported_to_all, exported_to_unnamed;
    struct meta_map exported_to; /* module -> itself */
};

/* An array's is its element type's, and a primitive's is java.base. */
struct module *class_module(const struct klass *klass);
