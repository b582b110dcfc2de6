/* GCC is told nothing about a switch's odds, and a jump through a table costs the processor as much as several tests.
 * So the frequent keys are found by a tree of tests that their odds balance, and the switch remains for the rest. */
#include "jit/ir/fold.h"
#include "jit/passes/passes.h"

enum { MAX_CASES = 512, MAX_SPANS = 24 };
static const double MIN_FREQUENCY = 0.05, MIN_SHARE = 0.01, MAX_AVERAGE_TESTS = 4.6, TESTS_PER_TABLE = 4;

/* Keys that have the same successor. */
struct span {
    struct range keys;
    uint32_t successor;
    double share;
};

struct tree {
    struct graph *graph;
    struct node *value;
    struct block **successors;
    struct block *rest; /* holds the switch; NULL while tests are only being counted */
};

static void add_span(struct span **spans, struct range keys, uint32_t successor)
{
    if (keys.low > keys.high)
        return;
    if (arrlen(*spans) && arrlast(*spans).successor == successor)
        arrlast(*spans).keys.high = keys.high;
    else
        arrput(*spans, ((struct span){keys, successor, 0}));
}

/* An stb_ds array in order of keys, which a class file's cases are in too. Spans share their successor's odds
 * evenly. */
static struct span *find_frequent_spans(struct graph *graph, const struct node *node)
{
    struct span *spans = NULL;
    struct range left = node->inputs[0]->range;
    for (const struct switch_case *row = node->cases; row < node->cases + node->index; row++) {
        struct range key = {row->key, row->key};
        if (!range_within(key, left))
            continue;
        add_span(&spans, (struct range){left.low, key.low - 1}, 0);
        add_span(&spans, key, row->successor);
        left.low = key.high + 1;
    }
    add_span(&spans, left, 0);

    uint32_t *counts = ARENA_NEW(&graph->arena, uint32_t, node->block->successor_count);
    for (ptrdiff_t index = 0; index < arrlen(spans); index++)
        counts[spans[index].successor]++;
    for (ptrdiff_t index = arrlen(spans); index--;) {
        uint32_t successor = spans[index].successor;
        spans[index].share = node->block->successors[successor]->frequency / node->block->frequency / counts[successor];
        if (!(spans[index].share >= MIN_SHARE))
            arrdel(spans, index);
    }
    return spans;
}

static double total_share(const struct span *spans, size_t count)
{
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += spans[index].share;
    return total;
}

/* How many of the spans come nearest to half of their odds. */
static size_t lower_half(const struct span *spans, size_t count)
{
    size_t lower = 1;
    double excess = total_share(spans, count) - 2 * spans[0].share;
    for (; lower < count - 1 && excess > spans[lower].share; lower++)
        excess -= 2 * spans[lower].share;
    return lower;
}

static struct test holds_key(const struct tree *tree, struct range keys)
{
    struct graph *graph = tree->graph;
    if (keys.low == keys.high)
        return (struct test){JOB_EQ, tree->value, graph_int(graph, (int32_t)keys.low), false};
    return (struct test){JOB_NOT_ABOVE, graph_binary(graph, JOB_SUB, tree->value, graph_int(graph, (int32_t)keys.low)),
                         graph_int(graph, (int32_t)(keys.high - keys.low)), false};
}

static void add_leaf(const struct tree *tree, const struct span *span, bool is_certain)
{
    struct graph *graph = tree->graph;
    struct block *other = is_certain ? NULL : graph_fork(graph, holds_key(tree, span->keys), 1 - MIN_SHARE);
    graph_jump(graph, tree->successors[span->successor]);
    graph->block = other;
    if (other)
        graph_jump(graph, tree->rest);
}

/* The value is among the keys given. Returns how many tests a run of the switch takes here on average. */
static double add_tests(const struct tree *tree, const struct span *spans, size_t count, struct range keys)
{
    if (count == 1) {
        bool is_certain = range_within(keys, spans->keys);
        if (tree->rest)
            add_leaf(tree, spans, is_certain);
        return is_certain ? 0 : spans->share;
    }
    size_t lower = lower_half(spans, count);
    double share = total_share(spans, count);
    /* Rare keys between the halves go with the less frequent one. */
    double lower_odds = total_share(spans, lower) / share;
    int64_t pivot = lower_odds > 0.5 ? spans[lower - 1].keys.high + 1 : spans[lower].keys.low;
    struct test is_lower = {JOB_LT, tree->value, graph_int(tree->graph, (int32_t)pivot), false};
    struct block *upper = tree->rest ? graph_fork(tree->graph, is_lower, lower_odds) : NULL;
    double tests = share + add_tests(tree, spans, lower, (struct range){keys.low, pivot - 1});
    tree->graph->block = upper;
    return tests + add_tests(tree, spans + lower, count - lower, (struct range){pivot, keys.high});
}

/* Moves the switch to a new block, and leaves the cursor at the end of its old one. */
static struct block *set_aside(struct graph *graph, struct node *node, double share)
{
    struct block *block = node->block, *rest = graph_new_block(graph, block->frequency * share, block->group);
    graph_move_before(graph, node);
    node_remove(node);
    node_insert(rest, NULL, node);
    FOR_EACH_BLOCK(successor, block->successors, block->successor_count) {
        successor->predecessor_count = 0;
        graph->block = graph_new_block(graph, successor->frequency * share, block->group);
        graph->cursor = NULL;
        block_link(&graph->cfg, rest, graph->block);
        graph_jump(graph, successor);
    }
    block->successor_count = 0;
    graph->block = block;
    return rest;
}

static void weigh(struct graph *graph, struct node *node)
{
    node_refresh(node);
    struct span *spans = find_frequent_spans(graph, node);
    size_t count = arrlenu(spans);
    struct tree tree = {graph, node->inputs[0], node->block->successors, NULL};
    double rest = 1 - total_share(spans, count);
    if (count && count <= MAX_SPANS &&
        add_tests(&tree, spans, count, tree.value->range) + rest * 2 * TESTS_PER_TABLE <= MAX_AVERAGE_TESTS) {
        tree.rest = set_aside(graph, node, rest > 0 ? rest : 0);
        add_tests(&tree, spans, count, tree.value->range);
    }
    arrfree(spans);
}

static bool has_phis_in_arms(const struct block *block)
{
    FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
        if (successor->predecessor_count != 1 || successor->first->operation == JOB_PHI)
            return true;
    return false;
}

void graph_weigh_switches(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        if (block->last->operation == JOB_SWITCH && block->frequency >= MIN_FREQUENCY &&
            block->last->index <= MAX_CASES && !has_phis_in_arms(block))
            weigh(graph, block->last);
    cfg_analyze(&graph->cfg);
}
