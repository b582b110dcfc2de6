/* A record's equals, hashCode and toString, with the results and the order of calls of the JDK's ObjectMethods. */
#include "runtime/base/containers.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/members.h"
#include "runtime/link/sites/site.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

#define BUILDER "java/lang/StringBuilder"
#define OBJECTS "java/util/Objects"

enum { MAX_COMPONENTS = 255, STACK_SLOTS = 4 };

struct record {
    struct site *site;
    const char *names; /* with semicolons between them */
    unsigned class_index, count;
    const struct field *fields[MAX_COMPONENTS];
};

static bool read_component(struct record *record)
{
    struct site *site = record->site;
    unsigned handle = site_next_argument(site, CONSTANT_METHOD_HANDLE);
    struct member_request member;
    if (!handle || record->count == MAX_COMPONENTS || pool_first(site->pool, handle) != REF_GET_FIELD ||
        !member_request_for(site->self, site->pool, pool_second(site->pool, handle), &member) ||
        member.named != site->caller ||
        !class_load_descriptor(site->self, site->caller->loader, member.descriptor->text))
        return false;
    const struct field *field = class_declared_field(site->caller, member.name, member.descriptor);
    record->fields[record->count++] = field;
    return field && !field_is_static(field);
}

static bool read_record(struct record *record)
{
    struct site *site = record->site;
    unsigned holder = site_next_argument(site, CONSTANT_CLASS), names = site_next_argument(site, CONSTANT_STRING);
    if (!holder || !names || resolve_class(site->self, site->pool, holder) != site->caller || !site->type.count ||
        site->type.parameters[0] != site->caller)
        return false;
    record->names = pool_text(site->pool, names)->text;
    while (site->arguments_left)
        if (!read_component(record))
            return false;
    return true;
}

/* Of the record in this local. */
static void assemble_component(struct record *record, unsigned slot, const struct field *field)
{
    struct assembler *assembler = &record->site->assembler;
    assemble_load(assembler, 'L', slot);
    if (slot)
        assemble_with(assembler, OP_CHECKCAST, record->class_index);
    assemble_with(
        assembler, OP_GETFIELD,
        assemble_member(assembler, CONSTANT_FIELDREF, record->class_index, field->name->text, field->descriptor->text));
}

/* A branch that is taken if the two values on the stack differ. */
static uint32_t assemble_comparison(struct assembler *assembler, char type)
{
    if (type == 'L')
        assemble_call(assembler, OP_INVOKESTATIC, OBJECTS, "equals", "(" OBJECT_TYPE OBJECT_TYPE ")Z");
    else if (type == 'F' || type == 'D')
        assemble_call(assembler, OP_INVOKESTATIC, box_class_name(type), "compare", type == 'F' ? "(FF)I" : "(DD)I");
    else if (type == 'J')
        assemble(assembler, OP_LCMP);
    return assemble_branch(assembler, type == 'L' ? OP_IFEQ : type_on_stack(type) == 'I' ? OP_IF_ICMPNE : OP_IFNE);
}

static void assemble_equals(struct record *record)
{
    struct assembler *assembler = &record->site->assembler;
    uint32_t differences[MAX_COMPONENTS + 1];
    assemble_load(assembler, 'L', 0);
    assemble_load(assembler, 'L', 1);
    uint32_t same = assemble_branch(assembler, OP_IF_ACMPEQ);
    assemble_load(assembler, 'L', 1);
    assemble_with(assembler, OP_INSTANCEOF, record->class_index);
    differences[record->count] = assemble_branch(assembler, OP_IFEQ);
    for (unsigned i = record->count; i--;) {
        assemble_component(record, 0, record->fields[i]);
        assemble_component(record, 1, record->fields[i]);
        differences[i] = assemble_comparison(assembler, record->fields[i]->type);
    }
    assemble_label(assembler, &same, 1);
    assemble(assembler, OP_ICONST_1);
    assemble_return(assembler, 'Z');
    assemble_label(assembler, differences, record->count + 1);
    assemble(assembler, OP_ICONST_0);
    assemble_return(assembler, 'Z');
}

