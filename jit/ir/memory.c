#include "jit/ir/memory.h"

#include "jit/ir/fold.h"
#include "runtime/model/well_known.h"

static uint64_t alias_bit(uint64_t alias)
{
    return 1ULL << (alias < ALIAS_FIRST_FIELD ? alias : ALIAS_FIRST_FIELD + alias % (64 - ALIAS_FIRST_FIELD));
}

static bool acquires(const struct node *node)
{
    switch (node->operation) {
    case JOB_LOAD: return node->flags & JOB_VOLATILE;
    case JOB_FENCE: return !(node->flags & NODE_STORES_ONLY);
    case JOB_CALL: return !(node->flags & (NODE_WRITES_ARRAYS | NODE_NO_WRITES)) && !node_is_pure(node);
    case JOB_COMPARE_EXCHANGE:
    case JOB_EXCHANGE:
    case JOB_FETCH_ADD: return true;
    case JOB_NEW:
    case JOB_NEW_ARRAY:
    case JOB_NEW_MULTI_ARRAY:
    case JOB_POLL:
    case JOB_NEW_EXCEPTION:
    case IR_BOX: return false;
    default: return node_effects(node) & JOB_COLLECTS;
    }
}

void writes_add(struct writes *writes, const struct node *node)
{
    writes->collects |= node_effects(node) & JOB_COLLECTS;
    if (acquires(node)) {
        writes->acquires = writes->anything = true;
    } else if (node->operation == JOB_STORE || node->operation == JOB_STORE_IF) {
        writes->aliases |= alias_bit(node->index);
        writes->anything |= node->index == ALIAS_ANY || node->flags & JOB_VOLATILE;
    } else if (node->operation == JOB_CALL || node->operation == JOB_CALL_LEAF) {
        if (node->flags & NODE_WRITES_ARRAYS)
            writes->aliases |= alias_bit(ALIAS_FIRST_FIELD - 1) * 2 - alias_bit(ALIAS_FIRST_ARRAY);
        else
            writes->anything |= !node_is_pure(node) && !(node->flags & NODE_NO_WRITES);
    }
}

bool writes_affect(struct writes writes, const struct node *access)
{
    if (access->index == ALIAS_IMMUTABLE)
        return false;
    if (access->index == ALIAS_ANY)
        return writes.anything || writes.aliases;
    return writes.aliases & alias_bit(access->index) || (writes.anything && !(access->flags & NODE_TRUSTED));
}

static bool same_element(const struct node *one, const struct node *other)
{
    return node_current(one->inputs[1]) == node_current(other->inputs[1]) && one->shift == other->shift;
}

static bool same_place(const struct node *one, const struct node *other)
{
    return one->index == other->index && one->number == other->number && one->detail == other->detail &&
           same_element(one, other) && same_base(one, other);
}

static bool may_overlap(const struct node *store, const struct node *access)
{
    if (store->index != access->index)
        return access->index == ALIAS_ANY;
    bool apart = store->number + (1 << memory_shift(store->detail)) <= access->number ||
                 access->number + (1 << memory_shift(access->detail)) <= store->number;
    if (store->inputs[0]->type != JOB_REF || access->inputs[0]->type != JOB_REF)
        return true;
    struct test same_object = {JOB_EQ, node_current(store->inputs[0]), node_current(access->inputs[0]), false};
    return !(apart && same_element(store, access)) && test_decide(same_object) != ALWAYS_FALSE;
}

static const struct memory_entry *find(const struct memory *memory, const struct node *access)
{
    for (uint32_t index = memory->count; index--;)
        if (same_place(memory->entries[index].access, access))
            return &memory->entries[index];
    return NULL;
}

struct node *value_as_stored(struct graph *graph, struct node *value, enum job_memory memory)
{
    return memory < JOB_I32 ? ADD_NODE(graph, JOB_NARROW, JOB_INT, INPUTS(value), .detail = memory) : value;
}

