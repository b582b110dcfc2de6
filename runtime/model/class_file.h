/* runtime/model/class_file.h: parsing and format-checking a class file (JVMS 4.8). Never collects or throws.
 *
 * Only the constant pool is decoded whole. The rest is kept as bytes, which attributes are read from on demand, and
 * from which the class file can be written out again for an agent. */
#pragma once

#include "runtime/model/klass.h"

#define CLASS_FILE_MAGIC 0xCAFEBABE
enum { CLASS_MAX_BODY_BYTES = 255 << 20 };

struct class_file_source {
    const uint8_t *bytes;
    size_t size_bytes;
    const char *name; /* for messages; may be NULL */
    bool trusted;     /* skips the checks of names and descriptors */
    bool privileged;  /* the JDK's internal annotations count */
    bool hidden;
};

struct class_file_error {
    bool unsupported_version; /* UnsupportedClassVersionError; otherwise ClassFormatError */
    bool module_info;         /* NoClassDefFoundError */
    char message[512];
};

/* Fills the zeroed *parsed with name, access, declares_default_method and all under "From the class file", allocating
 * from the arena. The holder pointers are left for whoever copies *parsed into metaspace.
 * A caller that has the content_hash already may put it there first. */
MUST_CHECK bool class_file_parse(const struct class_file_source *source, struct meta_arena *arena, struct klass *parsed,
                                 struct class_file_error *error);

void class_file_hash(const uint8_t *bytes, size_t size_bytes, uint64_t content_hash[2]);

/* The class file of the class's current version. The caller frees it. */
uint8_t *class_file_write(const struct klass *klass, size_t *size_bytes);
bool class_file_is_current(const struct klass *klass, const uint8_t *bytes, size_t size_bytes);

/* Pool indexes; the superclass's is 0 for Object. */
static inline unsigned class_super_index(const struct klass *klass) { return read_u16(klass->body + 4); }
static inline unsigned class_interface_index(const struct klass *klass, size_t index)
{
    return read_u16(klass->body + 8 + 2 * index);
}

struct attribute {
    const uint8_t *bytes; /* NULL if absent */
    uint32_t size_bytes;
};

/* The first attribute of this name, unless the class file's version is too old to know it. attributes points at an
 * attributes_count, or is NULL. All but annotations and stack maps have been checked, if they belong where they are. */
struct attribute attribute_find(const struct constant_pool *pool, const uint8_t *attributes, const char *name);

/* The content of one of the class's own attributes, or NULL. */
static inline const uint8_t *class_attribute(const struct klass *klass, const char *name)
{
    return attribute_find(klass->pool, klass->attributes, name).bytes;
}

/* For an attribute, or NULL, that is a count followed by pool indexes. */
static inline unsigned index_list_count(const uint8_t *list) { return list ? read_u16(list) : 0; }
static inline unsigned index_list_at(const uint8_t *list, size_t position) { return read_u16(list + 2 + 2 * position); }

/* Just past the last attribute. */
static inline const uint8_t *attributes_end(const uint8_t *attributes)
{
    const uint8_t *at = attributes + 2;
    for (unsigned left = read_u16(attributes); left; left--)
        at += 6 + (size_t)read_u32(at + 2);
    return at;
}

struct local_variable {
    uint16_t start, length, slot;
    const struct symbol *name;
};

/* Steps through every row of every LocalVariableTable of the code. */
struct variable_walk {
    const struct constant_pool *pool;
    const uint8_t *at, *table_end;
    unsigned attributes_left;
};

static inline struct variable_walk variable_walk_start(const struct code *code)
{
    const uint8_t *attributes = code_attributes(code);
    return (struct variable_walk){code->pool, attributes + 2, attributes + 2, read_u16(attributes)};
}

bool variable_walk_next(struct variable_walk *walk, struct local_variable *variable);
