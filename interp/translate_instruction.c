/* One instruction at a time. Each emits whatever moves it needs, then the operation that may stop, and only then
 * changes the operand stack, so that a probe at that operation sees the operands where they are. */
#include "interp/access_kind.h"
#include "interp/translator.h"
#include "runtime/model/well_known.h"

/* Only this many operands at the top may be away from their own registers, which bounds the search for them. */
enum { LOOSE_OPERANDS = 32 };

static const uint16_t namesakes[OPCODE_COUNT] = {
#define OP(...)
#define BYTECODE(name, ...) [OP_##name] = DO_##name,
#include "interp/operations.def"
};

/* The operand stack. */

static bool is_constant(const struct translator *t, uint32_t slot) { return t->stack[slot].home == NO_REGISTER; }

static bool is_short_constant(const struct translator *t, uint32_t slot)
{
    return is_constant(t, slot) && t->stack[slot].constant == (int16_t)t->stack[slot].constant;
}

static void need_registers(struct translator *t, uint32_t count)
{
    if (count > t->register_count)
        t->register_count = count;
}

static void settle(struct translator *t, uint32_t slot)
{
    emit_copy(t, own_register(t, slot), t->stack[slot]);
    t->stack[slot].home = own_register(t, slot);
}

static uint32_t lowest_loose(const struct translator *t)
{
    return t->depth > LOOSE_OPERANDS ? t->depth - LOOSE_OPERANDS : 0;
}

void settle_operands(struct translator *t, uint32_t count)
{
    for (uint32_t slot = lowest_loose(t); slot < count; slot++)
        settle(t, slot);
}

static uint16_t operand_register(struct translator *t, uint32_t slot)
{
    if (is_constant(t, slot))
        settle(t, slot);
    return t->stack[slot].home;
}

/* The second slot of a long or a double holds nothing, so it counts as being in its own register. */
static void push(struct translator *t, struct operand operand, unsigned slots)
{
    for (; slots; slots--, operand.home = own_register(t, t->depth)) {
        if (t->depth >= LOOSE_OPERANDS)
            settle(t, t->depth - LOOSE_OPERANDS);
        t->stack[t->depth++] = operand;
    }
    need_registers(t, t->header.stack_register + t->depth);
}

static void push_constant(struct translator *t, int64_t constant, unsigned slots)
{
    push(t, (struct operand){constant, NO_REGISTER}, slots);
}

/* Says how many slots the instruction pops, and returns the lowest of them. */
static uint32_t consume(struct translator *t, uint32_t slots)
{
    t->consumed = slots;
    return t->depth - slots;
}

static void pop_consumed(struct translator *t)
{
    t->depth -= t->consumed;
    t->consumed = 0;
}

/* The register of the local that the instruction at bci writes. Operands that stay and are in it get their own. */
static uint16_t vacate_local(struct translator *t, uint32_t bci)
{
    bool is_reference = *opcode_info[bytecode_opcode(t->bytes, bci)].pops == 'L';
    uint16_t local = local_register(t, bytecode_local(t->bytes, bci), is_reference);
    for (uint32_t slot = lowest_loose(t); slot < t->depth - t->consumed; slot++)
        if (t->stack[slot].home == local)
            settle(t, slot);
    return local;
}

/* The next instruction, if it may be fused with this one. */
static enum opcode follower(const struct translator *t)
{
    return t->places[t->next].flags & PLACE_LABEL || t->header.is_traced ? OP_NOP : bytecode_opcode(t->bytes, t->next);
}

static void skip_follower(struct translator *t, uint32_t offset)
{
    pass_instruction(t, t->next, offset);
    t->next += bytecode_length(t->bytes, t->next);
}

static bool is_store(enum opcode opcode) { return opcode >= OP_ISTORE && opcode <= OP_ASTORE_3; }

/* Where a result of this many slots goes: straight into the local that the next instruction stores it in, if any. */
static uint16_t destination(struct translator *t, unsigned slots)
{
    return slots && is_store(follower(t)) ? vacate_local(t, t->next) : own_register(t, t->depth - t->consumed);
}

