/* In a search, a running minimum or a relaxation, most iterations are quiet: they read, decide to do nothing, and step
 * their counters. After one that was, a window of the next ones is tested at once, and the loop goes on with the first
 * that is not. So the loop's own blocks still do everything that can be seen, or can fail.
 *
 *     top -> steady -> moving <-> all quiet
 *      ^  \     |       |  \
 *      |   \    v       v   v
 *   latch <-...- header <- some are not
 */
#include "jit/passes/passes.h"
#include "jit/passes/replay.h"
#include "jit/passes/window.h"

#include <math.h>

enum { MAX_BLOCKS = 60, MAX_OPERATIONS = 28, WIDEST = 8, NARROWEST = 4, MAX_STEP = 1 << 10 };
/* A window takes about as long as this many iterations. A loop whose tests read what it writes, such as the best so
 * far, grows quieter than it was at its start, which is what the profile saw. */
static const double MIN_QUIET_RUN = 6, MIN_EARLY_QUIET_RUN = 3;
/* The last iterations of an array do not fill a window. */
static const double MIN_TRIPS = 12, MIN_TRIPS_TO_SETTLE = 24;
static const double MIN_FREQUENCY = 4, RARE_SHARE = 0.02, LIKELY = 0.9;

struct stage {
    bool is_quiet;
    bool *edges;       /* for each predecessor: whether a quiet iteration may come from it */
    double share;      /* of the iterations, those that are quiet so far */
    struct node *bits; /* of the window's iterations, likewise */
    struct node *flag; /* at run time: whether this iteration is */
    struct node *test; /* the bits of its branch */
};

struct skipper {
    struct graph *graph;
    const struct loop *loop;
    struct stage *stages; /* by block */
    double min_share;     /* of a block that is looked ahead through */
    int32_t *steps;       /* by the id of a phi of the header: what a quiet iteration adds */
};

static struct stage *stage_of(const struct skipper *skipper, const struct block *block)
{
    return &skipper->stages[block->index];
}

/* A word at the very end has just been passed when a window starts, and nothing in the window can close it. */
static bool only_reads(const struct loop *loop, const struct block *block)
{
    FOR_EACH_NODE(node, block)
        if (!node_only_reads(node) && !(node->flags & NODE_FRESH_WORD && node->next == loop_latch(loop)->last))
            return false;
    return true;
}

/* Of the two ways from a test that never changes, only the more frequent is followed. */
static bool is_usual(const struct skipper *skipper, const struct block *block)
{
    const struct loop *loop = skipper->loop;
    const struct block *from = block->predecessors[0];
    bool is_settled = block != loop->header && from->last->operation == JOB_BRANCH &&
                      loop_variation(loop, from->last) == VARIES_NEVER;
    return block->frequency >= loop->header->frequency * skipper->min_share &&
           (!is_settled || block->frequency * 2 > from->frequency);
}

static bool is_merge(const struct loop *loop, const struct node *value)
{
    return value->operation == JOB_PHI && value->block->loop == loop && value->block != loop->header;
}

static bool is_stepped_from(struct node *value, const struct node *phi, int32_t *step)
{
    *step = 0;
    if (value->operation != JOB_ADD || node_current(value->inputs[0]) != phi)
        return value == phi;
    const struct node *addend = node_current(value->inputs[1]);
    *step = (int32_t)addend->number;
    return node_is_integer(phi) && node_is_constant(addend) &&
           range_within(addend->range, (struct range){-MAX_STEP, MAX_STEP});
}

/* The value that the merges most often hand on. */
static struct node *usual_value(const struct loop *loop, struct node *value)
{
    while (is_merge(loop, value = node_current(value))) {
        uint32_t best = 0;
        for (uint32_t index = 1; index < value->input_count; index++)
            if (value->block->predecessors[index]->frequency > value->block->predecessors[best]->frequency)
                best = index;
        value = value->inputs[best];
    }
    return value;
}

