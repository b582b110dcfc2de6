/* The operations as functions that read their operands from the register code. */
#include "interp/semantics.h"

#define THIS ip
#define REGISTER(member) fp[ip->member]
#define FIXED(member) (ip->member)
#define SIGNED(member) ((int64_t)(int16_t)ip->member)
#define COUNT_EDGE(edge) count_edge(ip, edge)
#define COUNT_UP(member)                    \
    if (unlikely((int16_t)ip->member >= 0)) \
    ip->member++
#define CHECKS_NULL true
#define NESTS false
#define TO_ENTRY false
#define GO(call) return call
#define JUMP()                    \
    do {                          \
        ip = op_at(ip, ip->jump); \
        return dispatch();        \
    } while (false)

#define OP(name, size, ...)       \
    uint64_t handler_##name(void) \
    {                             \
        __VA_ARGS__;              \
        ip = op_at(ip, size);     \
        return dispatch();        \
    }
#include "interp/operations.def"

uint64_t (*const operation_handlers[OPERATION_COUNT])(void) = {
#define OP(name, ...) handler_##name,
#include "interp/operations.def"
};

const uint8_t operation_sizes[OPERATION_COUNT] = {
#define OP(name, size, ...) size,
#include "interp/operations.def"
};
