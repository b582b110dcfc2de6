/* runtime/model/slot_flow.h: what slot_map.c and slot_monitors.c share. Others use slot_map.h. */
#pragma once

#include "runtime/base/containers.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/method.h"
#include "runtime/model/shared_rows.h"

#include <setjmp.h>

/* A type, or CELL_RETURN plus the number of a subroutine. CELL_WRITTEN marks a local that was stored since the latest
 * jsr: ret carries those back, and the others return as the jsr left them. */
typedef uint16_t cell_t;
enum { CELL_RETURN = 0x4000, CELL_WRITTEN = 0x8000 };

struct edge {
    struct block *to;
    struct edge *next;
};

#define FOR_EACH_EDGE(edge_, list) for (const struct edge *edge_ = (list); edge_; edge_ = edge_->next)

struct block {
    uint32_t start, last, end;
    struct edge *successors, *handlers;
    struct edge *predecessors; /* of every kind, once the types are known */
    struct row *cells;         /* at the start; NULL until reached */
    uint32_t stack_slots;
    struct row *live;  /* bits, at the start */
    cell_t subroutine; /* the one that starts here, or 0 */
    cell_t calls, returns_from;
    bool caught_by_all;

    /* A held monitor is named by the block that ends in its monitorenter. */
    bool monitors_known;
    const struct block *innermost_monitor;
    uint32_t monitors, lock_local;
};

struct state {
    cell_t *cells;
    uint32_t depth; /* locals and operands */
};

struct slot_flow {
    const struct code *code;
    struct obstack arena;
    struct shared_rows rows;
    struct block *blocks;
    uint32_t *block_at;               /* by bci */
    struct edge *callers, *returners; /* the blocks that end in jsr, and in ret */
    size_t live_words;
    bool has_monitors, balanced;
    cell_t *row_cells; /* these two are room to read a row into */
    uint64_t *row_live;

    /* The blocks that a pass has yet to visit: bits, in the order in which it sweeps them. */
    uint64_t *pending;
    size_t pending_count, swept;
    bool sweeps_backward;
    struct block **monitor_work;

    int64_t steps_left;
    jmp_buf over_budget;

    /* Where the last query left off. */
    const struct block *block;
    uint32_t bci;
    struct state state;
    uint64_t *live, *live_in_handlers;
    bool *live_after; /* by bci: whether the local that it names is live after it */
    char *types, *held_types;
};

/* Jumps to over_budget once the steps are used up. */
static inline void spend(struct slot_flow *flow, size_t steps)
{
    if ((flow->steps_left -= (int64_t)steps) < 0)
        longjmp(flow->over_budget, 1);
}

static inline enum opcode last_opcode(const struct slot_flow *flow, const struct block *block)
{
    return bytecode_opcode(flow->code->bytes, block->last);
}

static inline bool is_jsr(enum opcode opcode) { return opcode == OP_JSR || opcode == OP_JSR_W; }

/* Fills in what each block holds, and whether the method is balanced. The blocks must have their edges. */
void slot_flow_find_monitors(struct slot_flow *flow);
