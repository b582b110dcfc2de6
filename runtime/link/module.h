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

extern struct module *java_base;
/* Named modules, newest first. */
extern struct module *named_modules;

/* These need the class lock (registry.h). */
struct module *module_new_locked(struct loader *loader, const struct symbol *name);
/* A package that no module has claimed joins the loader's unnamed module. */
struct package *package_for_locked(struct loader *loader, const char *name, size_t length);

struct package *package_find(const struct loader *loader, const char *name, size_t length);
/* The length of the package's part of a class name, without its slash. */
size_t package_name_length(const struct symbol *class_name);

bool module_reads(const struct module *from, const struct module *to);
bool package_is_exported(const struct package *package, const struct module *to);

/* An array's is its element type's, and a primitive's is java.base. */
struct module *class_module(const struct klass *klass);
