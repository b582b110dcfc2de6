/* String concatenation. The method measures the pieces, allocates the text once and fills it from the end, with the
 * JDK's StringConcatHelper; so its class is the boot loader's, in that package, and takes every reference as an Object.
 * The helper passes along a measure: a length, with the coder of the text above it. */
#include "runtime/base/containers.h"
#include "runtime/link/members.h"
#include "runtime/link/registry.h"
#include "runtime/link/sites/site.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

#define HELPER "java/lang/StringConcatHelper"

enum { RECIPE_ARGUMENT = 1, RECIPE_CONSTANT = 2, MAX_ARGUMENT_SLOTS = 200, CODER_SHIFT = 32 };

/* The constant text, in modified UTF-8. What comes before argument i ends at ends[i], and the rest follows the last. */
struct recipe {
    char *text; /* an stb_ds array */
    size_t ends[MAX_ARGUMENT_SLOTS + 1];
};

static bool read_recipe(struct site *site, struct recipe *recipe)
{
    unsigned index = site_next_argument(site, CONSTANT_STRING), count = 0;
    if (!index)
        return false;
    const struct symbol *template = pool_text(site->pool, index);
    arrsetcap(recipe->text, template->length + 1U);
    for (const char *at = template->text; *at; at++) {
        if (*at == RECIPE_ARGUMENT) {
            if (count == site->type.count)
                return false;
            recipe->ends[count++] = arrlenu(recipe->text);
        } else if (*at == RECIPE_CONSTANT) {
            index = site_next_argument(site, CONSTANT_STRING);
            if (!index || arrlen(recipe->text) > SYMBOL_MAX_LENGTH)
                return false;
            const struct symbol *constant = pool_text(site->pool, index);
            memcpy(arraddnptr(recipe->text, constant->length), constant->text, constant->length);
        } else {
            arrput(recipe->text, *at);
        }
    }
    recipe->ends[count] = arrlenu(recipe->text);
    return count == site->type.count && !site->arguments_left;
}

/* The suffix is measured when the array is made, so here it only has a say in the coder. */
static int64_t measure_constants(const struct recipe *recipe, size_t suffix_start)
{
    enum { CONTINUATION_MASK = 0xC0, CONTINUATION = 0x80, LAST_LATIN1_LEAD = 0xC3 };
    int64_t length = 0, is_utf16 = !STATIC_VALUE(bool, classes.String, "COMPACT_STRINGS");
    for (size_t i = 0; i < arrlenu(recipe->text); i++) {
        uint8_t byte = (uint8_t)recipe->text[i];
        length += i < suffix_start && (byte & CONTINUATION_MASK) != CONTINUATION;
        is_utf16 |= byte > LAST_LATIN1_LEAD;
    }
    return is_utf16 << CODER_SHIFT | length;
}

/* The helper takes the other types only as strings. */
static char piece_type(const struct klass *parameter)
{
    char type = class_type(parameter);
    return (char)(type == 'F' || type == 'D' ? 'L' : type == 'B' || type == 'S' ? 'I' : type);
}

static void assemble_helper_call(struct assembler *assembler, const char *name, const char *before, char type,
                                 const char *after)
{
    AUTO_FREE char *descriptor = checked_format("%s%s%s", before, type == 'L' ? STRING_TYPE : (char[]){type, 0}, after);
    assemble_call(assembler, OP_INVOKESTATIC, HELPER, name, descriptor);
}

/* Each string takes its argument's local. */
static void assemble_conversions(struct site *site)
{
    struct assembler *assembler = &site->assembler;
    const struct site_type *type = &site->type;
    for (unsigned i = 0, slot = 0; i < type->count; slot += type_slots(class_type(type->parameters[i++]))) {
        char given = class_type(type->parameters[i]);
        if (piece_type(type->parameters[i]) != 'L')
            continue;
        assemble_load(assembler, given, slot);
        if (given == 'L')
            assemble_call(assembler, OP_INVOKESTATIC, HELPER, "stringOf", "(" OBJECT_TYPE ")" STRING_TYPE);
        else
            assemble_call(assembler, OP_INVOKESTATIC, "java/lang/String", "valueOf",
                          given == 'F' ? "(F)" STRING_TYPE : "(D)" STRING_TYPE);
        assemble_store(assembler, 'L', slot);
    }
}

