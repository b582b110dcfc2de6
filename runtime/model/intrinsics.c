#include "runtime/model/intrinsics.h"

#include "runtime/model/entry.h"
#include "runtime/model/klass.h"

_Static_assert(STUB_FIRST_INTRINSIC + INTRINSIC_COUNT <= STUB_COUNT, "every row needs a stub");

struct row {
    const char *klass, *name, *descriptor;
    uint8_t class_length, name_length;
    uint8_t effect;
};

#define AS_ROW(id, klass, name, descriptor, effect) \
    [INTRINSIC_##id] = {klass, name, descriptor, sizeof(klass) - 1, sizeof(name) - 1, INTRINSIC_##effect},
static const struct row rows[INTRINSIC_COUNT] = {[INTRINSIC_NONE] = {.effect = INTRINSIC_HINT}, INTRINSICS(AS_ROW)};

enum intrinsic_effect intrinsic_effect(enum intrinsic intrinsic) { return rows[intrinsic].effect; }

low_t method_base_entry(const struct method *method)
{
    if (intrinsic_effect(method->intrinsic) <= INTRINSIC_CALL)
        return STUB_ENTRY(STUB_FIRST_INTRINSIC + method->intrinsic);
    /* The interpreter follows a linker that is itself the target of a method handle. */
    bool is_linker = intrinsic_effect(method->intrinsic) == INTRINSIC_LINKER;
    return method->access & ACC_NATIVE && !is_linker ? STUB_ENTRY(STUB_NATIVE) : STUB_ENTRY(STUB_INTERPRETER);
}

static bool symbol_equals(const struct symbol *symbol, const char *text, size_t length)
{
    return symbol->length == length && memcmp(symbol->text, text, length) == 0;
}

static bool describes(const struct row *row, const struct method *method)
{
    return symbol_equals(method->name, row->name, row->name_length) &&
           (row->effect == INTRINSIC_LINKER || strcmp(method->descriptor->text, row->descriptor) == 0);
}

bool intrinsic_may_implement(const struct method *method)
{
    for (const struct row *row = rows; row < rows + INTRINSIC_COUNT; row++)
        if (row->effect <= INTRINSIC_CALL && describes(row, method))
            return true;
    return false;
}

/* A row that this patch level of the JDK lacks matches nothing. */
static void mark_row(struct klass *klass, enum intrinsic intrinsic)
{
    for (struct method *method = klass->methods; method < klass->methods + klass->method_count; method++) {
        if (describes(&rows[intrinsic], method)) {
            method->intrinsic = (uint16_t)intrinsic;
            return;
        }
    }
}

void methods_choose_entries(struct klass *klass)
{
    if (!klass->loader->object && !klass->hidden) {
        const char *other_class = NULL;
        for (enum intrinsic intrinsic = INTRINSIC_NONE + 1; intrinsic < INTRINSIC_COUNT; intrinsic++) {
            const struct row *row = &rows[intrinsic];
            if (row->klass != other_class && symbol_equals(klass->name, row->klass, row->class_length))
                mark_row(klass, intrinsic);
            else
                other_class = row->klass;
        }
    }
    for (unsigned i = 0; i < klass->method_count; i++)
        klass->methods[i].entry = method_base_entry(&klass->methods[i]);
}
