#include "jit/passes/relations.h"

/* Bounds the time spent on a value that is compared everywhere. */
enum { MAX_SEARCHED = 40 };

struct relation {
    struct relation *older;
    struct block *block;
    enum job_condition condition;
    struct node *other, *guard;
};

/* How two values can compare: signed, then unsigned. */
enum outcome { SAME = 1, LESS_BELOW = 2, LESS_ABOVE = 4, GREATER_BELOW = 8, GREATER_ABOVE = 16, ANY_OUTCOME = 31 };

static unsigned outcomes_of(enum job_condition condition)
{
    static const uint8_t of_even[] = {SAME, LESS_BELOW | LESS_ABOVE, GREATER_BELOW | GREATER_ABOVE,
                                      LESS_BELOW | GREATER_BELOW, LESS_ABOVE | GREATER_ABOVE};
    return of_even[condition / 2] ^ (condition & 1 ? ANY_OUTCOME : 0);
}

struct relations relations_start(struct graph *graph) { return (struct relations){graph, ++graph->visit}; }

static struct relation *newest(const struct relations *relations, struct node *value)
{
    value = node_origin(value);
    return value->visit == relations->round ? value->scratch : NULL;
}

#define FOR_EACH_RELATION(name, relations, value)                                                                      \
    for (const struct relation *name = newest(relations, value), *name##_once = name; name##_once; name##_once = NULL) \
        for (int name##_left = MAX_SEARCHED; name && name##_left--; name = name->older)                                \
            if (block_dominates(name->block, (relations)->graph->block))

static void add_one_way(struct relations *relations, struct test test, struct node *guard)
{
    struct node *value = node_origin(test.left);
    if (node_is_constant(value))
        return;
    struct relation *relation = ARENA_NEW(&relations->graph->arena, struct relation, 1);
    *relation = (struct relation){newest(relations, value), relations->graph->block, test.condition,
                                  node_origin(test.right), guard};
    value->visit = relations->round;
    value->scratch = relation;
}

void relations_add(struct relations *relations, struct test test, struct node *guard)
{
    if (node_is_floating(test.left))
        return;
    add_one_way(relations, test, guard);
    add_one_way(relations, test_swap(test), guard);
}

static struct range narrowed(struct range range, enum job_condition condition, struct range other)
{
    struct range allowed = range;
    switch (condition) {
    case JOB_EQ: allowed = other; break;
    case JOB_NE: allowed.low += other.low == other.high && other.low == range.low && range.low < range.high; break;
    case JOB_LT: allowed.high = other.high - (other.high > INT64_MIN); break;
    case JOB_LE: allowed.high = other.high; break;
    case JOB_GT: allowed.low = other.low + (other.low < INT64_MAX); break;
    case JOB_GE: allowed.low = other.low; break;
    case JOB_BELOW: allowed = other.low >= 0 ? (struct range){0, other.high - 1} : range; break;
    case JOB_NOT_ABOVE: allowed = other.low >= 0 ? (struct range){0, other.high} : range; break;
    case JOB_ABOVE:
        allowed.low = range.low >= 0 && other.low < INT64_MAX ? (other.low > 0 ? other.low : 0) + 1 : range.low;
        break;
    default: break;
    }
    allowed = range_meet(range, allowed);
    return allowed.low <= allowed.high ? allowed : range;
}

struct range relations_range(struct relations *relations, struct node *value)
{
    struct range range = value->range;
    struct node *addend = value->operation == JOB_ADD && value->type == JOB_INT ? node_current(value->inputs[1]) : NULL;
    if (addend && node_is_constant(addend) && value->inputs[0]->operation != JOB_ADD) {
        struct range sum = relations_range(relations, node_current(value->inputs[0]));
        sum = (struct range){sum.low + addend->number, sum.high + addend->number};
        if (range_within(sum, range_of_type(JOB_INT)))
            range = narrowed(range, JOB_EQ, sum);
    }
    FOR_EACH_RELATION(relation, relations, value)
        range = narrowed(range, relation->condition, node_current(relation->other)->range);
    return range;
}

struct node *relations_constant(struct relations *relations, struct node *value)
{
    FOR_EACH_RELATION(relation, relations, value)
        if (relation->condition == JOB_EQ && !relation->other->block && !relation->other->forward)
            return relation->other;
    return value;
}

static unsigned direct_outcomes(struct relations *relations, struct node *left, struct node *right)
{
    unsigned possible = node_origin(left) == node_origin(right) ? SAME : ANY_OUTCOME;
    FOR_EACH_RELATION(relation, relations, left)
        if (node_current(relation->other) == node_origin(right))
            possible &= outcomes_of(relation->condition);
    return possible;
}

/* Whether value is limit minus a positive constant, which cannot wrap since the limit is not negative. */
static bool is_short_of(struct node *value, const struct node *limit)
{
    return value->operation == JOB_ADD && node_current(value->inputs[0]) == limit &&
           node_current(value->inputs[1])->range.high < 0;
}

/* limit is not negative. */
static bool at_most(struct relations *relations, struct node *value, struct node *limit)
{
    if (value->operation == JOB_MIN &&
        (node_current(value->inputs[0]) == limit || node_current(value->inputs[1]) == limit))
        return true;
    unsigned possible = direct_outcomes(relations, value, limit) & ~(unsigned)GREATER_BELOW;
    return is_short_of(value, limit) || !(possible & GREATER_ABOVE);
}

/* Whether 0 <= index < limit follows from how the index was computed, or in two steps. */
static bool is_in_bounds(struct relations *relations, struct node *index, struct range range, struct node *limit)
{
    for (uint32_t side = 0; index->operation == JOB_AND && side < 2; side++) {
        struct node *mask = node_current(index->inputs[side]);
        if (is_short_of(mask, limit) && relations_range(relations, mask).low >= 0)
            return true;
    }
    if (range.low < 0)
        return false;
    if (is_short_of(index, limit) || (index->operation == JOB_UNSIGNED_REM && node_current(index->inputs[1]) == limit))
        return true;
    FOR_EACH_RELATION(relation, relations, index) {
        struct node *middle = node_current(relation->other);
        bool is_less = relation->condition == JOB_LT || (relation->condition == JOB_BELOW && middle->range.low >= 0);
        if ((is_less && at_most(relations, middle, limit)) ||
            (relation->condition == JOB_LE && is_short_of(middle, limit)))
            return true;
    }
    return false;
}

enum truth relations_decide(struct relations *relations, struct test test, struct node **guard)
{
    enum truth truth = test_decide(test);
    if (truth != UNDECIDED || node_is_floating(test.left))
        return truth;
    FOR_EACH_RELATION(relation, relations, test.left)
        if (relation->condition == test.condition && node_current(relation->other) == node_origin(test.right))
            *guard = relation->guard;
    unsigned possible = direct_outcomes(relations, test.left, test.right), wanted = outcomes_of(test.condition);
    if (test.left->type != JOB_REF) {
        struct range left = relations_range(relations, test.left), right = relations_range(relations, test.right);
        truth = ranges_decide(test.condition, left, right);
        possible &= ~(unsigned)((left.low >= 0 ? LESS_ABOVE : 0) | (right.low >= 0 ? GREATER_BELOW : 0));
        if (truth == UNDECIDED && right.low >= 0 && is_in_bounds(relations, test.left, left, test.right))
            possible &= LESS_BELOW;
    }
    return truth != UNDECIDED      ? truth
           : !(possible & ~wanted) ? ALWAYS_TRUE
           : !(possible & wanted)  ? ALWAYS_FALSE
                                   : UNDECIDED;
}
