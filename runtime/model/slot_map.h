/* runtime/model/slot_map.h: what a frame's slots hold at each instruction of verified (or trusted) code.
 *
 * Worked out from the bytecode alone, by dataflow. Any thread may call, a collector's too; nothing here polls,
 * collects or throws. Every instruction in a handler's range is taken to reach that handler, since Thread.stop and
 * StackOverflowError may come anywhere. */
#pragma once

#include "runtime/model/method.h"

/* A slot holds one of the types IJFDL, R for a return address, or one of these. */
enum { SLOT_DEAD = 0, SLOT_SECOND_HALF = '-' };

/* The state just before an instruction runs. */
struct slot_map {
    /* max_locals locals, then the operand stack. A local is dead if no path reads it before writing it. The receiver
     * of a synchronized method is not kept live for unlocking: the lock stack has it. Inside a subroutine, a
     * local whose type depends on the caller shows as dead, though that caller may read it afterwards. */
    const char *types;
    const char *held_types; /* the same, but a local keeps its type for as long as it holds a value on every path */
    uint32_t stack_slots;
    uint32_t monitors; /* entered by monitorenter and still held; meaningless unless they are balanced */
};

/* The analysis of one method, on the C heap. It serves one thread at a time. */
struct slot_flow;

struct slot_flow *slot_flow_new(const struct code *code) __attribute__((returns_nonnull));
void slot_flow_free(struct slot_flow *flow);

/* Whether slot_flow_new() keeps within code_step_budget(). It answers at once for an ordinary method. */
bool slot_flow_is_affordable(const struct code *code);

/* False if no path reaches bci. map->types is good until the next call. Costs little more than copying the map when
 * the bcis asked for rise within a basic block. */
MUST_CHECK bool slot_flow_at(struct slot_flow *flow, uint32_t bci, struct slot_map *map);

/* Whether on every path each monitorexit releases the object of the latest monitorenter still held, all paths to an
 * instruction hold the same monitors, and none is held where the method returns or an exception leaves it. */
bool slot_flow_monitors_balanced(const struct slot_flow *flow);
