#include "jit/passes/window.h"

enum { VECTOR_BYTES = 32, MAX_STEP = 1 << 16 };
static const double GIVING_UP = 0.05;

/* What has been worked out about one node of the loop. */
struct foresight {
    struct node *first; /* its value in the first iteration, if it changes evenly. Of a guard, an anchor */
    int64_t step;
    struct node *lanes;
    struct node *same; /* of a phi */
    bool was_traced;
};

static struct window_chain chain_new(struct graph *graph, const struct block *header)
{
    return (struct window_chain){graph_new_block(graph, header->frequency, header->group),
                                 graph_new_block(graph, header->frequency * GIVING_UP, header->group)};
}

struct window window_new(struct graph *graph, const struct loop *loop, unsigned width, int direction)
{
    return (struct window){.graph = graph,
                           .loop = loop,
                           .width = width,
                           .direction = direction,
                           .steady = chain_new(graph, loop->header),
                           .moving = chain_new(graph, loop->header),
                           .foresights = ARENA_NEW(&graph->arena, struct foresight, graph->node_count)};
}

static struct graph *add_to(const struct window *window, const struct window_chain *chain)
{
    window->graph->block = chain->end;
    window->graph->cursor = NULL;
    return window->graph;
}

static void require(struct window *window, struct window_chain *chain, struct test test)
{
    graph_go_on_if(add_to(window, chain), test, chain->given_up);
    chain->end = window->graph->block;
}

void window_step(struct window *window, const struct node *phi, struct node *first, int32_t step)
{
    window->foresights[phi->id] = (struct foresight){.first = first, .step = step, .was_traced = true};
}

void window_equate(struct window *window, const struct node *phi, struct node *input)
{
    window->foresights[phi->id].same = input;
}

static struct node *resolve(const struct window *window, struct node *node)
{
    for (node = node_current(node); loop_defines(window->loop, node) && window->foresights[node->id].same;)
        node = node_current(window->foresights[node->id].same);
    return node;
}

/* False unless the node changes evenly if its inputs do, and then gives its step. */
static bool find_step(const struct node *node, const struct foresight *inputs, int64_t *step)
{
    *step = 0;
    bool moves = false;
    for (uint32_t index = 0; index < node->input_count; index++)
        moves |= inputs[index].step != 0;
    if (!moves)
        return true;
    if (node->operation == JOB_ADD || node->operation == JOB_SUB)
        *step = inputs[0].step + (node->operation == JOB_ADD ? inputs[1].step : -inputs[1].step);
    /* An index that wrapped would be out of bounds, and the lanes of a conversion are computed from its input's. */
    else if (node->operation == JOB_CONVERT && node->type == JOB_LONG)
        *step = inputs[0].step;
    return *step && llabs(*step) <= MAX_STEP;
}

/* Its .first is NULL unless the node changes evenly, or not at all. */
static struct foresight trace(struct window *window, struct node *node)
{
    node = resolve(window, node);
    if (!loop_defines(window->loop, node))
        return (struct foresight){.first = node};
    struct foresight *known = &window->foresights[node->id];
    window->reads_results |= node->operation == JOB_PHI && !known->step;
    if (known->was_traced)
        return *known;
    known->was_traced = true;
    bool is_pinned = node->operation == IR_REFINE && !node->guard;
    struct foresight inputs[4], guard = trace(window, node->guard);
    if (is_pinned || !(node_is_pure(node) || node->operation == JOB_LOAD) || node->input_count > COUNT_OF(inputs) ||
        (node->guard && (!guard.first || guard.step)))
        return *known;
    struct node *firsts[COUNT_OF(inputs)], model = *node;
    for (uint32_t index = 0; index < node->input_count; index++) {
        inputs[index] = trace(window, node->inputs[index]);
        firsts[index] = inputs[index].first;
        if (node->inputs[index] && !firsts[index])
            return *known;
    }
    if (!find_step(node, inputs, &known->step))
        return *known;
    model.inputs = firsts;
    model.guard = guard.first;
    model.flags &= ~(uint32_t)JOB_NO_OVERFLOW;
    known->first = graph_add(add_to(window, known->step ? &window->moving : &window->steady), &model);
    return *known;
}

static struct node *fail(struct window *window)
{
    window->failed = true;
    return NULL;
}

static uint32_t shape_for(struct window *window, enum job_type type)
{
    window->failed |=
        type == JOB_REF || (type == JOB_LONG || type == JOB_DOUBLE ? 8 : 4) * window->width > VECTOR_BYTES;
    return lanes_shape(type, window->width);
}

/* Lanes are in the order of memory, so going downward the last iteration has the first. */
static struct node *lowest_lane(struct window *window, struct foresight value)
{
    struct graph *graph = add_to(window, &window->moving);
    if (!value.step || window->direction > 0)
        return value.first;
    return graph_binary(graph, JOB_ADD, value.first,
                        graph_constant(graph, value.first->type, value.step * (window->width - 1)));
}

