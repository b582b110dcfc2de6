/* The least and the greatest value that an integer node can have. */
#include "jit/ir/fold.h"

typedef __int128 wide;

struct range range_of_type(enum job_type type)
{
    return type == JOB_INT ? (struct range){INT32_MIN, INT32_MAX} : (struct range){INT64_MIN, INT64_MAX};
}

struct range range_of_memory(enum job_memory memory)
{
    switch (memory) {
    case JOB_I8: return (struct range){INT8_MIN, INT8_MAX};
    case JOB_U8: return (struct range){0, UINT8_MAX};
    case JOB_I16: return (struct range){INT16_MIN, INT16_MAX};
    case JOB_U16: return (struct range){0, UINT16_MAX};
    default: return range_of_type(type_of_memory(memory));
    }
}

static int64_t saturated(wide value)
{
    return value < INT64_MIN ? INT64_MIN : value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

struct range range_shifted(struct range range, int32_t addend)
{
    return (struct range){saturated((wide)range.low + addend), saturated((wide)range.high + addend)};
}

/* A result that may wrap may be anything. */
static struct range unless_wrapping(struct range all, wide low, wide high)
{
    return low < all.low || high > all.high ? all : (struct range){(int64_t)low, (int64_t)high};
}

static struct range range_of_product(struct range all, struct range left, struct range right)
{
    wide corners[] = {(wide)left.low * right.low, (wide)left.low * right.high, (wide)left.high * right.low,
                      (wide)left.high * right.high};
    wide low = corners[0], high = corners[0];
    for (size_t index = 1; index < COUNT_OF(corners); index++) {
        low = corners[index] < low ? corners[index] : low;
        high = corners[index] > high ? corners[index] : high;
    }
    return unless_wrapping(all, low, high);
}

static struct range range_of_shift(const struct node *node, struct range all, struct range value)
{
    const struct node *count = node->inputs[1];
    if (!node_is_constant(count))
        return node->operation != JOB_SHL && value.low >= 0 ? (struct range){0, value.high} : all;
    int bits = (int)count->number & shift_mask(node->type);
    if (node->operation == JOB_SHL)
        return unless_wrapping(all, value.low * ((wide)1 << bits), value.high * ((wide)1 << bits));
    if (node->operation == JOB_SHR || value.low >= 0 || bits == 0)
        return (struct range){value.low >> bits, value.high >> bits};
    return (struct range){0, all.high >> (bits - 1)};
}

static struct range range_of_binary(const struct node *node, struct range all)
{
    struct range left = node->inputs[0]->range, right = node->inputs[1]->range;
    switch (node->operation) {
    case JOB_ADD: return unless_wrapping(all, (wide)left.low + right.low, (wide)left.high + right.high);
    case JOB_SUB: return unless_wrapping(all, (wide)left.low - right.high, (wide)left.high - right.low);
    case JOB_MUL: return range_of_product(all, left, right);
    case JOB_UNSIGNED_DIV:
    case JOB_DIV:
        return left.low >= 0 && right.low >= 0 ? (struct range){0, left.high / (right.low ? right.low : 1)} : all;
    case JOB_UNSIGNED_REM: return right.low >= 0 && right.high > 0 ? (struct range){0, right.high - 1} : all;
    case JOB_REM: {
        int64_t bound = right.low >= 0 && right.high > 0 ? right.high - 1 : all.high;
        return (struct range){left.low >= 0 ? 0 : -bound, bound};
    }
    case JOB_AND:
        if (left.low >= 0 && right.low >= 0)
            return (struct range){0, range_meet(left, right).high};
        return left.low >= 0 ? (struct range){0, left.high} : right.low >= 0 ? (struct range){0, right.high} : all;
    case JOB_OR:
    case JOB_XOR:
        if (left.low < 0 || right.low < 0)
            return all;
        return (struct range){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(left.high | right.high | 1)))};
    case JOB_MIN: return (struct range){range_join(left, right).low, range_meet(left, right).high};
    case JOB_MAX: return (struct range){range_meet(left, right).low, range_join(left, right).high};
    default: return range_of_shift(node, all, left);
    }
}

struct range range_compute(const struct node *node)
{
    struct range all = range_of_type(node->type);
    switch (node->operation) {
    case JOB_ADD:
    case JOB_SUB:
    case JOB_MUL:
    case JOB_DIV:
    case JOB_REM:
    case JOB_UNSIGNED_DIV:
    case JOB_UNSIGNED_REM:
    case JOB_AND:
    case JOB_OR:
    case JOB_XOR:
    case JOB_MIN:
    case JOB_MAX:
    case JOB_SHL:
    case JOB_SHR:
    case JOB_USHR: return range_of_binary(node, all);
    case JOB_NEG: return unless_wrapping(all, -(wide)node->inputs[0]->range.high, -(wide)node->inputs[0]->range.low);
    case JOB_ABS: return node->inputs[0]->range.low > all.low ? (struct range){0, all.high} : all;
    case JOB_BIT_COUNT:
    case JOB_LEADING_ZEROS:
    case JOB_TRAILING_ZEROS: return (struct range){0, node->inputs[0]->type == JOB_INT ? 32 : 64};
    case JOB_CONVERT:
        return node_is_integer(node->inputs[0]) && range_within(node->inputs[0]->range, all) ? node->inputs[0]->range
                                                                                             : all;
    case JOB_NARROW:
    case JOB_LOAD: return range_of_memory(node->detail);
    case JOB_COMPARE:
    case JOB_IS_SUBTYPE: return (struct range){0, 1};
    case JOB_LANES_TEST: return (struct range){0, (1 << lanes_count(node->index)) - 1};
    case JOB_COMPARE3: return (struct range){-1, 1};
    case JOB_SELECT: return range_join(node->inputs[2]->range, node->inputs[3]->range);
    case IR_LENGTH: return (struct range){0, INT32_MAX - 2};
    case IR_CLASS_OF: return (struct range){1, INT32_MAX};
    default: return all;
    }
}

static enum truth truth_of(bool always, bool never) { return always ? ALWAYS_TRUE : never ? ALWAYS_FALSE : UNDECIDED; }

enum truth ranges_decide(enum job_condition condition, struct range left, struct range right)
{
    if (condition & 1) {
        enum truth opposite = ranges_decide(condition ^ 1, left, right);
        return truth_of(opposite == ALWAYS_FALSE, opposite == ALWAYS_TRUE);
    }
    switch (condition) {
    case JOB_EQ:
        return truth_of(left.low == left.high && right.low == right.high && left.low == right.low,
                        left.high < right.low || left.low > right.high);
    case JOB_LT: return truth_of(left.high < right.low, left.low >= right.high);
    case JOB_GT: return ranges_decide(JOB_LT, right, left);
    case JOB_ABOVE: return ranges_decide(JOB_BELOW, right, left);
    default:
        if (right.low < 0)
            return UNDECIDED;
        return left.low >= 0 ? ranges_decide(JOB_LT, left, right) : truth_of(false, left.high < 0);
    }
}
