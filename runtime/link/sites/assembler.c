#include "runtime/link/sites/assembler.h"

#include "runtime/base/containers.h"
#include "runtime/link/initialize.h"
#include "runtime/model/class_file.h"

enum { CLASS_VERSION = 59, USUAL_POOL_BYTES = 1024, USUAL_CODE_BYTES = 256 };

static void put_u16(uint8_t **out, size_t value)
{
    bytes_append(out, &(uint16_t){__builtin_bswap16((uint16_t)value)}, 2);
}

static void put_u32(uint8_t **out, size_t value)
{
    bytes_append(out, &(uint32_t){__builtin_bswap32((uint32_t)value)}, 4);
}

static void put_table(uint8_t **out, struct assembled_table table)
{
    put_u16(out, table.count);
    bytes_append(out, table.bytes, arrlenu(table.bytes));
}

static unsigned start_entry(struct assembler *assembler, enum constant_tag tag)
{
    arrput(assembler->pool.bytes, (uint8_t)tag);
    return assembler->pool.count++;
}

static unsigned add_counted_text(struct assembler *assembler, const char *text, size_t length)
{
    unsigned index = start_entry(assembler, CONSTANT_UTF8);
    assembler->overflowed |= length > SYMBOL_MAX_LENGTH;
    put_u16(&assembler->pool.bytes, length);
    bytes_append(&assembler->pool.bytes, text, length);
    return index;
}

static unsigned add_text(struct assembler *assembler, const char *text)
{
    return add_counted_text(assembler, text, strlen(text));
}

/* An entry that refers to one other, or to two. */
static unsigned add_entry(struct assembler *assembler, enum constant_tag tag, unsigned first, unsigned second)
{
    unsigned index = start_entry(assembler, tag);
    put_u16(&assembler->pool.bytes, first);
    if (second)
        put_u16(&assembler->pool.bytes, second);
    return index;
}

unsigned assemble_class(struct assembler *assembler, const char *name)
{
    return add_entry(assembler, CONSTANT_CLASS, add_text(assembler, name), 0);
}

unsigned assemble_member(struct assembler *assembler, enum constant_tag tag, unsigned holder, const char *name,
                         const char *descriptor)
{
    unsigned name_index = add_text(assembler, name), descriptor_index = add_text(assembler, descriptor);
    return add_entry(assembler, tag, holder,
                     add_entry(assembler, CONSTANT_NAME_AND_TYPE, name_index, descriptor_index));
}

void assembler_start(struct assembler *assembler, char *name)
{
    *assembler = (struct assembler){.pool.count = 1, .name = name};
    arrsetcap(assembler->pool.bytes, USUAL_POOL_BYTES);
    arrsetcap(assembler->methods.bytes, USUAL_CODE_BYTES);
    arrsetcap(assembler->code, USUAL_CODE_BYTES);
    assembler->this_class = assemble_class(assembler, name);
    assembler->code_attribute = add_text(assembler, "Code");
}

void assembler_end(struct assembler *assembler)
{
    arrfree(assembler->pool.bytes);
    arrfree(assembler->interfaces.bytes);
    arrfree(assembler->fields.bytes);
    arrfree(assembler->methods.bytes);
    arrfree(assembler->frames.bytes);
    arrfree(assembler->code);
    free(assembler->name);
}

void assemble_interface(struct assembler *assembler, const char *name)
{
    put_u16(&assembler->interfaces.bytes, assemble_class(assembler, name));
    assembler->interfaces.count++;
}

static void start_member(struct assembler *assembler, struct assembled_table *table, unsigned access, const char *name,
                         const char *descriptor, unsigned attribute_count)
{
    put_u16(&table->bytes, access);
    put_u16(&table->bytes, add_text(assembler, name));
    put_u16(&table->bytes, add_text(assembler, descriptor));
    put_u16(&table->bytes, attribute_count);
    table->count++;
}

void assemble_field(struct assembler *assembler, unsigned access, const char *name, const char *descriptor)
{
    start_member(assembler, &assembler->fields, access, name, descriptor, 0);
}

void assemble_native_method(struct assembler *assembler, const char *name, const char *descriptor)
{
    start_member(assembler, &assembler->methods, ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, name, descriptor, 0);
}

void assemble(struct assembler *assembler, enum opcode opcode) { arrput(assembler->code, (uint8_t)opcode); }

void assemble_with(struct assembler *assembler, enum opcode opcode, unsigned operand)
{
    assemble(assembler, opcode);
    if (opcode_info[opcode].length == 2)
        arrput(assembler->code, (uint8_t)operand);
    else
        put_u16(&assembler->code, operand);
}

/* Each family of instructions has its members in this order. */
static unsigned place_in_family(char type)
{
    static const char order[] = "IJFDLV";
    return (unsigned)(strchr(order, type == '[' ? 'L' : type_on_stack(type)) - order);
}

void assemble_load(struct assembler *assembler, char type, unsigned slot)
{
    if (slot <= OP_ILOAD_3 - OP_ILOAD_0)
        assemble(assembler, OP_ILOAD_0 + place_in_family(type) * (OP_LLOAD_0 - OP_ILOAD_0) + slot);
    else
        assemble_with(assembler, OP_ILOAD + place_in_family(type), slot);
}