static struct node *spread(struct window *window, enum job_type type, struct foresight value)
{
    struct node *lowest = lowest_lane(window, value);
    window->operation_count += value.step ? 2 : 0;
    return ADD_NODE(add_to(window, value.step ? &window->moving : &window->steady), JOB_LANES_OF, JOB_LANES,
                    INPUTS(lowest), .index = shape_for(window, type), .number = value.step * window->direction);
}

static struct node *spread_bits(struct window *window, enum job_type type, int64_t bits)
{
    type = type == JOB_FLOAT ? JOB_INT : type == JOB_DOUBLE ? JOB_LONG : type;
    return spread(window, type, (struct foresight){.first = graph_constant(window->graph, type, bits)});
}

static int64_t sign_bit(enum job_type type) { return type == JOB_INT || type == JOB_FLOAT ? INT32_MIN : INT64_MIN; }

/* right is NULL for an operation that takes one operand. */
static struct node *apply(struct window *window, enum job_operation operation, enum job_type type, struct node *left,
                          struct node *right)
{
    if (window->failed || !lanes_mnemonic(operation, type))
        return fail(window);
    window->operation_count++;
    return ADD_NODE(add_to(window, &window->moving), JOB_LANES_APPLY, JOB_LANES,
                    .inputs = (struct node *[]){left, right}, .input_count = right ? 2 : 1, .detail = operation,
                    .index = shape_for(window, type));
}

/* Gives up unless the lowest and those that follow it are all at least 0 and less than the limit. Both are longs. */
static void require_room(struct window *window, struct node *lowest, struct node *limit)
{
    struct graph *graph = add_to(window, &window->steady);
    limit = graph_binary(graph, JOB_MAX, graph_binary(graph, JOB_SUB, limit, graph_long(graph, window->width - 1)),
                         graph_long(graph, 0));
    require(window, &window->moving, (struct test){JOB_BELOW, lowest, limit, false});
}

static bool is_stored_outside(const struct loop *loop, const struct node *load)
{
    const struct loop *outer = loop->parent ?: loop;
    FOR_EACH_BLOCK(block, outer->blocks, outer->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_STORE && !loop_contains(loop, block) && same_base(node, load))
                return true;
    return false;
}

/* Whatever kept the load in bounds is not relied on. */
static struct node *load_lanes(struct window *window, const struct node *load)
{
    struct foresight array = trace(window, load->inputs[0]), index = trace(window, load->inputs[1]);
    int64_t offset_bytes = load->number - ARRAY_DATA_OFFSET;
    if (!alias_is_array(load->index) || !array.first || array.first->type != JOB_REF || !array.first->ref.non_null ||
        !index.first || index.step != window->direction || load->shift != memory_shift(load->detail) ||
        offset_bytes % (1 << load->shift))
        return fail(window);
    struct graph *graph = add_to(window, &window->steady);
    struct node *length = graph_convert(graph, JOB_LONG, ADD_NODE(graph, IR_LENGTH, JOB_INT, INPUTS(array.first)));
    if (load->flags & NODE_MISMATCHED) {
        length = graph_binary(graph, JOB_SHL, length,
                              graph_int(graph, (int32_t)memory_shift(load->index - ALIAS_FIRST_ARRAY)));
        length = graph_binary(graph, JOB_SHR, length, graph_int(graph, load->shift));
    }
    index.first = graph_convert(add_to(window, &window->moving), JOB_LONG, index.first);
    struct node *lowest = lowest_lane(window, index);
    lowest = graph_binary(graph, JOB_ADD, lowest, graph_long(graph, offset_bytes >> load->shift));
    require_room(window, lowest, length);
    window->load_count++;
    window->follows_stores |= is_stored_outside(window->loop, load);
    window->reads_results |= writes_affect((struct writes){.aliases = loop_writes(window->loop).aliases}, load);
    return ADD_NODE(add_to(window, &window->moving), JOB_LANES_LOAD, JOB_LANES, INPUTS(array.first, lowest),
                    .detail = load->detail, .shift = load->shift, .number = ARRAY_DATA_OFFSET,
                    .index = shape_for(window, load->type));
}

static struct node *lanes_of(struct window *window, struct node *node);

static struct node *convert_lanes(struct window *window, const struct node *node)
{
    enum job_type from = node->inputs[0]->type;
    struct node *input = lanes_of(window, node->inputs[0]);
    if (window->failed || !lanes_conversion_mnemonic(from, node->type))
        return fail(window);
    return ADD_NODE(add_to(window, &window->moving), JOB_LANES_APPLY, JOB_LANES, INPUTS(input), .detail = JOB_CONVERT,
                    .index = shape_for(window, node->type), .number = from);
}

static struct node *shift_count(struct window *window, const struct node *shift)
{
    int64_t mask = shift_mask(shift->type);
    struct node *count = node_current(shift->inputs[1]);
    if (node_is_constant(count))
        return spread_bits(window, shift->type, count->number & mask);
    if (shift->type != JOB_INT)
        return fail(window);
    count = lanes_of(window, count);
    return apply(window, JOB_AND, JOB_INT, count, spread_bits(window, JOB_INT, mask));
}