static void push_result(struct translator *t, uint16_t home, unsigned slots)
{
    pop_consumed(t);
    push(t, (struct operand){.home = home}, slots);
    if (slots && is_store(follower(t))) {
        skip_follower(t, next_offset(t));
        t->depth -= slots;
    }
}

/* An operation that reads b and c, and whose result replaces the consumed operands. Pushing may emit more, so
 * only the members within its size may be filled in afterwards. */
static struct op *emit_producer(struct translator *t, enum operation operation, uint16_t b, uint16_t c, unsigned slots)
{
    uint16_t home = destination(t, slots);
    uint32_t offset = next_offset(t);
    struct op *op = emit(t, operation);
    op->a = home;
    op->b = b;
    op->c = c;
    push_result(t, home, slots);
    return (struct op *)(t->ops + offset);
}

static struct op *emit_consumer(struct translator *t, enum operation operation, uint16_t a, uint16_t b, uint16_t c)
{
    struct op *op = emit(t, operation);
    op->a = a;
    op->b = b;
    op->c = c;
    pop_consumed(t);
    return op;
}

struct move {
    uint16_t to, from;
};

static bool overwrites_a_source(const struct move *moves, unsigned count, unsigned index)
{
    for (unsigned other = 0; other < count; other++)
        if (other != index && moves[other].from == moves[index].to)
            return true;
    return false;
}

/* As if all at once; a cycle is broken through the spare register. */
static void emit_moves(struct translator *t, struct move *moves, unsigned count, uint16_t spare)
{
    while (count) {
        unsigned ready = 0;
        while (ready < count && overwrites_a_source(moves, count, ready))
            ready++;
        if (ready == count) {
            emit_copy(t, spare, (struct operand){.home = moves[0].from});
            moves[0].from = spare;
        } else {
            emit_copy(t, moves[ready].to, (struct operand){.home = moves[ready].from});
            moves[ready] = moves[--count];
        }
    }
}

static void translate_shuffle(struct translator *t, const struct opcode_info *info)
{
    uint32_t bottom = t->depth - (uint32_t)strlen(info->pops), count = (uint32_t)strlen(info->pushes);
    struct operand shuffled[sizeof info->pushes];
    struct move moves[sizeof info->pushes];
    unsigned move_count = 0;
    for (uint32_t slot = lowest_loose(t); slot + LOOSE_OPERANDS < bottom + count; slot++)
        settle(t, slot);

    /* A value in one of the registers being shuffled moves to that of its lowest copy. */
    for (uint32_t i = 0; i < count; i++) {
        shuffled[i] = t->stack[bottom + (uint32_t)(info->pushes[i] - 'a')];
        if (shuffled[i].home == NO_REGISTER || shuffled[i].home < own_register(t, bottom))
            continue;
        unsigned move = 0;
        while (move < move_count && moves[move].from != shuffled[i].home)
            move++;
        if (move == move_count)
            moves[move_count++] = (struct move){own_register(t, bottom + i), shuffled[i].home};
        shuffled[i].home = moves[move].to;
    }
    need_registers(t, t->header.stack_register + bottom + count + 1);
    emit_moves(t, moves, move_count, own_register(t, bottom + count));
    memcpy(t->stack + bottom, shuffled, count * sizeof *shuffled);
    t->depth = bottom + count;
}

/* Constants and locals. */

static void translate_ldc(struct translator *t)
{
    const struct constant_pool *pool = t->code->pool;
    unsigned index = bytecode_pool_index(t->bytes, t->bci);
    switch (pool->tags[index]) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT: return push_constant(t, (int32_t)pool->entries[index], 1);
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE: return push_constant(t, (int64_t)pool_wide(pool, index), 2);
    default: emit_producer(t, DO_LINK_CONSTANT, 0, 0, t->bytes[t->bci] == OP_LDC2_W ? 2 : 1);
    }
}

static void translate_load(struct translator *t, char type)
{
    uint16_t local = local_register(t, bytecode_local(t->bytes, t->bci), type == 'L');
    push(t, (struct operand){.home = local}, type_slots(type));
}

