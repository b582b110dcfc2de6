/* The monitors that each block holds, and whether they are balanced. Every compiler keeps a locked object in a local,
 * so that is what identifies it. */
#include "runtime/model/slot_flow.h"

enum { NO_LOCAL = UINT16_MAX + 1 };

static bool is_aload(enum opcode opcode) { return opcode_has(opcode, BC_LOADS) && *opcode_info[opcode].pushes == 'L'; }

/* The local that holds the operand of the block's last instruction: after "aload n" or "dup; astore n". */
static uint32_t operand_local(const struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    uint32_t local = NO_LOCAL;
    enum opcode previous = OP_NOP;
    for (uint32_t bci = block->start; bci < block->last; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        bool names_it = is_aload(opcode) || (previous == OP_DUP && opcode != OP_IINC && opcode_has(opcode, BC_STORES));
        local = names_it ? bytecode_local(bytes, bci) : NO_LOCAL;
        previous = opcode;
    }
    return local;
}

static void hold_monitors(struct slot_flow *flow, struct block *block, const struct block *innermost)
{
    spend(flow, 1);
    if (block->monitors_known)
        return;
    block->monitors_known = true;
    block->innermost_monitor = innermost;
    block->monitors = innermost ? innermost->monitors + 1 : 0;
    arrput(flow->monitor_work, block);
}

/* Checks the block's stores, and says whether it can throw with its monitors held. A matched monitorexit cannot. */
static bool check_instructions(struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    bool throws = false;
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        throws |= opcode != OP_MONITOREXIT && opcode_has(opcode, BC_THROWS);
        if (!opcode_has(opcode, BC_STORES))
            continue;
        spend(flow, block->monitors);
        for (const struct block *held = block->innermost_monitor; held; held = held->innermost_monitor)
            if (held->lock_local == bytecode_local(bytes, bci))
                flow->balanced = false;
    }
    return throws;
}

static void flow_monitors(struct slot_flow *flow, struct block *block)
{
    const struct block *before = block->innermost_monitor, *after = before;
    enum opcode opcode = last_opcode(flow, block);
    if (opcode == OP_MONITORENTER) {
        block->lock_local = operand_local(flow, block);
        after = block;
    } else if (opcode == OP_MONITOREXIT) {
        flow->balanced &= before && before->lock_local != NO_LOCAL && before->lock_local == operand_local(flow, block);
        after = before ? before->innermost_monitor : NULL;
    } else if (is_jsr(opcode) || (before && opcode_has(opcode, BC_RETURNS))) {
        flow->balanced = false;
    }
    FOR_EACH_EDGE(successor, block->successors) {
        hold_monitors(flow, successor->to, after);
        flow->balanced &= successor->to->innermost_monitor == after;
    }
    if (!check_instructions(flow, block))
        return;
    flow->balanced &= !before || block->caught_by_all;
    FOR_EACH_EDGE(handler, block->handlers) {
        hold_monitors(flow, handler->to, before);
        flow->balanced &= handler->to->innermost_monitor == before;
    }
}

void slot_flow_find_monitors(struct slot_flow *flow)
{
    hold_monitors(flow, flow->blocks, NULL);
    /* The blocks before thrown have had their handlers seen to, also those that only an asynchronous exception can
     * reach. Those come last, since they say nothing about balance. */
    for (ptrdiff_t next = 0, thrown = 0; thrown < arrlen(flow->monitor_work);) {
        if (next < arrlen(flow->monitor_work)) {
            flow_monitors(flow, flow->monitor_work[next++]);
            continue;
        }
        const struct block *block = flow->monitor_work[thrown++];
        FOR_EACH_EDGE(handler, block->handlers)
            hold_monitors(flow, handler->to, block->innermost_monitor);
    }
}
