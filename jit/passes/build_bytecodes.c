/* The bytecodes that touch no object: constants, locals, the operand stack, arithmetic and branches. */
#include "jit/passes/builder.h"

static void build_constant(struct builder *builder, enum opcode opcode)
{
    struct graph *graph = builder->graph;
    if (opcode == OP_ACONST_NULL)
        push(builder, graph_null(graph));
    else if (opcode == OP_LCONST_0 || opcode == OP_LCONST_1)
        push(builder, graph_long(graph, opcode - OP_LCONST_0));
    else if (opcode >= OP_FCONST_0 && opcode <= OP_FCONST_2)
        push(builder, graph_constant(graph, JOB_FLOAT, (union value){.f = (float)(opcode - OP_FCONST_0)}.i));
    else if (opcode == OP_DCONST_0 || opcode == OP_DCONST_1)
        push(builder, graph_constant(graph, JOB_DOUBLE, (union value){.d = opcode - OP_DCONST_0}.j));
    else
        push(builder, graph_int(graph, bytecode_int_constant(builder->parse->code->bytes, builder->parse->bci)));
}

static void build_local_access(struct builder *builder, enum opcode opcode)
{
    struct parse *parse = builder->parse;
    struct node **local = &parse->slots[bytecode_local(parse->code->bytes, parse->bci)];
    if (opcode == OP_IINC) {
        struct node *increment = graph_int(builder->graph, bytecode_increment(parse->code->bytes, parse->bci));
        *local = graph_binary(builder->graph, JOB_ADD, *local, increment);
    } else if (opcode_has(opcode, BC_LOADS)) {
        push(builder, *local);
    } else {
        *local = pop(builder);
        if ((*local)->type == JOB_LONG || (*local)->type == JOB_DOUBLE)
            local[1] = NULL;
    }
}

static void build_shuffle(struct parse *parse, const struct opcode_info *info)
{
    struct node *popped[sizeof info->pops];
    size_t count = strlen(info->pops);
    parse->top -= (uint32_t)count;
    memcpy(popped, &parse->slots[parse->top], count * sizeof(struct node *));
    for (const char *name = info->pushes; *name; name++)
        parse->slots[parse->top++] = popped[*name - 'a'];
}

static void build_arithmetic(struct builder *builder, enum opcode opcode)
{
    static const uint8_t in_four_types[] = {JOB_ADD, JOB_SUB, JOB_MUL, JOB_DIV, JOB_REM, JOB_NEG};
    static const uint8_t in_two_types[] = {JOB_SHL, JOB_SHR, JOB_USHR, JOB_AND, JOB_OR, JOB_XOR};
    struct graph *graph = builder->graph;
    uint8_t operation = opcode < OP_ISHL ? in_four_types[(opcode - OP_IADD) / 4] : in_two_types[(opcode - OP_ISHL) / 2];
    struct node *right = pop(builder);
    if (operation == JOB_NEG) {
        push(builder, node_is_integer(right) && node_is_constant(right)
                          ? graph_constant(graph, right->type, -right->number)
                          : ADD_NODE(graph, JOB_NEG, right->type, INPUTS(right)));
        return;
    }
    struct node *left = pop(builder), *guard = NULL;
    if (opcode_has(opcode, BC_THROWS))
        guard = build_check(builder, (struct test){JOB_NE, right, graph_constant(graph, right->type, 0), false},
                            EXIT_DIVISION, NULL, NULL);
    push(builder, ADD_NODE(graph, operation, left->type, INPUTS(left, right), .guard = guard));
}

static void build_conversion(struct builder *builder, enum opcode opcode)
{
    struct graph *graph = builder->graph;
    struct node *value = pop(builder);
    if (opcode >= OP_I2B)
        push(builder, value_as_stored(graph, value, memory_of_letter("BCS"[opcode - OP_I2B])));
    else
        push(builder, graph_convert(graph, type_of_letter(opcode_info[opcode].pushes[0]), value));
}

static void build_three_way(struct builder *builder, enum opcode opcode)
{
    /* So that no exit needs the result, which is then never computed. */
    const struct parse *parse = builder->parse;
    if (parse->next_bci < parse->block->end && opcode_has(parse->code->bytes[parse->next_bci], BC_BRANCHES))
        builder->keeps_state = state_now(builder) != NULL;
    struct node *right = pop(builder), *left = pop(builder);
    push(builder, ADD_NODE(builder->graph, JOB_COMPARE3, JOB_INT, INPUTS(left, right),
                           .flags = opcode == OP_FCMPG || opcode == OP_DCMPG ? JOB_UNORDERED : 0));
}

/* Only one way has been taken. A loop's own test stays a branch, so that the loop is still known to be counted. */
static void build_one_way(struct builder *builder, struct test test, struct bytecode_block *target)
{
    struct state *state = state_now(builder);
    if (!block_closes_or_opens_loop(builder->parse->block)) {
        build_guard(builder, test, EXIT_UNREACHED);
        build_goto(builder, target);
        return;
    }
    struct path *failing = path_split(builder, test, 0.999);
    build_goto(builder, target);
    if (paths_join(builder, failing), failing)
        build_exit(builder, EXIT_UNREACHED, state);
}