/* Closes the edges by which the header's phi would get anything but its step. */
static void close_edges(const struct skipper *skipper, const struct node *phi, struct node *merge, uint32_t round)
{
    merge->visit = round;
    for (uint32_t index = 0; index < merge->input_count; index++) {
        struct node *input = node_current(merge->inputs[index]);
        int32_t step;
        if (!is_merge(skipper->loop, input))
            stage_of(skipper, merge->block)->edges[index] &=
                is_stepped_from(input, phi, &step) && step == skipper->steps[phi->id];
        else if (input->visit != round)
            close_edges(skipper, phi, input, round);
    }
}

static bool find_steps(const struct skipper *skipper)
{
    FOR_EACH_PHI(phi, skipper->loop->header) {
        struct node *next = node_current(phi->inputs[1]);
        if (!is_stepped_from(usual_value(skipper->loop, next), phi, &skipper->steps[phi->id]))
            return false;
        if (is_merge(skipper->loop, next))
            close_edges(skipper, phi, next, ++skipper->graph->visit);
    }
    return true;
}

static bool has_quiet_successor(const struct skipper *skipper, const struct block *block)
{
    FOR_EACH_BLOCK(to, block->successors, block->successor_count)
        if (to->loop == skipper->loop && stage_of(skipper, to)->is_quiet &&
            stage_of(skipper, to)->edges[block_predecessor_index(to, block)])
            return true;
    return false;
}

/* Leaves the blocks and edges of the ways from the header to the latch, and returns the share that goes by them. */
static double find_quiet_ways(const struct skipper *skipper)
{
    const struct loop *loop = skipper->loop;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        struct stage *stage = stage_of(skipper, block);
        stage->edges =
            memset(ARENA_NEW(&skipper->graph->arena, bool, block->predecessor_count), true, block->predecessor_count);
    }
    if (!find_steps(skipper))
        return 0;
    for (uint32_t index = loop->block_count; index--;) {
        const struct block *block = loop->blocks[index];
        stage_of(skipper, block)->is_quiet = block->loop == loop && block->group == loop->header->group &&
                                             is_usual(skipper, block) && only_reads(loop, block) &&
                                             (block == loop_latch(loop) || has_quiet_successor(skipper, block));
    }
    stage_of(skipper, loop->header)->share = 1;
    FOR_EACH_BLOCK(block, loop->blocks + 1, loop->block_count - 1) {
        struct stage *stage = stage_of(skipper, block);
        for (uint32_t index = 0; index < block->predecessor_count; index++) {
            const struct block *from = block->predecessors[index];
            stage->edges[index] &= stage->is_quiet && stage_of(skipper, from)->is_quiet;
            if (stage->edges[index])
                stage->share += stage_of(skipper, from)->share *
                                (from->successor_count > 1 ? block->frequency / from->frequency : 1);
        }
        stage->is_quiet = stage->share > 0;
    }
    return stage_of(skipper, loop_latch(loop))->share;
}

static struct node *bits_by_edge(const struct skipper *skipper, struct window *window, const struct block *from,
                                 const struct block *to)
{
    const struct stage *stage = stage_of(skipper, from);
    struct node *all = window_all(window);
    if (!stage->test)
        return stage->bits;
    return graph_binary(skipper->graph, JOB_AND, stage->bits,
                        to == from->successors[0] ? stage->test
                                                  : graph_binary(skipper->graph, JOB_XOR, stage->test, all));
}

static void foresee_block(const struct skipper *skipper, struct window *window, struct block *block)
{
    struct graph *graph = skipper->graph;
    struct stage *stage = stage_of(skipper, block);
    stage->bits = block == skipper->loop->header ? window_all(window) : graph_int(graph, 0);
    uint32_t edge_count = 0, edge = 0;
    for (uint32_t index = 0; block != skipper->loop->header && index < block->predecessor_count; index++) {
        if (stage->edges[index]) {
            stage->bits = graph_binary(graph, JOB_OR, bits_by_edge(skipper, window, block->predecessors[index], block),
                                       stage->bits);
            edge = index;
            edge_count++;
        }
    }
    FOR_EACH_NODE(node, block) {
        node_refresh(node);
        if (node->operation == JOB_PHI && edge_count == 1)
            window_equate(window, node, node->inputs[edge]);
        else if (node->operation == JOB_GUARD)
            stage->bits = graph_binary(graph, JOB_AND, window_guard(window, node), stage->bits);
        else if (node->operation == JOB_BRANCH)
            stage->test = window_test(window, node);
    }
}

