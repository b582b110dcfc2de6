/* runtime/link/load.h: finding and defining classes (JVMS 5.3).
 * Those that take self may collect and run Java code; NULL means that an exception is pending, unless noted. A class
 * that is returned lives as long as the loader that was asked. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/klass.h"

extern struct loader *boot_loader;

/* Installs the roots of classes, loaders and modules, and unloading. */
void unloading_init(void);

/* Opens the JDK's image and loads the well-known classes. Fatal on failure. Needs the heap and a thread. */
void classes_boot(struct thread *self);

/* Adds folders and jars, separated by colons, that the boot loader searches after the image. */
void boot_path_append(const char *paths);
/* "module=paths", from --patch-module. */
void boot_path_patch(const char *module_and_paths);

/* The namespace of a ClassLoader, or boot's for 0. Never collects. */
struct loader *loader_for(ref_t class_loader);

/* name is "java/lang/String" or "[I". Throws NoClassDefFoundError, caused by the loader's ClassNotFoundException. */
struct klass *class_load(struct thread *self, struct loader *loader, const struct symbol *name);
/* The same, but leaves a loader's ClassNotFoundException as it is, and gives NULL with nothing pending if the boot
 * loader has no such class or the name is impossible. */
struct klass *class_try_load(struct thread *self, struct loader *loader, const char *name, size_t length);
/* Throws this exception if no class file could hold the name. */
MUST_CHECK bool class_name_check_length(struct thread *self, const char *name, const char *exception);
struct klass *class_load_boot(struct thread *self, const char *name);
/* The class of the field descriptor (or V) that starts here. */
struct klass *class_load_descriptor(struct thread *self, struct loader *loader, const char *descriptor);
struct klass *class_array_of(struct thread *self, struct klass *element);

/* What class_load() would give, if that is known without loading; otherwise NULL. Never blocks. */
struct klass *class_find_loaded(const struct loader *loader, const struct symbol *name);

struct class_definition {
    struct loader *loader;
    const char *name; /* expected; may be NULL */
    const uint8_t *bytes;
    size_t size_bytes;
    const char *source;
    handle_t protection_domain;
    bool may_race; /* the boot loader's own loading: if another thread was first, its class is the result */
    /* For a hidden class. Its mirror is left in a handle of the caller's scope, since nothing else may hold it. */
    bool hidden, strong, privileged, assembled;
    struct klass *nest_host;
    handle_t class_data;
    low_t original_file; /* for the class; set by link_hooks.transform */
};

struct klass *class_define(struct thread *self, const struct class_definition *original);

/* The newest class; follow next_loaded. Good until the caller next polls. */
struct klass *classes_first(void);

struct class_counts {
    uint64_t loaded, unloaded;
    uint64_t loaded_bytes, unloaded_bytes; /* by class_footprint() */
};
extern struct class_counts class_counts;
extern int64_t class_defining_nanos;

/* About how much metaspace it took to load. */
size_t class_footprint(const struct klass *klass);

/* The listener runs while the world is stopped, just before the classes whose mirror is 0 are freed. Only while the
 * VM starts. */
void classes_on_unloading(void (*listener)(void));

/* Installed by higher rooms; each may be NULL. */
struct link_hooks {
    /* May point definition->bytes at a replacement from malloc, which the loader frees. */
    void (*transform)(struct thread *self, struct class_definition *definition);
    /* The class can now be found. May stop the world. */
    void (*class_defined)(struct thread *self, struct klass *klass, bool transformed);
    /* The hierarchy now shows this class, and it can have no instance until this returns. May collect. */
    void (*class_linked)(struct thread *self, struct klass *klass);
    void (*class_initialized)(struct thread *self, struct klass *klass);
};
extern struct link_hooks link_hooks;