static void build_branch(struct builder *builder, enum opcode opcode)
{
    struct parse *parse = builder->parse;
    bool has_two_operands = opcode >= OP_IF_ICMPEQ && opcode <= OP_IF_ACMPNE;
    struct test test = {.condition = opcode >= OP_IFNULL ? opcode - OP_IFNULL : (opcode - OP_IFEQ) % 6};
    test.right = has_two_operands ? pop(builder) : NULL;
    test.left = pop(builder);
    test.right = test.right ? test.right : graph_constant(builder->graph, test.left->type, 0);

    double taken_share = 0, other_share = 0;
    struct bytecode_block *taken =
        block_successor(parse->block, bytecode_target(parse->code->bytes, parse->bci), &taken_share);
    struct bytecode_block *other = block_successor(parse->block, parse->next_bci, &other_share);
    if (taken == other) {
        build_goto(builder, taken);
    } else if (!taken || !other) {
        build_one_way(builder, taken ? test : test_negate(test), taken ? taken : other);
    } else {
        struct path *failing = path_split(builder, test, taken_share / (taken_share + other_share));
        build_goto(builder, taken);
        paths_join(builder, failing);
        build_goto(builder, other);
    }
}

/* targets[0] is the default's, and may be NULL. */
static void build_switch_arms(struct builder *builder, struct bytecode_block **targets)
{
    struct path **arms = NULL;
    for (ptrdiff_t index = 0; index < arrlen(targets); index++) {
        double probability = 0;
        if (targets[index])
            block_successor(builder->parse->block, targets[index]->start, &probability);
        arrput(arms, path_fork(builder, probability));
    }
    for (ptrdiff_t index = 0; index < arrlen(targets); index++) {
        paths_join(builder, arms[index]);
        if (targets[index])
            build_goto(builder, targets[index]);
        else
            build_exit(builder, EXIT_UNREACHED, state_now(builder));
    }
    arrfree(arms);
}

static uint32_t arm_for(struct bytecode_block ***targets, struct bytecode_block *target)
{
    for (ptrdiff_t index = 0; index < arrlen(*targets); index++)
        if ((*targets)[index] == target)
            return (uint32_t)index;
    arrput(*targets, target);
    return (uint32_t)arrlen(*targets) - 1;
}

static void build_switch(struct builder *builder)
{
    struct parse *parse = builder->parse;
    struct bytecode_switch table = bytecode_switch(parse->code->bytes, parse->bci);
    struct node *value = pop(builder);
    struct switch_case *cases = ARENA_NEW(&builder->graph->arena, struct switch_case, table.count);
    struct bytecode_block **targets = NULL;
    uint32_t count = 0;
    arrput(targets, block_successor(parse->block, switch_target(&table, table.count), NULL));
    for (uint32_t index = 0; index < table.count; index++) {
        int32_t key = switch_key(&table, index);
        if (!range_within((struct range){key, key}, value->range))
            continue;
        struct bytecode_block *target = block_successor(parse->block, switch_target(&table, index), NULL);
        if (node_is_constant(value))
            targets[0] = target;
        else if (target != targets[0])
            cases[count++] = (struct switch_case){key, arm_for(&targets, target)};
    }
    if (count == 1 && !targets[0]) {
        build_guard(builder, (struct test){JOB_EQ, value, graph_int(builder->graph, cases[0].key), false},
                    EXIT_UNREACHED);
        build_goto(builder, targets[1]);
    } else if (count) {
        graph_place(builder->graph,
                    &(struct node){.operation = JOB_SWITCH, INPUTS(value), .cases = cases, .index = count});
        build_switch_arms(builder, targets);
    } else if (targets[0]) {
        build_goto(builder, targets[0]);
    } else {
        build_exit(builder, EXIT_UNREACHED, state_now(builder));
    }
    arrfree(targets);
}

void build_bytecode(struct builder *builder, enum opcode opcode)
{
    struct parse *parse = builder->parse;
    switch (opcode) {
    case OP_NOP: break;
    case OP_ACONST_NULL ... OP_SIPUSH: build_constant(builder, opcode); break;
    case OP_LDC ... OP_LDC2_W: build_ldc(builder); break;
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC: build_local_access(builder, opcode); break;
    case OP_IALOAD ... OP_SALOAD: build_array_load(builder, opcode); break;
    case OP_IASTORE ... OP_SASTORE: build_array_store(builder, opcode); break;
    case OP_POP ... OP_SWAP: build_shuffle(parse, &opcode_info[opcode]); break;
    case OP_IADD ... OP_LXOR: build_arithmetic(builder, opcode); break;
    case OP_I2L ... OP_I2S: build_conversion(builder, opcode); break;
    case OP_LCMP ... OP_DCMPG: build_three_way(builder, opcode); break;
    case OP_IFEQ ... OP_IF_ACMPNE:
    case OP_IFNULL:
    case OP_IFNONNULL: build_branch(builder, opcode); break;
    case OP_GOTO:
    case OP_GOTO_W:
        build_goto(builder, block_successor(parse->block, bytecode_target(parse->code->bytes, parse->bci), NULL));
        break;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: build_switch(builder); break;
    case OP_IRETURN ... OP_ARETURN: build_return(builder, pop(builder)); break;
    case OP_RETURN: build_return(builder, NULL); break;
    case OP_GETSTATIC ... OP_PUTFIELD: build_field_access(builder, opcode); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: build_invoke(builder, opcode); break;
    case OP_NEW ... OP_ANEWARRAY:
    case OP_MULTIANEWARRAY: build_allocation(builder, opcode); break;
    case OP_ARRAYLENGTH: push(builder, build_length(builder, build_dereference(builder, pop(builder)))); break;
    case OP_ATHROW: build_throw(builder, build_dereference(builder, pop(builder))); break;
    case OP_CHECKCAST: build_checkcast(builder); break;
    case OP_INSTANCEOF: build_instanceof(builder); break;
    case OP_MONITORENTER: build_monitor_enter(builder, build_dereference(builder, pop(builder))); break;
    case OP_MONITOREXIT: build_monitor_exit(builder, pop(builder)); break;
    default: fatal("the compiler met %s in a method that it accepted", opcode_info[opcode].name);
    }
}
