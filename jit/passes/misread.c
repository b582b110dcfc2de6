/* Hides the values that GCC 12.2 would compile wrongly if it could trace them. docs/assumptions.md lists its bugs.
 * A hidden value takes no instruction, but a loop that has one is not vectorised. */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

#include <math.h>

enum { MAX_PEELED_TRIPS = 17 };

static bool is_number(const struct node *node) { return node_is_integer(node) || node_is_floating(node); }
static bool is_choice(const struct node *node) { return node->operation == JOB_PHI || node->operation == JOB_SELECT; }

static bool is_floating_sum(const struct node *node)
{
    return node_is_floating(node) && (node->operation == JOB_ADD || node->operation == JOB_SUB);
}

/* GCC may do without it, by computing in the narrower type. */
static bool changes_precision(const struct node *node)
{
    return node->operation == JOB_CONVERT && node_is_floating(node) && node_is_floating(node->inputs[0]);
}

/* Whether GCC may take it for a copy of an input, or for a constant multiple of one. */
static bool passes_product_on(const struct node *node)
{
    switch (node->operation) {
    case JOB_MUL:
    case JOB_SHL:
    case JOB_NEG:
    case JOB_CONVERT:
    case JOB_NARROW:
    case JOB_SELECT:
    case JOB_PHI: return true;
    case JOB_AND: return node_is_constant(node->inputs[1]);
    case JOB_ADD: return node->inputs[0] == node->inputs[1];
    default: return false;
    }
}

static void hide_products_in(struct graph *graph, const struct loop *loop, struct node *carried)
{
    struct node **pending = NULL;
    arrput(pending, carried);
    while (arrlen(pending)) {
        struct node *node = arrpop(pending);
        if (node->visit == graph->visit || !node_is_integer(node) || !loop_defines(loop, node))
            continue;
        node->visit = graph->visit;
        if (node->operation == JOB_MUL && !node_is_constant(node->inputs[1]))
            node->flags |= JOB_HIDDEN;
        else if (passes_product_on(node))
            for (uint32_t index = first_data_input(node); index < node->input_count; index++)
                arrput(pending, node->inputs[index]);
    }
    arrfree(pending);
}

/* GCC vectorises any chain of integer multiplications that a loop carries as a product of independent factors, even
 * x *= x. It may see a square where we do not, so each such product is hidden. */
static void hide_carried_products(struct graph *graph, const struct loop *loop)
{
    graph->visit++;
    FOR_EACH_PHI(phi, loop->header)
        hide_products_in(graph, loop, phi);
    /* GCC may keep what is at one place in a register. */
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_STORE && loop_keeps_address(loop, node))
                hide_products_in(graph, loop, node->inputs[2]);
}

/* Whether GCC may unroll it completely, and so make its steps a chain in the loop around it. */
static bool may_vanish(const struct loop *loop)
{
    struct counted_loop counted;
    if (!loop_is_whole(loop) || !loop_find_counter(loop, COUNTER_PLAIN, &counted))
        return false;
    return loop_average_trips(loop) <= MAX_PEELED_TRIPS ||
           (node_is_constant(counted.start) && node_is_constant(counted.limit) &&
            fabs((double)counted.limit->number - (double)counted.start->number) <=
                MAX_PEELED_TRIPS * fabs((double)counted.step));
}

/* How a value follows from one that the loop carries, by choices, floating-point additions and changes of precision
 * alone. */
struct chain {
    struct node *key, *start;
    unsigned choices, sums;
};

static bool starts_chain(const struct loop *loop, struct node *node)
{
    if (node->operation == JOB_PHI)
        return node->block == loop->header && !(loop_is_whole(loop) && node_is_integer(node) && loop_step(node));
    /* GCC may keep what is at one place in a register. */
    return node->operation == JOB_LOAD && node_is_floating(node) && loop_keeps_address(loop, node);
}