static void assemble_hash_code(struct record *record)
{
    enum { MULTIPLIER = 31 };
    struct assembler *assembler = &record->site->assembler;
    assemble(assembler, OP_ICONST_0);
    for (unsigned i = 0; i < record->count; i++) {
        char type = record->fields[i]->type;
        assemble_with(assembler, OP_BIPUSH, MULTIPLIER);
        assemble(assembler, OP_IMUL);
        assemble_component(record, 0, record->fields[i]);
        if (type == 'L')
            assemble_call(assembler, OP_INVOKESTATIC, OBJECTS, "hashCode", "(" OBJECT_TYPE ")I");
        else if (type == 'Z' || type_on_stack(type) != 'I')
            assemble_call(assembler, OP_INVOKESTATIC, box_class_name(type), "hashCode",
                          (char[]){'(', type, ')', 'I', '\0'});
        assemble(assembler, OP_IADD);
    }
    assemble_return(assembler, 'I');
}

static void assemble_append(struct assembler *assembler, char type)
{
    char taken = (char)(type == 'B' || type == 'S' ? 'I' : type);
    AUTO_FREE char *descriptor = checked_format("(%s)L" BUILDER ";", type == 'L' ? STRING_TYPE : (char[]){taken, 0});
    assemble_call(assembler, OP_INVOKEVIRTUAL, BUILDER, "append", descriptor);
}

static void assemble_append_text(struct assembler *assembler, const char *text)
{
    assemble_text(assembler, text);
    assemble_append(assembler, 'L');
}

static bool assemble_to_string(struct record *record)
{
    struct site *site = record->site;
    struct assembler *assembler = &site->assembler;
    ref_t string =
        call_virtual(site->self, "getSimpleName", "()" STRING_TYPE, ARGUMENTS({.ref = site->caller->mirror})).ref;
    if (site->self->exception)
        return false;
    AUTO_FREE char *simple_name = string_to_utf8(string);
    AUTO_FREE char *opening = checked_format("%s[", simple_name);
    assemble_with(assembler, OP_NEW, assemble_class(assembler, BUILDER));
    assemble(assembler, OP_DUP);
    assemble_text(assembler, opening);
    assemble_call(assembler, OP_INVOKESPECIAL, BUILDER, "<init>", "(" STRING_TYPE ")V");
    const char *name = record->names;
    for (unsigned i = 0; i < record->count; i++) {
        size_t length = strcspn(name, ";");
        if (!length)
            return false;
        AUTO_FREE char *label = checked_format("%s%.*s=", i ? ", " : "", (int)length, name);
        name += length + (name[length] == ';');
        assemble_append_text(assembler, label);
        assemble_component(record, 0, record->fields[i]);
        if (record->fields[i]->type == 'L')
            assemble_call(assembler, OP_INVOKESTATIC, OBJECTS, "toString", "(" OBJECT_TYPE ")" STRING_TYPE);
        assemble_append(assembler, record->fields[i]->type);
    }
    assemble_append_text(assembler, "]");
    assemble_call(assembler, OP_INVOKEVIRTUAL, BUILDER, "toString", "()" STRING_TYPE);
    assemble_return(assembler, 'L');
    return !*name;
}

static bool assemble_named_method(struct record *record)
{
    const struct symbol *name = record->site->name;
    const struct site_type *type = &record->site->type;
    if (name == SYMBOL("equals") && type->result == primitive_class('Z') && type->count == 2 &&
        type->parameters[1] == classes.Object)
        assemble_equals(record);
    else if (name == SYMBOL("hashCode") && type->result == primitive_class('I') && type->count == 1)
        assemble_hash_code(record);
    else
        return name == SYMBOL("toString") && type->result == classes.String && type->count == 1 &&
               assemble_to_string(record);
    return true;
}

bool link_record_method(struct site *site, struct invoker *invoker)
{
    struct record record = {.site = site};
    if (!read_record(&record))
        return false;
    assembler_start(&site->assembler, checked_format("%s$$Methods", site->caller->name->text));
    record.class_index = assemble_class(&site->assembler, site->caller->name->text);
    if (!assemble_named_method(&record))
        return false;
    assemble_method(&site->assembler, (struct assembled_method){ACC_STATIC, site->name->text, site->type.descriptor,
                                                                STACK_SLOTS, site->type.slots, NULL});
    struct klass *klass = site_define_nestmate(site);
    invoker->method = klass ? klass->methods : NULL;
    return klass != NULL;
}