void assemble_store(struct assembler *assembler, char type, unsigned slot)
{
    assemble_with(assembler, OP_ISTORE + place_in_family(type), slot);
}

void assemble_return(struct assembler *assembler, char type)
{
    assemble(assembler, OP_IRETURN + place_in_family(type));
}

void assemble_long(struct assembler *assembler, int64_t value)
{
    assemble_with(assembler, OP_LDC2_W, start_entry(assembler, CONSTANT_LONG));
    put_u32(&assembler->pool.bytes, (uint64_t)value >> 32);
    put_u32(&assembler->pool.bytes, (uint64_t)value);
    assembler->pool.count++;
}

void assemble_string(struct assembler *assembler, const char *text, size_t length)
{
    assemble_with(assembler, OP_LDC_W,
                  add_entry(assembler, CONSTANT_STRING, add_counted_text(assembler, text, length), 0));
}

void assemble_text(struct assembler *assembler, const char *text) { assemble_string(assembler, text, strlen(text)); }

void assemble_call(struct assembler *assembler, enum opcode opcode, const char *holder, const char *name,
                   const char *descriptor)
{
    assemble_with(assembler, opcode,
                  assemble_member(assembler, CONSTANT_METHODREF, assemble_class(assembler, holder), name, descriptor));
}

uint32_t assemble_branch(struct assembler *assembler, enum opcode opcode)
{
    uint32_t bci = (uint32_t)arrlen(assembler->code);
    assemble_with(assembler, opcode, 0);
    return bci;
}

void assemble_label(struct assembler *assembler, const uint32_t *branches, size_t count)
{
    enum { SAME_FRAME_EXTENDED = 251 };
    uint32_t here = (uint32_t)arrlen(assembler->code);
    for (size_t i = 0; i < count; i++) {
        assembler->code[branches[i] + 1] = (uint8_t)((here - branches[i]) >> 8);
        assembler->code[branches[i] + 2] = (uint8_t)(here - branches[i]);
    }
    arrput(assembler->frames.bytes, SAME_FRAME_EXTENDED);
    put_u16(&assembler->frames.bytes, here - assembler->after_last_frame);
    assembler->frames.count++;
    assembler->after_last_frame = here + 1;
}

void assemble_method(struct assembler *assembler, struct assembled_method method)
{
    enum { CODE_OVERHEAD_BYTES = 12, ATTRIBUTE_HEAD_BYTES = 6 };
    uint8_t **out = &assembler->methods.bytes;
    size_t code_bytes = arrlenu(assembler->code), frame_bytes = 2 + arrlenu(assembler->frames.bytes);
    bool has_frames = assembler->frames.count;
    assembler->overflowed |= code_bytes > INT16_MAX;
    start_member(assembler, &assembler->methods, method.access, method.name, method.descriptor, method.thrown ? 2 : 1);
    put_u16(out, assembler->code_attribute);
    put_u32(out, CODE_OVERHEAD_BYTES + code_bytes + (has_frames ? ATTRIBUTE_HEAD_BYTES + frame_bytes : 0));
    put_u16(out, method.max_stack);
    put_u16(out, method.max_locals);
    put_u32(out, code_bytes);
    bytes_append(out, assembler->code, code_bytes);
    put_u16(out, 0);
    put_u16(out, has_frames);
    if (has_frames) {
        put_u16(out, add_text(assembler, "StackMapTable"));
        put_u32(out, frame_bytes);
        put_table(out, assembler->frames);
    }
    if (method.thrown) {
        put_u16(out, add_text(assembler, "Exceptions"));
        put_u32(out, 4);
        put_u16(out, 1);
        put_u16(out, assemble_class(assembler, method.thrown));
    }
    arrdeln(assembler->code, 0, code_bytes);
    arrfree(assembler->frames.bytes);
    assembler->frames.count = assembler->after_last_frame = 0;
}

struct klass *assembler_define(struct thread *self, struct assembler *assembler, struct class_definition definition)
{
    unsigned super = assemble_class(assembler, "java/lang/Object");
    if (assembler->overflowed || assembler->pool.count > UINT16_MAX)
        return NULL;
    uint8_t *file = NULL;
    arrsetcap(file, 2 * USUAL_POOL_BYTES);
    put_u32(&file, CLASS_FILE_MAGIC);
    put_u32(&file, CLASS_VERSION);
    put_table(&file, assembler->pool);
    put_u16(&file, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC);
    put_u16(&file, assembler->this_class);
    put_u16(&file, super);
    put_table(&file, assembler->interfaces);
    put_table(&file, assembler->fields);
    put_table(&file, assembler->methods);
    put_u16(&file, 0);

    definition.name = assembler->name;
    definition.bytes = file;
    definition.size_bytes = arrlenu(file);
    definition.hidden = definition.assembled = true;
    struct klass *klass = class_define(self, &definition);
    arrfree(file);
    return klass && class_initialize(self, klass) ? klass : NULL;
}
