#include "runtime/model/bytecode.h"

#include "runtime/model/descriptor.h"

const struct opcode_info opcode_info[OPCODE_COUNT] = {
#define AS_INFO(name, code, ...) [code] = {#name, __VA_ARGS__},
    OPCODES(AS_INFO)
#undef AS_INFO
};

uint32_t bytecode_variable_length(const uint8_t *bytes, uint32_t bci)
{
    if (bytes[bci] == OP_WIDE)
        return bytes[bci + 1] == OP_IINC ? 6 : 4;
    struct bytecode_switch table = bytecode_switch(bytes, bci);
    return (uint32_t)(table.operands - bytes) - bci + (table.is_table ? 12 + 4 * table.count : 8 + 8 * table.count);
}

static bool switch_is_bounded(const uint8_t *bytes, uint32_t code_length, uint32_t bci)
{
    size_t operands = align_up(bci + 1, 4);
    bool is_table = bytes[bci] == OP_TABLESWITCH;
    if (operands + (is_table ? 12 : 8) > code_length)
        return false;
    int64_t second = (int32_t)read_u32(bytes + operands + 4);
    int64_t count = is_table ? (int32_t)read_u32(bytes + operands + 8) - second + 1 : second;
    return count >= is_table && count <= code_length;
}

static bool can_be_widened(unsigned opcode)
{
    return opcode < OPCODE_COUNT && opcode_has(opcode, BC_LOADS | BC_STORES) && opcode_info[opcode].length > 1;
}

uint32_t bytecode_checked_length(const uint8_t *bytes, uint32_t code_length, uint32_t bci)
{
    unsigned opcode = bytes[bci];
    if (opcode >= OPCODE_COUNT)
        return 0;
    if (opcode == OP_WIDE && (bci + 1 >= code_length || !can_be_widened(bytes[bci + 1])))
        return 0;
    if (opcode_has(opcode, BC_SWITCHES) && !switch_is_bounded(bytes, code_length, bci))
        return 0;
    uint32_t length = bytecode_length(bytes, bci);
    return length <= code_length - bci ? length : 0;
}

char constant_type(const struct constant_pool *pool, unsigned index)
{
    switch (pool->tags[index]) {
    case CONSTANT_INTEGER: return 'I';
    case CONSTANT_FLOAT: return 'F';
    case CONSTANT_LONG: return 'J';
    case CONSTANT_DOUBLE: return 'D';
    case CONSTANT_DYNAMIC: return descriptor_type(pool_member_descriptor(pool, index)->text);
    default: return 'L';
    }
}

static struct stack_effect effect_of(unsigned pops, char result)
{
    return (struct stack_effect){(uint16_t)pops, (uint16_t)type_slots(result), type_on_stack(result)};
}

static unsigned slots_of(const char *types)
{
    unsigned slots = 0;
    while (*types)
        slots += type_slots(*types++);
    return slots;
}

struct stack_effect bytecode_stack_effect(const struct constant_pool *pool, const uint8_t *bytes, uint32_t bci)
{
    enum opcode opcode = bytecode_opcode(bytes, bci);
    const struct opcode_info *info = &opcode_info[opcode];
    if (info->effects & BC_SHUFFLES)
        return (struct stack_effect){(uint16_t)slots_of(info->pops), (uint16_t)slots_of(info->pushes), 'V'};
    if (info->pops[0] != '?' && info->pushes[0] != '?')
        return effect_of(slots_of(info->pops), info->pushes[0] ? info->pushes[0] : (char)'V');
    if (opcode == OP_MULTIANEWARRAY)
        return effect_of(bytes[bci + 3], 'L');

    unsigned index = bytecode_pool_index(bytes, bci);
    if (opcode <= OP_LDC2_W)
        return effect_of(0, constant_type(pool, index));
    const char *descriptor = pool_member_descriptor(pool, index)->text;
    unsigned pops =
        opcode != OP_GETSTATIC && opcode != OP_PUTSTATIC && opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC;
    if (opcode == OP_GETSTATIC || opcode == OP_GETFIELD)
        return effect_of(pops, descriptor_type(descriptor));
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        return effect_of(pops + type_slots(*descriptor), 'V');
    for (descriptor++; *descriptor != ')'; descriptor = descriptor_skip(descriptor))
        pops += type_slots(*descriptor);
    return effect_of(pops, descriptor_type(descriptor + 1));
}
