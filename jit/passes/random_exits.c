/* StressExits. Most guards never fail, so most exits' states are never tried. Any guard but a masked one may be left
 * for the interpreter without changing what the program does, so each gets a twin that fails at random. */
#include "jit/passes/passes.h"

#include "jit/ir/fold.h"
#include "runtime/model/thread.h"

/* It is odd, so the seed never turns to zero. */
enum { MULTIPLIER = 747796405 };

/* Steps the generator of the thread's identity hashes. */
static struct node *next_random(struct graph *graph)
{
    struct node *thread = ADD_NODE(graph, JOB_THREAD, JOB_LONG);
    struct node *seed = ADD_NODE(graph, JOB_LOAD, JOB_INT, INPUTS(thread, NULL), .detail = JOB_I32,
                                 .number = offsetof(struct thread, hash_seed));
    seed = graph_binary(graph, JOB_MUL, seed, graph_int(graph, MULTIPLIER));
    ADD_NODE(graph, JOB_STORE, JOB_VOID, INPUTS(thread, NULL, seed), .detail = JOB_I32,
             .number = offsetof(struct thread, hash_seed));
    return seed;
}

void graph_add_random_exits(struct graph *graph, int64_t one_in)
{
    struct node *least = graph_int(graph, (int32_t)(UINT32_MAX / one_in));
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            if ((node->operation != JOB_GUARD && node->operation != JOB_GUARD_WORD) || node->flags & NODE_MASKED)
                continue;
            graph_move_before(graph, node);
            graph_guard_like(graph, (struct test){JOB_ABOVE, next_random(graph), least, false}, EXIT_ALWAYS, node);
        }
    }
}
