/* One walk in reverse postorder that folds, numbers values, forwards memory, and decides tests from earlier ones. */
#include "jit/ir/memory.h"
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"
#include "jit/passes/relations.h"

struct numbered {
    struct numbered *next;
    struct node *node;
};

struct simplifier {
    struct graph *graph;
    struct relations relations;
    struct memory *leaving; /* by block */
    struct memory memory;
    struct numbered **buckets;
    uint32_t bucket_mask;
    bool is_final;
};

static struct node *origin_of_input(const struct node *node, uint32_t index)
{
    return node->inputs[index] ? node_origin(node->inputs[index]) : NULL;
}

/* An equal node that dominates this one, or itself. */
static struct node *number_value(struct simplifier *simplifier, struct node *node)
{
    uint64_t hash = node->operation + ((uint64_t)node->number << 8);
    for (uint32_t index = 0; index < node->input_count; index++)
        hash = hash * 0x9E3779B97F4A7C15 + (node->inputs[index] ? origin_of_input(node, index)->id : 0);
    struct numbered **bucket = &simplifier->buckets[(hash * 0x9E3779B97F4A7C15 >> 32) & simplifier->bucket_mask];
    for (const struct numbered *entry = *bucket; entry; entry = entry->next)
        if (entry->node->block && block_dominates(entry->node->block, node->block) &&
            node_same_value(entry->node, node))
            return node_share_twin(node, entry->node);
    *bucket = obstack_copy(&simplifier->graph->arena, &((struct numbered){*bucket, node}), sizeof **bucket);
    return node;
}

static void drop_successors_but(struct block *block, struct block *kept)
{
    FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
        if (successor != kept)
            block_remove_predecessor(successor, block);
    block->successor_count = kept != NULL;
    if (kept)
        block->successors[0] = kept;
}

static void turn_into_jump(struct node *node, uint32_t successor)
{
    struct block *kept = node->block->successors[successor];
    drop_successors_but(node->block, kept);
    kept->frequency = node->block->frequency;
    node->operation = JOB_JUMP;
    node->input_count = 0;
}

static void use_known_class(struct simplifier *simplifier, struct node *node)
{
    if (node->inputs[0]->operation == IR_CLASS_OF)
        node->inputs[0] = relations_constant(&simplifier->relations, node->inputs[0]);
}

static enum truth decide(struct simplifier *simplifier, struct node *node, struct node **earlier)
{
    test_store(node, test_normalize(simplifier->graph, test_of(node)));
    enum truth truth = relations_decide(&simplifier->relations, test_of(node), earlier);
    if (truth != UNDECIDED || node->inputs[0]->operation != IR_CLASS_OF)
        return truth;
    struct test test = test_of(node);
    test.left = relations_constant(&simplifier->relations, test.left);
    return test_decide(test);
}

/* The preheader of the outermost loop before which a needless check is already known to pass, or NULL. */
static struct block *earliest_proof(struct simplifier *simplifier, const struct node *guard)
{
    struct block *earliest = NULL;
    for (const struct loop *loop = guard->block->loop; loop && loop_is_whole(loop); loop = loop->parent) {
        struct node *ignored;
        simplifier->graph->block = loop_preheader(loop);
        if (loop_defines(loop, guard->inputs[0]) || loop_defines(loop, guard->inputs[1]) ||
            relations_decide(&simplifier->relations, test_of(guard), &ignored) != ALWAYS_TRUE)
            break;
        earliest = loop_preheader(loop);
    }
    simplifier->graph->block = guard->block;
    return earliest;
}

/* What rests on the check may leave a loop only if its anchor does. */
static void drop_guard(struct simplifier *simplifier, struct node *guard)
{
    struct block *preheader = earliest_proof(simplifier, guard);
    guard->flags |= guard->inputs[0]->block ? 0 : NODE_FOLDED;
    node_turn_into_anchor(guard);
    if (preheader) {
        node_remove(guard);
        node_insert(preheader, preheader->last, guard);
    }
}

static void simplify_guard(struct simplifier *simplifier, struct node *guard)
{
    struct node *earlier = NULL;
    enum truth truth = decide(simplifier, guard, &earlier);
    if (truth == UNDECIDED) {
        relations_add(&simplifier->relations, test_of(guard), guard);
    } else if (truth == ALWAYS_TRUE && earlier) {
        node_replace(guard, earlier);
    } else if (truth == ALWAYS_TRUE) {
        drop_guard(simplifier, guard);
    } else {
        drop_successors_but(guard->block, NULL);
        guard->operation = JOB_EXIT;
        guard->input_count = 0;
        guard->next = NULL;
        guard->block->last = guard;
    }
}

/* An object that existed while the body was valid has a class that the body's facts took into account. */
static void simplify_fresh_word(struct simplifier *simplifier, struct node *word)
{
    struct node *receiver = origin_of_input(word, 0);
    struct node *earlier = receiver ? number_value(simplifier, word) : word;
    if (earlier != word)
        node_replace(word, earlier);
    else if (receiver && receiver->flags & NODE_PREEXISTS)
        node_replace(word, graph_int(simplifier->graph, 0));
    else if (simplifier->memory.valid)
        node_turn_into_anchor(word);
    else
        simplifier->memory.valid = simplifier->is_final;
}

static void simplify_switch(struct node *node)
{
    if (!node_is_constant(node->inputs[0]))
        return;
    uint32_t successor = 0;
    for (uint32_t index = 0; index < node->index; index++)
        successor = node->cases[index].key == node->inputs[0]->number ? node->cases[index].successor : successor;
    turn_into_jump(node, successor);
}

