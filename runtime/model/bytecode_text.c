#include "runtime/model/bytecode_text.h"

#include "runtime/base/text.h"
#include "runtime/model/bytecode.h"

static void print_constant(FILE *out, const struct constant_pool *pool, unsigned index)
{
    fprintf(out, " #%u", index);
    switch (pool->tags[index]) {
    case CONSTANT_CLASS:
    case CONSTANT_METHOD_TYPE: fprintf(out, " %s", pool_text(pool, index)->text); break;
    case CONSTANT_STRING: {
        const char *text = pool_text(pool, index)->text;
        fprintf(out, " \"%.*s\"", (int)strcspn(text, "\n"), text);
        break;
    }
    case CONSTANT_INTEGER: fprintf(out, " %d", (int32_t)pool->entries[index]); break;
    case CONSTANT_LONG: fprintf(out, " %ld", (int64_t)pool_wide(pool, index)); break;
    case CONSTANT_FLOAT: fprintf(out, " %g", (union value){pool->entries[index]}.f); break;
    case CONSTANT_DOUBLE: fprintf(out, " %g", (union value){pool_wide(pool, index)}.d); break;
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        fprintf(out, " %s", pool_text(pool, pool_first(pool, index))->text); /* fall through */
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        fprintf(out, " %s:%s", pool_member_name(pool, index)->text, pool_member_descriptor(pool, index)->text);
        break;
    default: break;
    }
}

void bytecode_print(FILE *out, const struct code *code, uint32_t bci)
{
    enum opcode opcode = bytecode_opcode(code->bytes, bci);
    for (const char *letter = opcode_info[opcode].name; *letter; letter++)
        fputc(ascii_lower(*letter), out);
    if (opcode_has(opcode, BC_POOL))
        print_constant(out, code->pool, bytecode_pool_index(code->bytes, bci));
    if (opcode_has(opcode, BC_LOADS | BC_STORES) && opcode_info[opcode].length > 1)
        fprintf(out, " %u", bytecode_local(code->bytes, bci));
    if (opcode == OP_IINC)
        fprintf(out, " %d", bytecode_increment(code->bytes, bci));
    if (opcode == OP_BIPUSH || opcode == OP_SIPUSH)
        fprintf(out, " %d", bytecode_int_constant(code->bytes, bci));
    if (opcode == OP_NEWARRAY)
        fprintf(out, " %s", primitive_type_name(bytecode_array_type(code->bytes, bci)));
    for (uint32_t i = 0; i < bytecode_target_count(code->bytes, bci); i++)
        fprintf(out, " %u", bytecode_nth_target(code->bytes, bci, i));
}