static struct node *compute_lanes(struct window *window, const struct node *node)
{
    if (node->operation == JOB_LOAD)
        return load_lanes(window, node);
    if (node->operation == JOB_CONVERT)
        return convert_lanes(window, node);
    bool clears_sign = node->operation == JOB_ABS && node_is_floating(node);
    enum job_operation operation = clears_sign ? JOB_AND : node->operation;
    if (!lanes_mnemonic(operation, node->type))
        return fail(window);
    struct node *left = lanes_of(window, node->inputs[0]), *right = NULL;
    if (clears_sign)
        right = spread_bits(window, node->type, ~sign_bit(node->type));
    else if (operation >= JOB_SHL && operation <= JOB_USHR)
        right = shift_count(window, node);
    else if (node->input_count == 2)
        right = lanes_of(window, node->inputs[1]);
    return apply(window, operation, node->type, left, right);
}

/* NULL only once the window has failed. */
static struct node *lanes_of(struct window *window, struct node *node)
{
    node = resolve(window, node);
    struct foresight value = trace(window, node);
    if (!loop_defines(window->loop, node))
        return spread(window, node->type, value);
    struct node **lanes = &window->foresights[node->id].lanes;
    if (!*lanes && !window->failed)
        *lanes = value.first && (!value.step || node->type == JOB_INT || node->operation == JOB_PHI)
                     ? spread(window, node->type, value)
                     : compute_lanes(window, node);
    return *lanes;
}

struct node *window_all(const struct window *window)
{
    return graph_int(add_to(window, &window->moving), (1 << window->width) - 1);
}

static struct node *test_lanes(struct window *window, struct test test)
{
    enum job_type type = test.left->type;
    bool is_negated = !node_is_floating(test.left) && test.condition & 1;
    test = is_negated ? test_negate(test) : test;
    if (!node_is_floating(test.left) && (test.condition == JOB_LT || test.condition == JOB_BELOW))
        test = test_swap(test);
    struct node *left = lanes_of(window, test.left), *right = lanes_of(window, test.right);
    if (test.condition == JOB_ABOVE) {
        struct node *sign = spread_bits(window, type, sign_bit(type));
        left = apply(window, JOB_XOR, type, left, sign);
        right = apply(window, JOB_XOR, type, right, sign);
        test.condition = JOB_GT;
    }
    struct node *all = window_all(window);
    if (window->failed)
        return all;
    window->operation_count += 2;
    struct node *bits = ADD_NODE(window->graph, JOB_LANES_TEST, JOB_INT, INPUTS(left, right), .detail = test.condition,
                                 .flags = test.unordered ? JOB_UNORDERED : 0, .index = shape_for(window, type));
    return is_negated ? graph_binary(window->graph, JOB_XOR, bits, all) : bits;
}

static bool is_steady(struct foresight value) { return value.first && !value.step; }

struct node *window_test(struct window *window, struct node *branch)
{
    struct test test = test_of(branch);
    struct foresight left = trace(window, test.left), right = trace(window, test.right);
    if (!is_steady(left) || !is_steady(right))
        return test_lanes(window, test);
    struct node *all = window_all(window);
    struct graph *graph = add_to(window, &window->steady);
    struct node *bits = graph_select(graph, (struct test){test.condition, left.first, right.first, test.unordered}, all,
                                     graph_int(graph, 0));
    add_to(window, &window->moving);
    return bits;
}

struct node *window_guard(struct window *window, struct node *guard)
{
    struct test test = test_of(guard);
    struct foresight left = trace(window, test.left), right = trace(window, test.right);
    if (is_steady(left) && is_steady(right)) {
        require(window, &window->steady, (struct test){test.condition, left.first, right.first, test.unordered});
        window_step(window, guard, graph_place(add_to(window, &window->steady), &(struct node){.operation = IR_ANCHOR}),
                    0);
    } else if (test.condition == JOB_BELOW && left.first && left.step == window->direction && is_steady(right) &&
               right.first->range.low >= 0 && left.first->type == JOB_INT) { /* a long may be an int that wraps */
        struct node *limit = graph_convert(add_to(window, &window->steady), JOB_LONG, right.first);
        left.first = graph_convert(add_to(window, &window->moving), JOB_LONG, left.first);
        require_room(window, lowest_lane(window, left), limit);
    } else {
        return test_lanes(window, test);
    }
    return window_all(window);
}

struct node *window_count_before(const struct window *window, struct node *bits)
{
    struct graph *graph = window->graph;
    if (window->direction > 0)
        return ADD_NODE(graph, JOB_TRAILING_ZEROS, JOB_INT, INPUTS(bits));
    return graph_binary(graph, JOB_SUB, ADD_NODE(graph, JOB_LEADING_ZEROS, JOB_INT, INPUTS(bits)),
                        graph_int(graph, 32 - (int32_t)window->width));
}