static void translate_store(struct translator *t, char type)
{
    uint32_t value = consume(t, type_slots(type));
    emit_copy(t, vacate_local(t, t->bci), t->stack[value]);
    pop_consumed(t);
}

static void translate_iinc(struct translator *t)
{
    uint16_t local = vacate_local(t, t->bci);
    emit_consumer(t, DO_IADD_K, local, local, 0)->immediate = bytecode_increment(t->bytes, t->bci);
}

/* Arithmetic. */

static bool is_commutative(enum opcode opcode)
{
    return (opcode >= OP_IADD && opcode <= OP_DADD) || (opcode >= OP_IMUL && opcode <= OP_DMUL) ||
           (opcode >= OP_IAND && opcode <= OP_LXOR);
}

static void translate_binary(struct translator *t, enum opcode opcode)
{
    const struct opcode_info *info = &opcode_info[opcode];
    uint32_t left = consume(t, type_slots(info->pops[0]) + type_slots(info->pops[1]));
    uint32_t right = left + type_slots(info->pops[0]);
    if (is_constant(t, left) && is_commutative(opcode)) {
        left = right;
        right = t->depth - t->consumed;
    }
    int64_t constant = t->stack[right].constant;
    unsigned slots = type_slots(info->pushes[0]);
    uint16_t b = operand_register(t, left);
    if (opcode >= OP_LCMP || !is_constant(t, right) ||
        (info->effects & BC_THROWS && (constant == 0 || constant == -1))) {
        emit_producer(t, namesakes[opcode], b, operand_register(t, right), slots);
        return;
    }
    struct op *op = emit_producer(t, namesakes[opcode] + 1U, b, 0, slots);
    if (type_slots(info->pops[1]) == 2)
        op->wide = constant;
    else
        op->immediate = (int32_t)constant;
}

static void translate_unary(struct translator *t, enum operation operation, unsigned pops, unsigned pushes)
{
    emit_producer(t, operation, operand_register(t, consume(t, pops)), 0, pushes);
}

/* The low half of a register is its int. It may not share one with the long, or a resumed frame could lose the rest. */
static void translate_l2i(struct translator *t)
{
    if (t->stack[t->depth - 2].home == own_register(t, t->depth - 2) && !is_store(follower(t)))
        t->depth--;
    else
        translate_unary(t, DO_MOVE, 2, 1);
}

/* Branches. A condition is a position in ifeq to ifle. */

static unsigned mirrored(unsigned condition)
{
    static const uint8_t with_operands_swapped[] = {0, 1, 4, 5, 2, 3};
    return with_operands_swapped[condition];
}

/* Compares two slots or, if they are the same, one with zero. branch is the bci of the if. */
static void emit_branch(struct translator *t, enum operation family, unsigned condition, uint32_t left, uint32_t right,
                        uint32_t branch)
{
    bool has_constant_form = family == DO_IF_INT_EQ || family == DO_IF_LONG_EQ;
    uint16_t b = operand_register(t, left), c = 0;
    if (left == right || (has_constant_form && is_short_constant(t, right))) {
        c = left == right ? 0 : (uint16_t)t->stack[right].constant;
        family += DO_IF_INT_K_EQ - DO_IF_INT_EQ;
    } else {
        c = operand_register(t, right);
    }
    settle_operands(t, t->depth - t->consumed);
    struct op *op = emit_consumer(t, family + condition, 0, b, c);
    op->bci = (uint16_t)branch;
    link_jump(t, op, &op->jump, bytecode_target(t->bytes, branch), t->depth);
    if (t->profiles)
        mark_site(t, op);
    else
        op->edge_counts[EDGE_TAKEN] = op->edge_counts[EDGE_NOT_TAKEN] = COUNT_CLOSED;
}

static void translate_if(struct translator *t, unsigned condition, unsigned operands)
{
    uint32_t left = consume(t, operands);
    emit_branch(t, DO_IF_INT_EQ, condition, left, t->depth - 1, t->bci);
}

