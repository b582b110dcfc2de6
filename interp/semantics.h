/* interp/semantics.h: the words in which operations.def is written.
 *
 * Whoever includes this first says how an operation reaches its operands and what follows it:
 *
 *     THIS              the operation, for the members that change while it is in use
 *     REGISTER(member)  the register that a member names
 *     FIXED(member)     a member that never changes once the handler is set
 *     SIGNED(member)    the same, for 16 bits with a sign
 *     COUNT_EDGE(edge)  count one of a branch's edges
 *     COUNT_UP(member)  count in a member of 16 bits
 *     CHECKS_NULL       false if register b is known not to be null
 *     NESTS             whether a call uses the machine's call and return, whose target is then always predicted
 *     TO_ENTRY          whether a call expects a callee that is not interpreted
 *     JUMP()            go to the operation at distance jump
 *     GO(call)          leave by a tail call that expects ip to be this operation */
#pragma once

#include "gc/barrier.h"
#include "gc/heap.h"
#include "interp/machine.h"
#include "interp/slow_paths.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/monitor.h"

#include <emmintrin.h>
#include <math.h>

#define A REGISTER(a)
#define B REGISTER(b)
#define C REGISTER(c)
#define D REGISTER(d)
#define E REGISTER(e)

/* type is a member of union value. */
#define RESULT(type, expression) set_##type(&A, expression)
static ALWAYS_INLINE void set_bits(union value *value, uint64_t bits) { value->bits = bits; }
static ALWAYS_INLINE void set_i(union value *value, int32_t i) { value->bits = (uint32_t)i; }
static ALWAYS_INLINE void set_j(union value *value, int64_t j) { value->j = j; }
static ALWAYS_INLINE void set_d(union value *value, double d) { value->d = d; }
static ALWAYS_INLINE void set_f(union value *value, float f) { set_i(value, (union value){.f = f}.i); }
static ALWAYS_INLINE void set_ref(union value *value, ref_t ref) { value->bits = ref; }

