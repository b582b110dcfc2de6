#include "runtime/link/layout.h"

#include "runtime/link/load.h"
#include "runtime/model/class_file.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

#include <stdlib.h>

static bool is_boot_class(const struct klass *klass, const struct symbol *name)
{
    return klass->name == name && klass->loader == boot_loader;
}

static void inject_field(struct klass *klass, const char *name, const char *descriptor)
{
    struct field *fields = meta_alloc(klass->arena, (klass->field_count + 1U) * sizeof *fields);
    memcpy(fields, klass->fields, klass->field_count * sizeof *fields);
    fields[klass->field_count++] = (struct field){.holder = klass,
                                                  .name = symbol_permanent(name),
                                                  .descriptor = symbol_permanent(descriptor),
                                                  .access = ACC_PRIVATE | ACC_SYNTHETIC,
                                                  .type = *descriptor,
                                                  .injected = true};
    klass->fields = fields;
}

static void inject_fields(struct klass *klass)
{
    if (classes.object_array) /* every class that has any is loaded before the first array */
        return;
    const char *simple_name = strrchr(klass->name->text, '/') + 1;
#define AS_INJECTION(holder, name, descriptor) \
    if (!strcmp(simple_name, #holder))         \
        inject_field(klass, #name, descriptor);
    INJECTED_FIELDS(AS_INJECTION)
#undef AS_INJECTION
}

/* Fields are placed by groups, each in declaration order. */
enum group { GROUP_LONG, GROUP_INT, GROUP_REFERENCE, GROUP_SHORT, GROUP_BYTE, GROUP_COUNT };
static const uint8_t group_bytes[GROUP_COUNT] = {8, 4, 4, 2, 1};

static enum group group_of(const struct field *field)
{
    static const enum group by_shift[] = {GROUP_BYTE, GROUP_SHORT, GROUP_INT, GROUP_LONG};
    return field->type == 'L' ? GROUP_REFERENCE : by_shift[type_shift(field->type)];
}

struct placement {
    struct klass *klass;
    unsigned access; /* ACC_STATIC or 0 */
    uint32_t offset;
    unsigned next[GROUP_COUNT];
};

static struct field *next_in_group(struct placement *placement, enum group group)
{
    for (unsigned *next = &placement->next[group]; *next < placement->klass->field_count; ++*next) {
        struct field *field = &placement->klass->fields[*next];
        if ((field->access & ACC_STATIC) == placement->access && group_of(field) == group)
            return field;
    }
    return NULL;
}

static bool place_one(struct placement *placement, enum group group)
{
    struct field *field = next_in_group(placement, group);
    if (!field)
        return false;
    field->offset = placement->offset;
    placement->offset += group_bytes[group];
    placement->next[group]++;
    return true;
}

/* Always takes the largest field that is aligned here, so that small ones fill what would be padding. */
static void place_rest(struct placement *placement)
{
    for (;;) {
        bool any_left = false, placed = false;
        for (enum group group = 0; group < GROUP_COUNT && !placed; group++) {
            any_left |= next_in_group(placement, group) != NULL;
            placed = placement->offset % group_bytes[group] == 0 && place_one(placement, group);
        }
        if (!any_left)
            return;
        placement->offset += !placed;
    }
}

static void find_reference_runs(struct klass *klass)
{
    uint32_t count = klass->super ? klass->super->ref_run_count : 0;
    AUTO_FREE struct ref_run *runs = checked_calloc(count + klass->field_count, sizeof *runs);
    if (count)
        memcpy(runs, klass->super->ref_runs, count * sizeof *runs);
    bool changed = false;
    for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
        if (field_is_static(field) || field->type != 'L' ||
            (field->name == SYMBOL("referent") && is_boot_class(klass, SYMBOL("java/lang/ref/Reference"))))
            continue;
        changed = true;
        if (count && runs[count - 1].offset + runs[count - 1].count * sizeof(ref_t) == field->offset)
            runs[count - 1].count++;
        else
            runs[count++] = (struct ref_run){field->offset, 1};
    }
    klass->ref_run_count = count;
    if (changed)
        klass->ref_runs = memcpy(meta_alloc(klass->arena, count * sizeof *runs), runs, count * sizeof *runs);
    else if (count)
        klass->ref_runs = klass->super->ref_runs;
}

static void map_references(struct klass *klass)
{
    if (klass->kind != KIND_INSTANCE || klass->instance_bytes > REF_MAP_SLOTS * sizeof(ref_t))
        return;
    klass->ref_map = REF_MAP_END;
    for (uint32_t run = 0; run < klass->ref_run_count; run++)
        for (uint32_t slot = 0; slot < klass->ref_runs[run].count; slot++)
            klass->ref_map |= ref_map_bit(klass->ref_runs[run].offset + slot * sizeof(ref_t));
}

static void choose_kind(struct klass *klass)
{
    klass->strength = klass->super ? klass->super->strength : STRENGTH_NONE;
    if (is_boot_class(klass, SYMBOL("java/lang/ref/SoftReference")))
        klass->strength = STRENGTH_SOFT;
    else if (is_boot_class(klass, SYMBOL("java/lang/ref/WeakReference")))
        klass->strength = STRENGTH_WEAK;
    else if (is_boot_class(klass, SYMBOL("java/lang/ref/FinalReference")))
        klass->strength = STRENGTH_FINAL;
    else if (is_boot_class(klass, SYMBOL("java/lang/ref/PhantomReference")))
        klass->strength = STRENGTH_PHANTOM;
    klass->kind = klass->strength                                   ? KIND_REFERENCE
                  : is_boot_class(klass, SYMBOL("java/lang/Class")) ? KIND_MIRROR
                                                                    : KIND_INSTANCE;
}

/* The JDK's contended classes carry no other run-time annotation, so the first one decides. */
static bool is_contended(const struct klass *klass)
{
    if (!klass->loader->privileged)
        return false;
    struct attribute annotations = attribute_find(klass->pool, klass->attributes, "RuntimeVisibleAnnotations");
    if (annotations.size_bytes < 4)
        return false;
    unsigned type = read_u16(annotations.bytes + 2);
    return type < klass->pool->count && klass->pool->tags[type] == CONSTANT_UTF8 &&
           pool_utf8(klass->pool, type) == SYMBOL("Ljdk/internal/vm/annotation/Contended;");
}

void layout_instance(struct klass *klass)
{
    inject_fields(klass);
    uint32_t padding = is_contended(klass) ? CACHE_LINE_BYTES : 0;
    struct placement placement = {.klass = klass,
                                  .offset = (klass->super ? klass->super->fields_end : OBJECT_FIELDS_OFFSET) + padding};
    place_rest(&placement);
    klass->fields_end = placement.offset + padding;
    klass->instance_bytes = (uint32_t)align_up(klass->fields_end, OBJECT_ALIGNMENT);
    find_reference_runs(klass);
    choose_kind(klass);
    map_references(klass);
}

size_t layout_statics(struct klass *klass, uint32_t *reference_count)
{
    struct placement placement = {.klass = klass, .access = ACC_STATIC, .offset = classes.Class->instance_bytes};
    for (*reference_count = 0; place_one(&placement, GROUP_REFERENCE);)
        ++*reference_count;
    place_rest(&placement);
    return align_up(placement.offset, OBJECT_ALIGNMENT);
}