static void translate_comparison(struct translator *t, enum opcode opcode)
{
    enum opcode next = follower(t);
    if (next < OP_IFEQ || next > OP_IFLE)
        return translate_binary(t, opcode);
    char type = opcode_info[opcode].pops[0];
    enum operation family = type == 'J' ? DO_IF_LONG_EQ : type == 'F' ? DO_IF_FLOAT_EQ : DO_IF_DOUBLE_EQ;
    uint32_t left = consume(t, 2 * type_slots(type)), right = left + type_slots(type);
    if (opcode == OP_FCMPL || opcode == OP_DCMPL)
        emit_branch(t, family, mirrored(next - OP_IFEQ), right, left, t->next);
    else
        emit_branch(t, family, next - OP_IFEQ, left, right, t->next);
    t->stack[t->depth++].home = NO_REGISTER;
    skip_follower(t, next_offset(t) - operation_sizes[family]);
    t->depth--;
}

static void translate_switch(struct translator *t)
{
    struct bytecode_switch table = bytecode_switch(t->bytes, t->bci);
    uint16_t key = operand_register(t, consume(t, 1));
    settle_operands(t, t->depth - 1);
    struct op *op = emit_sized(t, table.is_table ? DO_TABLESWITCH : DO_LOOKUPSWITCH,
                               SWITCH_BYTES + (table.count + 1) * sizeof(struct switch_case));
    op->b = key;
    op->x = table.count ? (uint32_t)switch_key(&table, 0) : 0;
    op->y = table.count;
    for (uint32_t i = 0; i <= table.count; i++) {
        struct switch_case *row = &switch_cases(op)[i];
        *row = (struct switch_case){i < table.count ? switch_key(&table, i) : 0, 0, t->profiles ? 0 : COUNT_FULL};
        link_jump(t, op, &row->jump, switch_target(&table, i), t->depth - 1);
    }
    if (t->profiles)
        mark_site(t, op);
}

static void translate_return(struct translator *t)
{
    char type = t->code->method->result_type;
    uint32_t value = consume(t, type_slots(type));
    if (t->header.lock_register != NO_REGISTER)
        emit(t, DO_UNLOCK_METHOD)->b = t->header.lock_register;
    if (t->header.monitors_register != NO_REGISTER)
        emit(t, DO_CHECK_MONITORS)->b = t->header.monitors_register;

    /* Zero and one survive any narrowing. */
    if (type == 'V' ||
        (is_short_constant(t, value) && (type == type_on_stack(type) || (uint64_t)t->stack[value].constant <= 1))) {
        emit(t, DO_RETURN_K)->b = type == 'V' ? 0 : (uint16_t)t->stack[value].constant;
        return;
    }
    uint16_t result = operand_register(t, value);
    if (type == 'B' || type == 'C' || type == 'S') {
        emit_consumer(t, type == 'B' ? DO_I2B : type == 'C' ? DO_I2C : DO_I2S, own_register(t, value), result, 0);
        result = own_register(t, value);
    }
    emit(t, type == 'Z' ? DO_RETURN_BOOLEAN : DO_RETURN)->b = result;
}

static void translate_goto(struct translator *t)
{
    uint32_t target = bytecode_target(t->bytes, t->bci);
    bool has_locks = t->header.lock_register != NO_REGISTER || t->header.monitors_register != NO_REGISTER;
    if (opcode_has(t->bytes[target], BC_RETURNS) && !has_locks && !t->header.is_traced) {
        /* The return itself is still translated, since compiled code may exit there. */
        reach_label(t, target, t->depth);
        translate_return(t);
    } else {
        emit_goto(t, target);
    }
}

static void translate_jsr(struct translator *t)
{
    push_constant(t, (int64_t)t->next << 32, 1);
    emit_goto(t, bytecode_target(t->bytes, t->bci));
    reach_return_point(t);
}

static void translate_ret(struct translator *t)
{
    settle_operands(t, t->depth);
    emit(t, DO_RET)->b = local_register(t, bytecode_local(t->bytes, t->bci), true);
}

/* Objects and arrays. */

static void watch_type(struct translator *t, uint16_t object)
{
    if (!t->profiles)
        return;
    struct op *op = emit(t, DO_WATCH_TYPE);
    op->b = object;
    mark_site(t, op);
}

