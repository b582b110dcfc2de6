/* The operations as templates: their operands are the addresses of symbols that nothing defines. This is never linked;
 * cut_templates.c reads its object file. */
#include "interp/semantics.h"
#include "interp/template.h"

#define AS_DECLARATION(symbol) extern char symbol;
NUMBER_HOLES(AS_DECLARATION)
uint64_t hole_next(void), hole_jump(void), hole_exit(void) __attribute__((cold));

#define THIS ((struct op *)(uintptr_t)&hole_this)
#define REGISTER(member) (*(union value *)((char *)fp + (uintptr_t)&hole_register_##member))
#define SIGNED(member) ((int32_t)(uintptr_t)&hole_signed_##member)
#define FIXED(member) FIXED_##member
#define FIXED_c ((uintptr_t)&hole_fixed_c)
#define FIXED_e ((uintptr_t)&hole_fixed_e)
#define FIXED_x ((low_t)(uintptr_t)&hole_fixed_x)
#define FIXED_y ((low_t)(uintptr_t)&hole_fixed_y)
#define FIXED_immediate ((int32_t)(uintptr_t)&hole_fixed_immediate)
#define FIXED_wide                                           \
    ({                                                       \
        int64_t wide;                                        \
        __asm__("movabs $hole_fixed_wide, %0" : "=r"(wide)); \
        wide;                                                \
    })
#define NESTS true
#define GO(call) return hole_exit()
#define JUMP() return hole_jump()

/* The stitcher counts edges itself, and keeps a tally only while it cannot overflow. */
#define COUNT_EDGE(edge) (void)0
#define COUNT_UP(member) __asm__ volatile("incw hole_tally + %c0" : : "i"(offsetof(struct op, member)) : "cc")

#define TEMPLATE(function, ...) \
    uint64_t function(void);    \
    uint64_t function(void)     \
    {                           \
        __VA_ARGS__;            \
        return hole_next();     \
    }

#define TO_ENTRY false
#define CHECKS_NULL true
#define OP(name, size, ...) TEMPLATE(plain_##name, __VA_ARGS__)
#include "interp/operations.def"

#undef TO_ENTRY
#define TO_ENTRY true
#define OP(name, size, ...)
#define CALL_OP(name, ...) TEMPLATE(to_entry_##name, __VA_ARGS__)
#include "interp/operations.def"

#undef CHECKS_NULL
#define CHECKS_NULL false
#define OP(name, size, ...)
#define CALL_OP(name, ...) TEMPLATE(not_null_to_entry_##name, __VA_ARGS__)
#include "interp/operations.def"

#undef TO_ENTRY
#define TO_ENTRY false
#define OP(name, size, ...) TEMPLATE(not_null_##name, __VA_ARGS__)
#include "interp/operations.def"
