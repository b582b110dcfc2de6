/* runtime/model/klass.h: classes in metaspace.
 *
 * A class's statics and resolved objects live in its mirror, the java.lang.Class. Mirrors are allocated in the old
 * generation, so a young collection never looks at a class. A class is alive exactly while its mirror is: a full
 * collection marks the mirror of every unloadable class that has a live instance or a running frame. */
#pragma once

#include "runtime/model/meta_map.h"
#include "runtime/model/method.h"

struct field {
    struct klass *holder;
    const struct symbol *name, *descriptor;
    const uint8_t *attributes; /* see class_file.h */
    uint32_t offset;           /* in an instance or, if static, in the mirror */
    uint16_t access;
    char type;
    bool stable : 1;   /* @Stable in a privileged class */
    bool injected : 1; /* the VM's own (well_known.h), unseen by Java */
};

static inline bool field_is_static(const struct field *field) { return field->access & ACC_STATIC; }

enum class_kind {
    KIND_INSTANCE,
    KIND_REFERENCE, /* a java.lang.ref.Reference; ref_runs leave out its referent */
    KIND_MIRROR,    /* java.lang.Class; an instance knows its own size and its statics */
    KIND_REF_ARRAY,
    KIND_PRIMITIVE_ARRAY,
    KIND_PRIMITIVE, /* int.class and the like */
};

enum reference_strength { STRENGTH_NONE, STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_FINAL, STRENGTH_PHANTOM };

enum class_state { CLASS_LOADED, CLASS_LINKED, CLASS_INITIALIZING, CLASS_ERRONEOUS, CLASS_INITIALIZED };

/* Adjacent reference fields of an instance, inherited ones included. */
struct ref_run {
    uint32_t offset, count;
};

/* The last field has the lowest bit. The header's, which is the highest, ends the map. */
enum { REF_MAP_SLOTS = 64 };
#define REF_MAP_END ((uint64_t)1 << (REF_MAP_SLOTS - 1))
static inline uint64_t ref_map_bit(size_t offset) { return REF_MAP_END >> offset / sizeof(ref_t); }

/* One slot of a class's open-addressed table of supertypes that are not in its display. */
struct secondary_super {
    low_t klass;
    low_t itable; /* for an interface: a low_t method for each table_index, 0 until first selected */
};

struct added_methods {
    uint32_t count;
    struct method *methods[];
};

enum { DISPLAY_DEPTH = 8 };

struct klass {
    /* What the collector reads. */
    uint8_t kind;          /* enum class_kind */
    uint8_t element_shift; /* of an array */
    uint8_t strength;      /* enum reference_strength */
    bool unloadable;
    uint32_t instance_bytes; /* a multiple of 8 */
    uint64_t ref_map; /* 0, or for a small KIND_INSTANCE its ref_runs again, as ref_map_bit()s with REF_MAP_END */
    const struct ref_run *ref_runs;
    uint32_t ref_run_count;
    ref_t mirror;

    /* Type checks and dispatch; see class_is_subtype(). */
    uint8_t state;   /* enum class_state; load with acquire */
    uint8_t depth;   /* this class's index in every subtype's display, or DISPLAY_DEPTH if it is secondary */
    uint16_t access; /* every array class is ACC_FINAL and ACC_ABSTRACT, whatever its subtypes */
    uint32_t secondary_mask;
    low_t display[DISPLAY_DEPTH];
    struct secondary_super *secondary; /* at least one slot is empty; probed from hash & mask, upward, wrapping */
    uint32_t hash;                     /* the name's, but the same in every run for a hidden class */
    uint32_t vtable_length;            /* for an interface, the length of its itables */

    const struct symbol *name; /* "java/lang/String", "[I", "int"; a hidden class's ends in "+0x..." */
    struct klass *super;       /* Object for interfaces and arrays */
    struct klass **interfaces; /* direct */
    struct klass *element;     /* of an array: its component type */
    struct klass *array;       /* the class of arrays of this, once made */
    struct loader *loader;     /* the defining one, never NULL */
    struct meta_arena *arena;  /* the loader's, or an unloadable hidden class's own */
    struct package *package;   /* NULL for arrays and primitives */
    struct klass *nest_host;   /* NULL until asked for */

    /* From the class file. */
    struct constant_pool *pool;
    struct field *fields;   /* in declaration order, then the injected ones */
    struct method *methods; /* in declaration order */
    const uint8_t *body;    /* the class file from access_flags on */
    const uint8_t *attributes;
    const struct symbol *source_file; /* or NULL */
    uint64_t content_hash[2];         /* XXH3-128 of the class file */
    uint32_t body_bytes;
    uint16_t interface_count, field_count, method_count;
    uint16_t major_version, minor_version;
    uint16_t this_index;      /* in the pool */
    uint16_t modifiers;       /* belongs to class_modifiers() */
    uint16_t hierarchy_depth; /* the longest way up to Object, through classes or interfaces */