static void translate_element(struct translator *t, enum opcode opcode)
{
    bool is_load = opcode <= OP_SALOAD;
    char type = "IJFDLBCS"[opcode - (is_load ? OP_IALOAD : OP_IASTORE)];
    uint32_t array = consume(t, is_load ? 2 : 2 + type_slots(type)), index = array + 1;
    bool is_fixed = is_constant(t, index) && t->stack[index].constant == (uint16_t)t->stack[index].constant;
    uint16_t b = operand_register(t, array),
             c = is_fixed ? (uint16_t)t->stack[index].constant : operand_register(t, index);
    if (is_load) {
        emit_producer(t, DO_ARRAY_LOAD_BYTE + 2 * load_kind(type) + is_fixed, b, c, type_slots(type));
        return;
    }
    uint16_t value = operand_register(t, index + 1);
    if (type == 'L')
        watch_type(t, value);
    emit_consumer(t, DO_ARRAY_STORE_8 + 2 * (store_kind(type) - STORE_8) + is_fixed, value, b, c);
}

static void translate_field(struct translator *t, enum opcode opcode)
{
    unsigned slots = type_slots(pool_member_descriptor(t->code->pool, bytecode_pool_index(t->bytes, t->bci))->text[0]);
    unsigned objects = opcode == OP_GETFIELD || opcode == OP_PUTFIELD;
    bool is_put = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    uint32_t first = consume(t, objects + (is_put ? slots : 0));
    uint16_t object = objects ? operand_register(t, first) : 0;
    enum operation operation = objects ? DO_LINK_FIELD : DO_LINK_STATIC;
    if (is_put)
        emit_consumer(t, operation, operand_register(t, first + objects), object, 0);
    else
        emit_producer(t, operation, object, 0, slots);
}

static void translate_newarray(struct translator *t)
{
    const struct klass *klass = primitive_class(bytecode_array_type(t->bytes, t->bci))->array;
    emit_producer(t, DO_NEW_ARRAY, operand_register(t, consume(t, 1)), klass->element_shift, 1)->x = low_from(klass);
}

static void translate_multianewarray(struct translator *t)
{
    uint8_t dimensions = t->bytes[t->bci + 3];
    uint32_t first = consume(t, dimensions);
    settle_operands(t, t->depth);
    emit_producer(t, DO_MULTIANEWARRAY, own_register(t, first), dimensions, 1);
}

static void translate_type_check(struct translator *t)
{
    uint16_t object = operand_register(t, consume(t, 1));
    watch_type(t, object);
    emit_producer(t, DO_LINK_CLASS, object, 0, 1);
}

static void translate_invoke(struct translator *t, enum opcode opcode)
{
    const char *descriptor = pool_member_descriptor(t->code->pool, bytecode_pool_index(t->bytes, t->bci))->text + 1;
    uint16_t positions[UINT8_MAX + 1]; /* of each argument, from the first */
    unsigned count = 0, slots = 0;
    if (opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC)
        positions[count++] = (uint16_t)slots++;
    for (; *descriptor != ')'; descriptor = descriptor_skip(descriptor)) {
        positions[count++] = (uint16_t)slots;
        slots += type_slots(*descriptor);
    }
    uint32_t first = consume(t, slots), base = t->header.stack_register + t->depth + FRAME_SLOTS;
    /* A call may copy all its operands whatever their number, and may add an appendix. */
    need_registers(t, base + (count < CALL_OPERANDS ? CALL_OPERANDS : count) + 1);

    uint16_t operands[CALL_OPERANDS] = {0};
    for (unsigned i = 0; i < count; i++) {
        struct operand *argument = &t->stack[first + positions[i]];
        if (i < CALL_OPERANDS) {
            operands[i] = operand_register(t, first + positions[i]);
        } else {
            emit_copy(t, (uint16_t)(base + i), *argument);
            argument->home = (uint16_t)(base + i);
        }
    }
    struct op *op = emit_producer(t, DO_LINK_CALL, operands[0], operands[1], type_slots(descriptor[1]));
    op->d = operands[2];
    op->e = operands[3];
    op->base = (uint16_t)base;
    op->count = t->profiles ? 0 : COUNT_CLOSED;
    mark_site(t, op);
}