/* Where the place shows that nothing is negative, a division needs no care for signs. */
static void use_known_signs(struct simplifier *simplifier, struct node *node)
{
    if (node_is_integer(node) && !node_is_constant(node->inputs[0]) &&
        relations_range(&simplifier->relations, node->inputs[0]).low >= 0 &&
        relations_range(&simplifier->relations, node->inputs[1]).low >= 0)
        node->operation = node->operation == JOB_DIV ? JOB_UNSIGNED_DIV : JOB_UNSIGNED_REM;
}

/* A test of a class may have folded by what a branch or another name of the object says. Then the type holds only here,
 * wherever the anchor has gone. */
static void pin_unproven_type(struct graph *graph, struct node *refine)
{
    if (!refine->guard || !(refine->guard->flags & NODE_FOLDED) || !refine->ref.klass)
        return;
    bool exact;
    const struct klass *known = node_class(graph, refine->inputs[0], &exact);
    if (!known || exact < refine->ref.exact || !query_subtype(graph->query, known, refine->ref.klass))
        refine->guard = NULL;
}

static struct node *simplify_value(struct simplifier *simplifier, struct node *node)
{
    if (node->operation == JOB_IS_SUBTYPE || node->operation == IR_MIRROR_OF)
        use_known_class(simplifier, node);
    struct node *simpler = node_fold(simplifier->graph, node);
    if (simpler != node)
        return simpler;
    if (node->operation == JOB_DIV || node->operation == JOB_REM)
        use_known_signs(simplifier, node);
    if (node->operation == IR_REFINE)
        pin_unproven_type(simplifier->graph, node);
    if (node_is_pure(node))
        return node->operation == IR_REFINE ? node : number_value(simplifier, node);
    simpler = node->operation == JOB_LOAD ? memory_lookup(simplifier->graph, &simplifier->memory, node) : NULL;
    if (simpler)
        return simpler;
    memory_update(&simplifier->memory, node);
    return node;
}

static void simplify_node(struct simplifier *simplifier, struct node *node)
{
    node_refresh(node);
    graph_move_before(simplifier->graph, node);
    if (node->operation == JOB_GUARD) {
        simplify_guard(simplifier, node);
    } else if (node->operation == JOB_BRANCH) {
        struct node *earlier;
        enum truth truth = decide(simplifier, node, &earlier);
        if (truth != UNDECIDED)
            turn_into_jump(node, truth == ALWAYS_FALSE);
    } else if (node->operation == JOB_SWITCH) {
        simplify_switch(node);
    } else if (node->flags & NODE_FRESH_WORD && node->operation == JOB_GUARD_WORD) {
        simplify_fresh_word(simplifier, node);
    } else {
        struct node *simpler = simplify_value(simplifier, node);
        if (simpler != node)
            node_replace(node, simpler);
        else if (simplifier->memory.valid && node->type == JOB_REF)
            node->flags |= NODE_PREEXISTS;
    }
}

static void bound_counter(const struct loop *loop)
{
    struct counted_loop counted;
    if (!loop_find_counter(loop, COUNTER_ANY_LIMIT, &counted) || !counter_cannot_wrap(&counted))
        return;
    struct range start = counted.start->range, limit = counted.limit->range, *range = &counted.counter->range;
    struct range reach = range_join(start, range_shifted(limit, counted.step));
    *range = range_meet(*range, counted.step > 0 ? (struct range){start.low, reach.high}
                                                 : (struct range){reach.low, start.high});
}

static void enter_block(struct simplifier *simplifier, struct block *block)
{
    simplifier->graph->block = block;
    if (!block->predecessor_count)
        return;
    struct block *first = block->predecessors[0];
    simplifier->memory = simplifier->leaving[first->index];
    if (block_is_header(block)) {
        memory_forget(&simplifier->memory, loop_writes(block->loop));
        bound_counter(block->loop);
        return;
    }
    FOR_EACH_BLOCK(from, block->predecessors + 1, block->predecessor_count - 1)
        memory_intersect(&simplifier->memory, &simplifier->leaving[from->index]);
    if (block->predecessor_count == 1 && first->last->operation == JOB_BRANCH) {
        struct test test = test_of(first->last);
        relations_add(&simplifier->relations, first->successors[0] == block ? test : test_negate(test), NULL);
    }
}

static void simplify(struct graph *graph, bool is_final)
{
    struct cfg *cfg = &graph->cfg;
    uint32_t bucket_count = 1U << (32 - __builtin_clz(graph->node_count));
    AUTO_FREE struct memory *leaving = checked_realloc(NULL, cfg->block_count * sizeof *leaving);
    AUTO_FREE struct numbered **buckets = checked_calloc(bucket_count, sizeof(struct numbered *));
    struct simplifier simplifier = {graph,   relations_start(graph), leaving, {.valid = true},
                                    buckets, bucket_count - 1,       is_final};
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        if (block != cfg->entry && (!block->predecessor_count || block->predecessors[0]->index >= block->index)) {
            drop_successors_but(block, NULL);
            continue;
        }
        enter_block(&simplifier, block);
        FOR_EACH_NODE(node, block) {
            simplify_node(&simplifier, node);
            if (node->operation == JOB_EXIT)
                break;
        }
        leaving[block->index] = simplifier.memory;
    }
    cfg_analyze(cfg);
}

void graph_simplify(struct graph *graph) { simplify(graph, false); }

void graph_simplify_finally(struct graph *graph) { simplify(graph, true); }