/* A copy of each phi of the header, in its order. Each has room for two inputs. */
static void copy_phis(const struct skipper *skipper, struct block *block, bool only_stepped)
{
    for (struct node *phi = block_after_phis(skipper->loop->header)->previous; phi; phi = phi->previous) {
        if (only_stepped && !skipper->steps[phi->id])
            continue;
        struct node *copy = node_new(skipper->graph, phi);
        copy->range = phi->range;
        copy->scratch = phi->scratch;
        phi->scratch = copy;
        node_insert(block, block->first, copy);
    }
}

struct attempt {
    struct window window;
    struct block *top, *steady, *moving;
};

/* A phi of the header leads by its scratch to the top's or, if it is stepped, to the moving chain's and then on. */
static struct node *phi_at_top(const struct skipper *skipper, const struct node *phi)
{
    const struct node *nearer = skipper->steps[phi->id] ? phi->scratch : phi;
    return nearer->scratch;
}

static bool foresee(const struct skipper *skipper, struct attempt *attempt, unsigned width, int direction)
{
    const struct loop *loop = skipper->loop;
    struct window *window = &attempt->window;
    *window = window_new(skipper->graph, loop, width, direction);
    attempt->top = graph_new_block(skipper->graph, loop->header->frequency, loop->header->group);
    attempt->steady = window->steady.end;
    attempt->moving = window->moving.end;
    copy_phis(skipper, attempt->top, false);
    copy_phis(skipper, attempt->moving, true);
    FOR_EACH_PHI(phi, loop->header)
        window_step(window, phi, phi->scratch, skipper->steps[phi->id]);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        if (stage_of(skipper, block)->is_quiet)
            foresee_block(skipper, window, block);
    return !window->failed && window->load_count && window->operation_count <= MAX_OPERATIONS;
}

/* Gives 1 at the latch if the iteration was quiet, and otherwise 0. */
static struct node *add_flags(const struct skipper *skipper)
{
    struct graph *graph = skipper->graph;
    const struct loop *loop = skipper->loop;
    stage_of(skipper, loop->header)->flag = graph_int(graph, 1);
    FOR_EACH_BLOCK(block, loop->blocks + 1, loop->block_count - 1) {
        struct stage *stage = stage_of(skipper, block);
        if (!stage->is_quiet)
            continue;
        stage->flag = graph_new_phi(graph, block, JOB_INT);
        for (uint32_t index = 0; index < block->predecessor_count; index++)
            stage->flag->inputs[index] =
                stage->edges[index] ? stage_of(skipper, block->predecessors[index])->flag : graph_int(graph, 0);
    }
    return stage_of(skipper, loop_latch(loop))->flag;
}

/* The edges that led to the header lead to the top, which goes on to the window only after a quiet iteration. */
static void enter_by_top(const struct skipper *skipper, const struct attempt *attempt)
{
    struct graph *graph = skipper->graph;
    struct block *header = skipper->loop->header, *top = attempt->top;
    struct node *flag = add_flags(skipper);
    FOR_EACH_BLOCK(from, header->predecessors, header->predecessor_count) {
        from->successor_count = 0;
        block_link(&graph->cfg, from, top);
    }
    header->predecessor_count = 0;
    struct node *was_quiet = graph_new_phi(graph, top, JOB_INT);
    was_quiet->inputs[0] = graph_int(graph, 1);
    was_quiet->inputs[1] = flag;
    graph->block = top;
    struct block *other = graph_fork(graph, (struct test){JOB_NE, was_quiet, graph_int(graph, 0), false}, LIKELY);
    graph_jump(graph, attempt->steady);
    graph->block = other;
    graph_jump(graph, attempt->window.steady.given_up);
    graph->block = attempt->window.steady.end;
    graph_jump(graph, attempt->moving);
}

static struct node *advanced(struct graph *graph, struct node *value, struct node *count, int32_t step)
{
    return graph_binary(graph, JOB_ADD, value,
                        graph_binary(graph, JOB_MUL, graph_convert(graph, value->type, count),
                                     graph_constant(graph, value->type, step)));
}