void translate_instruction(struct translator *t)
{
    enum opcode opcode = bytecode_opcode(t->bytes, t->bci);
    const struct opcode_info *info = &opcode_info[opcode];
    switch ((unsigned)opcode) {
    case OP_ACONST_NULL: return push_constant(t, 0, 1);
    case OP_ICONST_M1 ... OP_ICONST_5:
    case OP_BIPUSH:
    case OP_SIPUSH: return push_constant(t, bytecode_int_constant(t->bytes, t->bci), 1);
    case OP_LCONST_0 ... OP_LCONST_1: return push_constant(t, opcode - OP_LCONST_0, 2);
    case OP_FCONST_0 ... OP_FCONST_2: return push_constant(t, (union value){.f = (float)(opcode - OP_FCONST_0)}.i, 1);
    case OP_DCONST_0 ... OP_DCONST_1: return push_constant(t, (union value){.d = opcode - OP_DCONST_0}.j, 2);
    case OP_LDC ... OP_LDC2_W: return translate_ldc(t);
    case OP_ILOAD ... OP_ALOAD_3: return translate_load(t, info->pushes[0]);
    case OP_ISTORE ... OP_ASTORE_3: return translate_store(t, info->pops[0]);
    case OP_IALOAD ... OP_SALOAD:
    case OP_IASTORE ... OP_SASTORE: return translate_element(t, opcode);
    case OP_POP ... OP_SWAP: return translate_shuffle(t, info);
    case OP_IADD ... OP_DREM:
    case OP_ISHL ... OP_LXOR: return translate_binary(t, opcode);
    case OP_INEG ... OP_DNEG:
    case OP_I2L ... OP_I2D:
    case OP_L2F ... OP_I2S:
        return translate_unary(t, namesakes[opcode], type_slots(info->pops[0]), type_slots(info->pushes[0]));
    case OP_L2I: return translate_l2i(t);
    case OP_IINC: return translate_iinc(t);
    case OP_LCMP ... OP_DCMPG: return translate_comparison(t, opcode);
    case OP_IFEQ ... OP_IFLE: return translate_if(t, opcode - OP_IFEQ, 1);
    case OP_IF_ICMPEQ ... OP_IF_ICMPLE: return translate_if(t, opcode - OP_IF_ICMPEQ, 2);
    case OP_IF_ACMPEQ ... OP_IF_ACMPNE: return translate_if(t, opcode - OP_IF_ACMPEQ, 2);
    case OP_IFNULL ... OP_IFNONNULL: return translate_if(t, opcode - OP_IFNULL, 1);
    case OP_GOTO:
    case OP_GOTO_W: return translate_goto(t);
    case OP_JSR:
    case OP_JSR_W: return translate_jsr(t);
    case OP_RET: return translate_ret(t);
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH: return translate_switch(t);
    case OP_IRETURN ... OP_RETURN: return translate_return(t);
    case OP_GETSTATIC ... OP_PUTFIELD: return translate_field(t, opcode);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: return translate_invoke(t, opcode);
    case OP_NEW: emit_producer(t, DO_LINK_CLASS, 0, 0, 1); return;
    case OP_NEWARRAY: return translate_newarray(t);
    case OP_ANEWARRAY: return translate_unary(t, DO_LINK_CLASS, 1, 1);
    case OP_MULTIANEWARRAY: return translate_multianewarray(t);
    case OP_ARRAYLENGTH: return translate_unary(t, DO_ARRAYLENGTH, 1, 1);
    case OP_ATHROW: emit_consumer(t, DO_ATHROW, 0, operand_register(t, consume(t, 1)), 0); return;
    case OP_CHECKCAST ... OP_INSTANCEOF: return translate_type_check(t);
    case OP_MONITORENTER ... OP_MONITOREXIT:
        emit_consumer(t, DO_MONITORENTER + (opcode - OP_MONITORENTER), t->header.monitors_register,
                      operand_register(t, consume(t, 1)), 0);
        return;
    default: assert(opcode == OP_NOP);
    }
}