    char primitive_type; /* of a primitive class */
    bool hidden, has_finalizer, cloneable;
    bool declares_default_method;
    bool shares_monitors;          /* threads have met at the monitor of an instance, so none is reserved any more */
    bool magic_accessor;           /* generated by reflection: exempt from verification and access checks */
    bool assembled;                /* by the VM, for a call site: trusted as the boot loader's classes are */
    uint32_t initializer_id;       /* of the thread that is running <clinit> */
    uint32_t initialization_error; /* for class_reference(), or 0 */
    uint32_t reference_count;
    uint32_t fields_end; /* instance_bytes before rounding */
    uint32_t redefinitions;
    uint32_t load_number;   /* class_counts.loaded, once it had been counted */
    low_t method_index;     /* belongs to runtime/link */
    low_t saved, verdict;   /* belong to runtime/link */
    uint32_t unsaved_nanos; /* see runtime/link/saved_class.h */
    low_t compilation;      /* belongs to jit */
    low_t added_methods;    /* set, though perhaps to none, once an agent has added or deleted a method */
    low_t original_file;    /* what agents retransform, if not the current class file; belongs to runtime/jdk */

    /* The hierarchy of linked classes. An interface's implementor is NULL if it has none, and itself if several. */
    struct klass *first_subclass, *next_sibling, *implementor;
    struct klass *next_loaded; /* in the list of all classes */

    low_t vtable[]; /* methods; filled when the class is loaded. Default methods are reached through itables */
};

/* A class loader's namespace. */
struct loader {
    ref_t object;    /* 0 for boot */
    bool permanent;  /* boot, platform or application */
    bool privileged; /* boot or platform */
    struct meta_arena *arena;
    struct meta_map classes;     /* name -> every class that it defined or initiated */
    struct meta_map approvals;   /* name -> who has passed the security manager's check; belongs to access.c */
    struct meta_map packages;    /* name -> struct package */
    struct meta_map constraints; /* name -> what other loaders require of it */
    size_t failed_bytes;         /* of the class files that it could not define */
    struct module *unnamed_module;
    struct loader *next;
};

static inline bool class_is_interface(const struct klass *klass) { return klass->access & ACC_INTERFACE; }
static inline bool class_is_array(const struct klass *klass) { return klass->element != NULL; }
static inline bool class_is_primitive(const struct klass *klass) { return klass->kind == KIND_PRIMITIVE; }
static inline bool class_is_initialized(const struct klass *klass)
{
    return load_acquire(&klass->state) == CLASS_INITIALIZED;
}

/* The class itself, unless it is an array. */
static inline const struct klass *class_innermost_element(const struct klass *klass)
{
    while (klass->element)
        klass = klass->element;
    return klass;
}

/* A class's methods are numbered in declaration order, and then come those that agents have added. */
static inline unsigned class_method_slots(const struct klass *klass)
{
    const struct added_methods *added = low_address(klass->added_methods);
    return klass->method_count + (added ? added->count : 0);
}

static inline struct method *class_method_at(const struct klass *klass, unsigned slot)
{
    const struct added_methods *added = low_address(klass->added_methods);
    return slot < klass->method_count ? &klass->methods[slot] : added->methods[slot - klass->method_count];
}

static inline const struct secondary_super *class_find_secondary(const struct klass *klass, const struct klass *super)
{
    for (uint32_t probe = super->hash;; probe++) {
        const struct secondary_super *slot = &klass->secondary[probe & klass->secondary_mask];
        if (slot->klass == low_from(super))
            return slot;
        if (!slot->klass)
            return NULL;
    }
}

/* Whether an instance of klass may be assigned to super. Never blocks. */
static inline bool class_is_subtype(const struct klass *klass, const struct klass *super)
{
    while (super->depth == DISPLAY_DEPTH) {
        if (klass == super)
            return true;
        if (!class_is_array(super))
            return class_find_secondary(klass, super) != NULL;
        if (klass->kind != KIND_REF_ARRAY)
            return false;
        klass = klass->element;
        super = super->element;
    }
    return klass->display[super->depth] == low_from(super);
}

/* The same, where either may be primitive. */
static inline bool class_is_assignable(const struct klass *from, const struct klass *to)
{
    return from == to || (!class_is_primitive(from) && !class_is_primitive(to) && class_is_subtype(from, to));
}

/* The method that a virtual or interface call of resolved runs on this class; it may be abstract. NULL if that takes
 * method_select(). */
static inline struct method *class_dispatch(const struct klass *klass, const struct method *resolved)
{
    if (resolved->table_index < 0)
        return (struct method *)resolved;
    if (!class_is_interface(resolved->holder))
        return low_address(klass->vtable[resolved->table_index]);
    const struct secondary_super *slot = class_find_secondary(klass, resolved->holder);
    return slot ? low_address(((const low_t *)low_address(slot->itable))[resolved->table_index]) : NULL;
}

/* "java.lang.String", "[I", "Foo$$Lambda$1/0x...", as Class.getName() gives it. The caller frees it. */
char *class_external_name(const struct klass *klass);