#define UNLESS(condition, operation) \
    if (unlikely(!(condition)))      \
    GO(handler_##operation())

/* Register b, which must not be null. */
#define OBJECT                                      \
    ({                                              \
        ref_t used = B.ref;                         \
        UNLESS(!CHECKS_NULL || used, NULL_POINTER); \
        used;                                       \
    })

#define FIXED_CLASS ((struct klass *)low_address(FIXED(x)))

#define BRANCH_IF(condition)    \
    if (condition) {            \
        COUNT_EDGE(EDGE_TAKEN); \
        JUMP();                 \
    }                           \
    COUNT_EDGE(EDGE_NOT_TAKEN)

/* The hardware gives the least integer for whatever does not fit. */
#define SATURATED(converted, number, least, greatest) \
    (likely((converted) != (least)) ? (converted) : isnan(number) ? 0 : signbit(number) ? (least) : (greatest))

static ALWAYS_INLINE int32_t double_to_int(double number)
{
    return SATURATED(_mm_cvttsd_si32(_mm_set_sd(number)), number, INT32_MIN, INT32_MAX);
}

static ALWAYS_INLINE int64_t double_to_long(double number)
{
    return SATURATED(_mm_cvttsd_si64(_mm_set_sd(number)), number, INT64_MIN, INT64_MAX);
}

/* How each kind of field or element is stored. */
static ALWAYS_INLINE void store_BOOLEAN(void *place, union value value) { *(int8_t *)place = (int8_t)(value.i & 1); }
static ALWAYS_INLINE void store_8(void *place, union value value) { *(int8_t *)place = (int8_t)value.i; }
static ALWAYS_INLINE void store_16(void *place, union value value) { *(int16_t *)place = (int16_t)value.i; }
static ALWAYS_INLINE void store_32(void *place, union value value) { *(int32_t *)place = value.i; }
static ALWAYS_INLINE void store_64(void *place, union value value) { *(int64_t *)place = value.j; }
static ALWAYS_INLINE void store_REF(void *place, union value value) { ref_store(place, value.ref); }

/* A locked no-op on the stack orders stores before loads at a fraction of mfence's cost. */
static ALWAYS_INLINE void store_fence(void) { __asm__ volatile("lock addl $0, -64(%%rsp)" ::: "memory", "cc"); }

static ALWAYS_INLINE bool tlab_has_room(size_t size_bytes)
{
    return (uintptr_t)self->tlab.top + size_bytes + CLEARING_BYTES <= (uintptr_t)self->tlab.end;
}

static ALWAYS_INLINE ref_t allocate_cleared(low_t klass, size_t size_bytes, bool is_small)
{
    char *object = self->tlab.top, *end = object + size_bytes, *block = object + OBJECT_FIELDS_OFFSET;
    self->tlab.top = end;
    ((union object_header *)object)->word = klass;
    do {
        memset(block, 0, CLEARING_BYTES);
        block += CLEARING_BYTES;
        /* Keeps this from becoming a call to memset. */
        __asm__("" : "+r"(block));
    } while (!is_small && block < end);
    return ref_from(object);
}

static ALWAYS_INLINE bool in_display(ref_t object, uintptr_t depth, low_t super)
{
    return object_class(object)->display[depth] == super;
}

static ALWAYS_INLINE bool is_instance(ref_t object, const struct klass *super)
{
    return class_is_subtype(object_class(object), super);
}

static ALWAYS_INLINE struct switch_case *find_case(const struct op *op, int32_t key)
{
    struct switch_case *cases = switch_cases(op), *found = cases;
    for (uint32_t left = op->y; left > 1; left -= left / 2)
        if (found[left / 2].key <= key)
            found += left / 2;
    return found->key == key ? found : cases + op->y;
}

static ALWAYS_INLINE uint64_t take_case(const struct op *op, struct switch_case *chosen)
{
    if (unlikely(chosen->count < COUNT_FULL))
        chosen->count++;
    ip = op_at(op, chosen->jump);
    return dispatch();
}

/* Whatever a machine register happens to hold. */
static ALWAYS_INLINE uint64_t unspecified(void)
{
    uint64_t anything; // NOLINT(cppcoreguidelines-init-variables)
    __asm__ volatile("" : "=r"(anything));
    return anything;
}

/* Copies the first arguments into the callee's registers. */
#define PLACE_ARGUMENTS(count)                 \
    ({                                         \
        union value *placed = &REGISTER(base); \
        if ((count) > 0)                       \
            placed[0] = B;                     \
        if ((count) > 1)                       \
            placed[1] = C;                     \
        if ((count) > 2)                       \
            placed[2] = D;                     \
        if ((count) > 3)                       \
            placed[3] = E;                     \
        placed;                                \
    })

/* The arguments are the first count operands and then the callee's registers or, if count is PLACED, all in those. */
#define PLACED (-1)
#define CALLEE_REGISTER(position) (&REGISTER(base))[position]
#define ARGUMENT(count, position, operand) \
    ((count) == PLACED ? CALLEE_REGISTER(position).bits : (count) > (position) ? (operand).bits : unspecified())

/* For a method whose arguments all fit in machine registers. */
#define CALL_ENTRY(entry, method, count)                                                                    \
    entry_function(entry)(                                                                                  \
        method, ARGUMENT(count, 0, B), ARGUMENT(count, 1, C), ARGUMENT(count, 2, D), ARGUMENT(count, 3, E), \
        (count) == PLACED || (count) == CALL_OPERANDS ? CALLEE_REGISTER(CALL_OPERANDS).bits : unspecified())

#define CALL_SLOWLY(count) \
    GO((count) == PLACED ? transfer_call_with_arguments_placed(callee_method(callee)) : transfer_call(callee))

#define CALL(target, count)                                                                    \
    low_t callee = target;                                                                     \
    if (unlikely((callee & CALLEE_IS_METHOD) != TO_ENTRY) || !stack_has_room(&REGISTER(base))) \
        CALL_SLOWLY(count);                                                                    \
    uint64_t returned = 0;                                                                     \
    if (TO_ENTRY) {                                                                            \
        struct method *called = low_address(callee - CALLEE_IS_METHOD);                        \
        low_t entry = load_acquire(&called->entry);                                            \
        if (unlikely(entry == STUB_ENTRY(STUB_INTERPRETER)))                                   \
            CALL_SLOWLY(count);                                                                \
        stop_in_call(THIS, &REGISTER(base));                                                   \
        returned = CALL_ENTRY(entry, called, count);                                           \
    } else if (NESTS) {                                                                        \
        if (!c_stack_has_room())                                                               \
            CALL_SLOWLY(count);                                                                \
        returned = enter_frame(THIS, PLACE_ARGUMENTS(count), callee, FRAME_IS_NESTED);         \
        fp = (union value *)((char *)fp - ((char *)&REGISTER(base) - (char *)fp));             \
    } else {                                                                                   \
        return enter_frame(THIS, PLACE_ARGUMENTS(count), callee, 0);                           \
    }                                                                                          \
    if (unlikely(self->exception))                                                             \
        return transfer_unwind();                                                              \
    RESULT(bits, returned)

#define LEAVE_FRAME(result)                                 \
    if (!(registers_frame(fp)->data & FRAME_IS_NESTED))     \
        GO(return_to(registers_frame(fp)->caller, result)); \
    return result

/* The receiver, if it is of the one class that this call has met. */
#define USUAL_RECEIVER()                                                     \
    ({                                                                       \
        ref_t usual = OBJECT;                                                \
        if (unlikely(object_header(usual)->klass != load_acquire(&THIS->x))) \
            GO(transfer_missed_receiver());                                  \
        COUNT_UP(count);                                                     \
        usual;                                                               \
    })
