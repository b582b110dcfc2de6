#include "runtime/link/sites/adaptation.h"

#include "runtime/link/allocate.h"
#include "runtime/link/sites/site.h"

/* JLS 5.1.2, or no change. */
static bool widens(char from, char to)
{
    static const char widths[] = "BSIJFD";
    const char *narrowest = from == 'Z' ? NULL : strchr(widths, from == 'C' ? 'I' : from);
    return from == to || (narrowest && strchr(narrowest, to));
}

/* A box that is not loaded has no instance yet, and is left to the JDK. */
static const struct klass *loaded_box(char type)
{
    const char *name = box_class_name(type);
    return class_find_loaded(boot_loader, symbol_find(name, strlen(name)));
}

bool type_is_adaptable(const struct klass *from, const struct klass *to, bool may_cast)
{
    if (!class_is_primitive(to) && class_is_primitive(from))
        return loaded_box(from->primitive_type) && class_is_subtype(loaded_box(from->primitive_type), to);
    if (!class_is_primitive(to))
        return may_cast || class_is_subtype(from, to);
    char type = (char)(class_is_primitive(from) ? from->primitive_type : box_type(from));
    return type ? widens(type, to->primitive_type) : may_cast && from->name != SYMBOL("java/lang/Void");
}

static void assemble_widening(struct assembler *assembler, char from, char to)
{
    for (enum opcode opcode = OP_I2L; opcode <= OP_F2D; opcode++)
        if (*opcode_info[opcode].pops == type_on_stack(from) && *opcode_info[opcode].pushes == to)
            assemble(assembler, opcode);
}

static void assemble_unboxing(struct assembler *assembler, const char *box, char type)
{
    AUTO_FREE char *name = checked_format("%sValue", primitive_type_name(type));
    assemble_call(assembler, OP_INVOKEVIRTUAL, box, name, (char[]){'(', ')', type, '\0'});
}

void assemble_adaptation(struct assembler *assembler, const struct klass *from, const struct klass *to)
{
    char source = class_type(from), target = class_type(to);
    if (source != 'L' && target != 'L') {
        assemble_widening(assembler, source, target);
    } else if (source != 'L') {
        AUTO_FREE char *descriptor = checked_format("(%c)L%s;", source, box_class_name(source));
        assemble_call(assembler, OP_INVOKESTATIC, box_class_name(source), "valueOf", descriptor);
    } else if (target == 'L') {
        if (!class_is_subtype(from, to))
            assemble_with(assembler, OP_CHECKCAST, assemble_class(assembler, to->name->text));
    } else if (box_type(from)) {
        assemble_unboxing(assembler, from->name->text, box_type(from));
        assemble_widening(assembler, box_type(from), target);
    } else {
        const char *box = target == 'Z' || target == 'C' ? box_class_name(target) : "java/lang/Number";
        assemble_with(assembler, OP_CHECKCAST, assemble_class(assembler, box));
        assemble_unboxing(assembler, box, target);
    }
}