static void link_window(const struct skipper *skipper, struct attempt *attempt)
{
    struct graph *graph = skipper->graph;
    struct window *window = &attempt->window;
    struct block *header = skipper->loop->header;
    struct node *bits = stage_of(skipper, loop_latch(skipper->loop))->bits;
    enter_by_top(skipper, attempt);
    struct node *all = window_all(window);
    struct block *found = graph_fork(graph, (struct test){JOB_EQ, bits, all, false}, LIKELY), *again = graph->block;
    graph->block = found;
    struct node *count = window_count_before(window, graph_binary(graph, JOB_XOR, bits, all));
    FOR_EACH_PHI(phi, header) {
        int32_t step = skipper->steps[phi->id];
        struct node *at_top = phi_at_top(skipper, phi), *moving = phi->scratch;
        graph->block = found;
        struct node *inputs[] = {at_top, moving, step ? advanced(graph, moving, count, step) : moving};
        phi->inputs = obstack_copy(&graph->arena, inputs, sizeof inputs);
        phi->input_count = COUNT_OF(inputs);
        graph->block = again;
        if (step) {
            moving->inputs[0] = at_top;
            moving->inputs[1] = advanced(graph, moving, graph_int(graph, (int32_t)window->width), step);
        }
    }
    graph->block = again;
    graph_jump(graph, attempt->moving);
    struct block *ways[] = {window->steady.given_up, window->moving.given_up, found};
    FOR_EACH_BLOCK(way, ways, COUNT_OF(ways)) {
        graph->block = way;
        graph_jump(graph, header);
    }
}

/* How long it would run if the data never ended it. */
static double trips_by_counters(const struct loop *loop)
{
    double ending = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_BLOCK(to, block->successors, block->successor_count)
            if (!loop_contains(loop, to) && loop_variation(loop, block->last) != VARIES_WITH_DATA)
                ending += to->frequency;
    return ending > 0 ? loop->header->frequency / ending : INFINITY;
}

static bool try_skip(struct graph *graph, const struct loop *loop, double min_share)
{
    struct skipper skipper = {graph, loop, ARENA_NEW(&graph->arena, struct stage, graph->cfg.block_count), min_share,
                              ARENA_NEW(&graph->arena, int32_t, graph->node_count)};
    double quiet_run = 1 / (1 - find_quiet_ways(&skipper));
    if (quiet_run < MIN_EARLY_QUIET_RUN)
        return false;
    graph_move_before(graph, loop->header->last);
    struct attempt attempt;
    for (unsigned width = WIDEST; width >= NARROWEST; width /= 2) {
        if (!foresee(&skipper, &attempt, width, 1) && !foresee(&skipper, &attempt, width, -1))
            continue;
        bool may_settle = attempt.window.reads_results && loop_average_trips(loop) >= MIN_TRIPS_TO_SETTLE;
        /* A load that spans a recent store waits until that has reached the cache. */
        bool stalls = attempt.window.follows_stores && loop_average_trips(loop) < MIN_TRIPS_TO_SETTLE;
        if (stalls || (quiet_run < MIN_QUIET_RUN && !may_settle))
            return false;
        link_window(&skipper, &attempt);
        return true;
    }
    return false;
}

static bool has_window(const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_LANES_LOAD)
                return true;
    return false;
}

static bool skip_in_loop(struct graph *graph, const struct loop *loop)
{
    if (!loop_is_whole(loop) || has_window(loop) || loop->block_count > MAX_BLOCKS ||
        loop->header->first->operation != JOB_PHI || loop->header->frequency < MIN_FREQUENCY ||
        trips_by_counters(loop) < MIN_TRIPS)
        return false;
    /* GCC does better with a sum, and worse with masked stores. */
    return (loop_writes(loop).aliases || !loop_suits_vectors(graph, loop)) &&
           (try_skip(graph, loop, 0) || try_skip(graph, loop, RARE_SHARE));
}

void graph_skip_iterations(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        if (skip_in_loop(graph, graph->cfg.loops[index]))
            cfg_analyze(&graph->cfg);
}
