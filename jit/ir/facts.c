/* Asks recorded questions again, and puts facts into words. */
#include "jit/ir/questions.h"

#include "runtime/base/containers.h"

#include <inttypes.h>
#include <stdio.h>

enum outcome { FACT_HOLDS, FACT_UNKNOWN, FACT_BROKEN };

static bool is_available(const struct binding *bindings, uint16_t index)
{
    return index == BINDING_NONE || bindings[index].bound;
}

static union value value_of(const struct binding *bindings, uint16_t index)
{
    return index == BINDING_NONE ? (union value){0} : bindings[index].value;
}

/* Leaves in *result what the fact's result must be bound to. */
static enum outcome judge(const struct fact *fact, const struct binding *bindings, union value *result)
{
    const struct question_info *info = &question_info[fact->question];
    struct reply reply =
        question_ask(fact->question, value_of(bindings, fact->subject), value_of(bindings, fact->other), fact->detail);
    if (reply.status != REPLY_GIVEN)
        return reply.status == REPLY_NEVER ? FACT_BROKEN : FACT_UNKNOWN;
    bool same = reply.answer == fact->answer && reply.has_result == (fact->result != BINDING_NONE);
    if (same && reply.has_result && bindings[fact->result].bound)
        same = binding_bits(info->result, bindings[fact->result].value) == reply.result.bits;
    *result = reply.result;
    return same ? FACT_HOLDS : info->nature == QUESTION_SETTLES ? FACT_UNKNOWN : FACT_BROKEN;
}

bool fact_still_holds(const struct fact *fact, const struct binding *bindings)
{
    union value result;
    return judge(fact, bindings, &result) == FACT_HOLDS;
}

/* The values that are bound, in an open-addressed table, to keep bindings one to one. */
struct taken_values {
    uint64_t *slots;
    uint32_t mask;
};

/* False if it was taken already. */
static bool take(struct taken_values *taken, unsigned kind, union value value)
{
    if (kind == BINDING_NUMBER)
        return true;
    uint64_t key = binding_bits(kind, value) << 3 | kind;
    uint32_t slot = (uint32_t)(key * 0x9E3779B97F4A7C15 >> 40);
    while (taken->slots[slot &= taken->mask] && taken->slots[slot] != key)
        slot++;
    bool fresh = !taken->slots[slot];
    taken->slots[slot] = key;
    return fresh;
}

static enum outcome bind_fact(const struct fact *fact, struct binding *bindings, struct taken_values *taken)
{
    if (!is_available(bindings, fact->subject) || !is_available(bindings, fact->other))
        return FACT_UNKNOWN;
    union value result;
    enum outcome outcome = judge(fact, bindings, &result);
    if (outcome != FACT_HOLDS || is_available(bindings, fact->result))
        return outcome;
    if (!take(taken, question_info[fact->question].result, result))
        return FACT_BROKEN;
    bindings[fact->result] = (struct binding){.value = result, .bound = true};
    return FACT_HOLDS;
}

struct fact_verdict facts_bind(const struct facts *facts, struct code *root, struct binding *bindings, uint64_t wanted)
{
    union value ignored;
    uint32_t obstacle = bindings[BINDING_ROOT].obstacle;
    if (obstacle && judge(&facts->facts[obstacle], bindings, &ignored) == FACT_UNKNOWN)
        return (struct fact_verdict){0};
    bindings[BINDING_ROOT] = (struct binding){.value = pointer_value(root), .bound = true};
    /* Every other question about the root takes its bytecode on trust, and fact 0 vouches for that. */
    if (judge(&facts->facts[0], bindings, &ignored) != FACT_HOLDS)
        return (struct fact_verdict){.broken = wanted};

    uint32_t capacity = 4U << (31 - __builtin_clz(facts->binding_count));
    AUTO_FREE uint64_t *slots = checked_calloc(capacity, sizeof *slots);
    struct taken_values taken = {slots, capacity - 1};
    for (uint32_t index = 0; index < facts->binding_count; index++)
        if (bindings[index].bound)
            take(&taken, facts->binding_kinds[index], bindings[index].value);

    /* A group may use what another binds, so an unwanted fact is asked too while its result is unbound. A second
     * round serves facts whose subject was bound further down. */
    uint64_t unknown = 0, broken = 0;
    for (bool again = true; again;) {
        bool skipped = false;
        again = false;
        unknown = 0;
        for (const struct fact *fact = facts->facts; fact < facts->facts + facts->fact_count; fact++) {
            bool had_result = is_available(bindings, fact->result);
            if (!(fact->groups & wanted & ~broken) && had_result)
                continue;
            enum outcome outcome = bind_fact(fact, bindings, &taken);
            bool askable = is_available(bindings, fact->subject) && is_available(bindings, fact->other);
            if (outcome != FACT_HOLDS && askable && fact->groups & wanted & 1) {
                bindings[BINDING_ROOT].obstacle = (uint32_t)(fact - facts->facts);
                return (struct fact_verdict){.broken = outcome == FACT_BROKEN ? wanted : wanted & broken};
            }
            unknown |= outcome == FACT_UNKNOWN ? fact->groups : 0;
            broken |= outcome == FACT_BROKEN ? fact->groups : 0;
            skipped |= !askable;
            again |= skipped && !had_result && outcome == FACT_HOLDS;
        }
        again &= (unknown & wanted & ~broken) != 0;
    }
    return (struct fact_verdict){wanted & ~unknown & ~broken, wanted & broken};
}

void binding_print(FILE *out, const struct facts *facts, uint16_t index, const struct binding *bindings)
{
    static const char *const kinds[] = {"code", "method", "class", "object", "number"};
    if (index == BINDING_NONE) {
        fputs("null", out);
        return;
    }
    unsigned kind = facts->binding_kinds[index];
    const void *pointer = bindings && bindings[index].bound ? value_pointer(bindings[index].value) : NULL;
    if (!pointer || kind == BINDING_OBJECT || kind == BINDING_NUMBER) {
        fprintf(out, "%s %u", kinds[kind], index);
        return;
    }
    const struct method *method = kind == BINDING_CODE ? ((const struct code *)pointer)->method : pointer;
    AUTO_FREE char *name = class_external_name(kind == BINDING_CLASS ? pointer : method->holder);
    fputs(name, out);
    if (kind != BINDING_CLASS)
        fprintf(out, ".%s", method->name->text);
}

void fact_print(FILE *out, const struct facts *facts, uint32_t index, const struct binding *bindings)
{
    const struct fact *fact = &facts->facts[index];
    for (const char *at = question_info[fact->question].description; *at; at++) {
        if (*at != '$')
            fputc(*at, out);
        else if (*++at == 'd')
            fprintf(out, "%" PRIu64, fact->detail);
        else
            binding_print(out, facts, *at == 's' ? fact->subject : *at == 'o' ? fact->other : fact->result, bindings);
    }
}
