/* Only a safepoint, or the thread itself in the VM, reads a thread's lock stack. So hot code leaves a monitor that the
 * thread has reserved (runtime/thread/reservation.h) off that stack until it next leaves the body, which is most often
 * after the monitor's exit. This pass flags whatever may run meanwhile; jit/job.h says what the flag does. */
#include "jit/passes/passes.h"

#include "runtime/model/intrinsics.h"

static bool leaves_body(const struct node *node)
{
    if (node->operation != JOB_CALL_LEAF)
        return node->operation >= JOB_CALL && node->operation < JOB_CALL_LEAF;
    /* A hash takes the place of the reservation. */
    return node->index == INTRINSIC_object_hashCode || node->index == INTRINSIC_system_identityHashCode ||
           !(node_is_pure(node) || node->flags & (NODE_NO_WRITES | NODE_WRITES_ARRAYS));
}

static bool may_gain(const struct node *enter)
{
    const struct node *node = enter->next;
    while (node && node->operation != JOB_MONITOR_EXIT && node->operation != JOB_MONITOR_ENTER && !leaves_body(node))
        node = node->next;
    return !node || node->operation == JOB_MONITOR_EXIT;
}

/* Says whether a monitor may be skipped at the block's end, given that for its start. */
static bool flag_block(struct block *block, bool skipped)
{
    FOR_EACH_NODE(node, block) {
        bool ends = node->operation == JOB_MONITOR_EXIT || leaves_body(node);
        if (skipped && (ends || node_effects(node) & (JOB_COLLECTS | JOB_EXITS)))
            node->flags |= JOB_AFTER_SKIPPING;
        skipped &= !ends;
        if (node->operation == JOB_MONITOR_ENTER) {
            skipped = may_gain(node);
            node->detail = skipped;
        }
    }
    return skipped;
}

void graph_skip_reserved_locks(struct graph *graph)
{
    const struct cfg *cfg = &graph->cfg;
    AUTO_FREE bool *entering = checked_calloc(cfg->block_count, sizeof *entering);
    for (bool again = true; again;) {
        again = false;
        FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
            if (!flag_block(block, entering[block->index]))
                continue;
            FOR_EACH_BLOCK(successor, block->successors, block->successor_count) {
                again |= !entering[successor->index] && successor->index <= block->index;
                entering[successor->index] = true;
            }
        }
    }
}