static void extend_chains(struct chain **chains, const struct loop *loop, struct node *node)
{
    const struct loop *own = node->block->loop;
    bool is_repeated = own != loop;
    if (is_repeated && !may_vanish(own))
        return;
    for (uint32_t index = first_data_input(node); index < node->input_count; index++) {
        if (hmgeti(*chains, node->inputs[index]) < 0)
            continue;
        struct chain chain = hmgets(*chains, node->inputs[index]);
        chain.key = node;
        if (is_floating_sum(node))
            chain.sums += 1 + is_repeated;
        else if (is_choice(node) && node->block != own->header)
            chain.choices += node->input_count - first_data_input(node) - 1 + is_repeated;
        if (chain.sums > 1 || chain.choices > 1)
            chain.start->flags |= JOB_HIDDEN;
        if (hmgeti(*chains, node) < 0 || chain.choices + chain.sums > hmgets(*chains, node).choices)
            hmputs(*chains, chain);
    }
}

/* A sum is -0.0 only if both terms are, so it is enough to follow one. A difference is so only if its first term is. */
static bool may_be_negative_zero(struct graph *graph, struct node *value)
{
    struct node **pending = NULL;
    arrput(pending, value);
    bool may = false;
    for (uint32_t round = ++graph->visit; !may && arrlen(pending);) {
        struct node *node = arrpop(pending);
        if (node_is_constant(node))
            may = node->number == (node->type == JOB_FLOAT ? (int64_t)1 << 31 : INT64_MIN);
        if (node_is_constant(node) || node->visit == round)
            continue;
        node->visit = round;
        if (is_floating_sum(node))
            arrput(pending, node->inputs[node->operation == JOB_ADD && node->inputs[0]->operation != JOB_PHI]);
        else if (is_choice(node))
            for (uint32_t index = first_data_input(node); index < node->input_count; index++)
                arrput(pending, node->inputs[index]);
        else
            may = true;
    }
    arrfree(pending);
    return may;
}

static bool chooses(const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block != loop->header && block->predecessor_count > 1)
            return true;
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_SELECT)
                return true;
    }
    return false;
}

/* GCC adds 0.0 in place of a term that is left out, and a sum of -0.0 then loses its sign. It moves additions into the
 * arms of any choice of their terms. Returns whether a sum was hidden. */
static bool hide_signed_sums(struct graph *graph, const struct chain *chains)
{
    bool found = false;
    for (const struct chain *chain = chains; chain < chains + hmlen(chains); chain++) {
        if (is_floating_sum(chain->key) && !(chain->start->flags & JOB_HIDDEN) &&
            may_be_negative_zero(graph, chain->start)) {
            chain->start->flags |= JOB_HIDDEN;
            found = true;
        }
    }
    return found;
}

/* They were left plain for the vectoriser's sake. */
static void keep_selections_branchless(const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_SELECT && block->loop == loop)
                node->flags |= JOB_BRANCHLESS;
}

static void hide_chains(struct graph *graph, const struct loop *loop)
{
    struct chain *chains = NULL;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            if (is_number(node) && starts_chain(loop, node))
                hmputs(chains, ((struct chain){.key = node, .start = node}));
            else if (is_number(node) && (is_choice(node) || is_floating_sum(node) || changes_precision(node)))
                extend_chains(&chains, loop, node);
        }
    }
    if (chooses(loop) && hide_signed_sums(graph, chains))
        keep_selections_branchless(loop);
    hmfree(chains);
}

/* Whether it is one of several integers, other than counters, that its loop carries. */
static bool is_one_of_several_totals(const struct node *value)
{
    const struct loop *loop = value->block->loop;
    unsigned count = 0;
    bool found = false;
    FOR_EACH_PHI(phi, loop->header) {
        if (!node_is_integer(phi) || !loop_is_whole(loop) || loop_step(phi))
            continue;
        count++;
        found |= phi == value || phi->inputs[1] == value;
    }
    return found && count > 1;
}