static void assemble_pieces(struct site *site, const struct recipe *recipe)
{
    struct assembler *assembler = &site->assembler;
    const struct site_type *type = &site->type;
    unsigned measure = type->slots, array = type->slots + 2, slot = 0;
    size_t suffix_start = type->count ? recipe->ends[type->count - 1] : 0,
           suffix_length = recipe->ends[type->count] - suffix_start;
    assemble_long(assembler, measure_constants(recipe, suffix_start));
    for (unsigned i = 0; i < type->count; slot += type_slots(class_type(type->parameters[i++]))) {
        assemble_load(assembler, piece_type(type->parameters[i]), slot);
        assemble_helper_call(assembler, "mix", "(J", piece_type(type->parameters[i]), ")J");
    }
    assemble_store(assembler, 'J', measure);

    if (suffix_length)
        assemble_string(assembler, recipe->text + suffix_start, suffix_length);
    assemble_load(assembler, 'J', measure);
    assemble_call(assembler, OP_INVOKESTATIC, HELPER, suffix_length ? "newArrayWithSuffix" : "newArray",
                  suffix_length ? "(" STRING_TYPE "J)[B" : "(J)[B");
    assemble_store(assembler, 'L', array);

    assemble_load(assembler, 'L', array);
    assemble_load(assembler, 'J', measure);
    for (unsigned i = type->count; i--;) {
        size_t start = i ? recipe->ends[i - 1] : 0;
        slot -= type_slots(class_type(type->parameters[i]));
        assemble_load(assembler, 'L', array);
        assemble_load(assembler, piece_type(type->parameters[i]), slot);
        if (recipe->ends[i] > start)
            assemble_string(assembler, recipe->text + start, recipe->ends[i] - start);
        else
            assemble(assembler, OP_ACONST_NULL);
        assemble_helper_call(assembler, "prepend", "(J[B", piece_type(type->parameters[i]), STRING_TYPE ")J");
    }
    assemble_call(assembler, OP_INVOKESTATIC, HELPER, "newString", "([BJ)" STRING_TYPE);
    assemble_return(assembler, 'L');
}

static void assemble_concatenation(struct site *site, const struct recipe *recipe)
{
    enum { STACK_SLOTS = 7, TEMPORARY_SLOTS = 3 };
    assembler_start(&site->assembler, checked_format("java/lang/String$$Concat"));
    assemble_conversions(site);
    assemble_pieces(site, recipe);
    AUTO_FREE char *descriptor = checked_calloc(site->type.count + 2, sizeof OBJECT_TYPE);
    char *end = stpcpy(descriptor, "(");
    for (unsigned i = 0; i < site->type.count; i++) {
        char type = class_type(site->type.parameters[i]);
        end = stpcpy(end, type == 'L' ? OBJECT_TYPE : (char[]){type, 0});
    }
    stpcpy(end, ")" STRING_TYPE);
    assemble_method(&site->assembler, (struct assembled_method){ACC_STATIC, "concat", descriptor, STACK_SLOTS,
                                                                site->type.slots + TEMPORARY_SLOTS, NULL});
}

bool link_concatenation(struct site *site, struct invoker *invoker)
{
    struct recipe recipe;
    recipe.text = NULL;
    bool is_usual =
        site->type.result == classes.String && site->type.slots <= MAX_ARGUMENT_SLOTS && read_recipe(site, &recipe);
    if (is_usual)
        assemble_concatenation(site, &recipe);
    arrfree(recipe.text);
    if (!is_usual)
        return false;

    /* It lives as long as the caller. */
    struct thread *self = site->self;
    AUTO_FREE char *source = class_external_name(site->caller);
    struct class_definition definition = {.loader = boot_loader, .source = source, .strong = !site->caller->unloadable};
    struct klass *klass = assembler_define(self, &site->assembler, definition);
    invoker->method = klass ? klass->methods : NULL;
    return klass && (!klass->unloadable || class_add_reference(self, site->caller, handle_new(self, klass->mirror)));
}