struct node *value_as_loaded(struct graph *graph, struct node *value, const struct node *load)
{
    /* An element's class follows from a check of its array, and no use of the value may move above that. */
    if (load->type == JOB_REF && load->ref.klass && load->ref.klass != classes.Object)
        return graph_refine(graph, node_current(value), (struct ref_type){.klass = load->ref.klass}, NULL);
    return value_as_stored(graph, value, load->detail);
}

/* Whether what the load's users take for granted about the element may rest on a check that the earlier access's value
 * does not: a store's own, or a cast of the array. The load's type need not show it, since a merge loses types. */
static bool rests_on_later_check(const struct node *load, const struct node *earlier)
{
    if (load->index != ALIAS_FIRST_ARRAY + JOB_REF32)
        return false;
    const struct ref_type *array = &load->inputs[0]->ref;
    if (array->exact && array->klass == classes.object_array)
        return false;
    return earlier->operation == JOB_STORE || object_last_cast(earlier->inputs[0]) != object_last_cast(load->inputs[0]);
}

struct node *memory_lookup(struct graph *graph, const struct memory *memory, struct node *load)
{
    const struct memory_entry *entry = load->flags & JOB_VOLATILE ? NULL : find(memory, load);
    if (!entry)
        return NULL;
    struct node *value = node_current(entry->value);
    if (!entry->stale) {
        if (node_origin(value)->block && rests_on_later_check(load, entry->access))
            value = ADD_NODE(graph, IR_REFINE, JOB_REF, INPUTS(value), .flags = NODE_KEPT, .ref = value->ref);
        return value_as_loaded(graph, value, load);
    }
    if (load->type == JOB_REF)
        load->ref.hint = value;
    return NULL;
}

static void remove_entry(struct memory *memory, uint32_t index)
{
    memmove(&memory->entries[index], &memory->entries[index + 1], (--memory->count - index) * sizeof *memory->entries);
}

/* A reference of known class stays as a hint, since most fields keep their first value's class. */
static void spoil(struct memory *memory, uint32_t index)
{
    struct memory_entry *entry = &memory->entries[index];
    struct node *value = node_current(entry->value);
    if (value->type == JOB_REF && (value->ref.exact || value->ref.hint || node_as_object(value)))
        entry->stale = true;
    else
        remove_entry(memory, index);
}

void memory_forget(struct memory *memory, struct writes writes)
{
    memory->valid &= !writes.collects;
    memory->may_be_outdated |= writes.acquires && !memory->valid;
    if (!writes.anything && !writes.aliases)
        return;
    for (uint32_t index = memory->count; index--;)
        if (writes_affect(writes, memory->entries[index].access))
            spoil(memory, index);
}

static void remember(struct memory *memory, struct node *access, struct node *value)
{
    const struct memory_entry *older = find(memory, access);
    if (older || memory->count == MEMORY_ENTRIES)
        remove_entry(memory, older ? (uint32_t)(older - memory->entries) : 0);
    memory->entries[memory->count++] = (struct memory_entry){access, value, false};
}

void memory_update(struct memory *memory, struct node *node)
{
    bool is_plain = !(node->flags & JOB_VOLATILE) && node->index != ALIAS_ANY;
    if (node->operation == JOB_LOAD && is_plain) {
        if (node->index != ALIAS_IMMUTABLE)
            remember(memory, node, node);
    } else if (node->operation == JOB_STORE && is_plain) {
        for (uint32_t index = memory->count; index--;)
            if (may_overlap(node, memory->entries[index].access))
                spoil(memory, index);
        remember(memory, node, node->inputs[2]);
    } else {
        memory_forget(memory, writes_of(node));
    }
}

void memory_intersect(struct memory *memory, const struct memory *other)
{
    memory->valid &= other->valid;
    memory->may_be_outdated |= other->may_be_outdated;
    for (uint32_t index = memory->count; index--;) {
        struct memory_entry *entry = &memory->entries[index];
        const struct memory_entry *twin = find(other, entry->access);
        if (twin && node_current(twin->value) == node_current(entry->value))
            entry->stale |= twin->stale;
        else
            spoil(memory, index);
    }
}