/* The copy is outside the loop, which may still be vectorised: GCC then needs every total in its own type only. */
static void hide_totals_read_by(struct graph *graph, struct node *reader)
{
    for (uint32_t index = 0; index < reader->input_count; index++) {
        struct node *value = reader->inputs[index];
        struct node *before = reader->operation == JOB_PHI ? reader->block->predecessors[index]->last : reader;
        if (!value || !value->block || !value->block->loop || loop_defines(value->block->loop, before) ||
            !is_one_of_several_totals(value))
            continue;
        reader->inputs[index] = node_new(
            graph, &(struct node){.operation = JOB_CONVERT, .type = value->type, .flags = JOB_HIDDEN, INPUTS(value)});
        node_insert(before->block, before, reader->inputs[index]);
    }
}

/* As in x < 1 ? 1 : min(x, 0). */
static void hide_crossed_bounds(const struct node *choice)
{
    for (uint32_t index = first_data_input(choice); index < choice->input_count; index++) {
        struct node *inner = choice->inputs[index];
        if (inner->operation != JOB_MIN && inner->operation != JOB_MAX)
            continue;
        const struct node *bound = inner->inputs[node_is_constant(inner->inputs[1])];
        uint64_t crossed = (uint64_t)bound->number + (inner->operation == JOB_MIN ? 1 : -1);
        for (uint32_t other = first_data_input(choice); other < choice->input_count; other++)
            if (node_is_constant(bound) && node_is_constant(choice->inputs[other]) &&
                (uint64_t)choice->inputs[other]->number == crossed)
                inner->flags |= JOB_HIDDEN;
    }
}

static bool floats_integer(const struct node *node)
{
    return node->operation == JOB_CONVERT && node_is_floating(node) && node_is_integer(node->inputs[0]);
}

/* GCC may give it the value of an earlier store that we could not match with it. */
static bool loads_from_one_place(const struct node *node)
{
    const struct loop *loop = node->block->loop;
    return node->operation == JOB_LOAD && (!loop || !node->inputs[1] || !loop_defines(loop, node->inputs[1]));
}

static void add_stored_values(struct graph *graph, uint32_t alias, struct node ***values)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_STORE && node->index == alias)
                arrput(*values, node->inputs[2]);
}

/* GCC makes trunc(x) of (double)(int)x, which keeps the sign of a zero. */
static void hide_round_trips(struct graph *graph)
{
    struct node **pending = NULL;
    struct {
        uint32_t key;
    } *searched_aliases = NULL;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (floats_integer(node))
                arrput(pending, node->inputs[0]);
    for (uint32_t round = ++graph->visit; arrlen(pending);) {
        struct node *node = arrpop(pending);
        if (!node || !node->block || node->visit == round || !node_is_integer(node))
            continue;
        node->visit = round;
        if (node->operation == JOB_CONVERT && node_is_floating(node->inputs[0])) {
            node->flags |= JOB_HIDDEN;
        } else if (loads_from_one_place(node) && hmgeti(searched_aliases, node->index) < 0) {
            hmputs(searched_aliases, (__typeof__(*searched_aliases)){node->index});
            add_stored_values(graph, node->index, &pending);
        } else if (node_is_pure(node) || is_choice(node)) {
            for (uint32_t index = first_data_input(node); index < node->input_count; index++)
                arrput(pending, node->inputs[index]);
        }
    }
    hmfree(searched_aliases);
    arrfree(pending);
}

void graph_hide_misread_values(struct graph *graph)
{
    bool fuses = false;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            fuses |= node->operation == JOB_FMA;
        }
    }
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++) {
        hide_carried_products(graph, graph->cfg.loops[index]);
        hide_chains(graph, graph->cfg.loops[index]);
    }
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            if (fuses && node->operation == JOB_MUL && node_is_floating(node))
                node->flags |= JOB_HIDDEN;
            if (is_choice(node) && node_is_integer(node))
                hide_crossed_bounds(node);
            bool computes = node_is_pure(node) || node->operation == JOB_PHI || node->operation == JOB_BRANCH;
            if (computes && !(node->operation == JOB_CONVERT && node->flags & JOB_HIDDEN))
                hide_totals_read_by(graph, node);
        }
    }
    hide_round_trips(graph);
}
