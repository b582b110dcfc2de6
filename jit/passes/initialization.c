/* Allocation is bound by its stores, so a new object gets as few as may be. It is young until something collects, so
 * they need no card. And until anything else can see it, they need no fence, they may be gathered into whole words,
 * and what they fill need not be zeroed first. */
#include "jit/passes/passes.h"

#include "jit/steps.h"
#include "runtime/model/intrinsics.h"

enum { WORD_BYTES = 8, MAX_WORDS = 16, WORDS_PER_VECTOR = 2, WHOLE_WORD = 0xFF };

struct word {
    struct node *stores[WORD_BYTES];
    unsigned store_count;
    unsigned stored_bytes; /* a bit for each */
    bool is_floating;      /* such stores stay as they are, since their values are in other registers */
};

struct contents {
    struct node *object;
    int64_t start, word_count; /* past the header */
    struct word words[MAX_WORDS];
};

static bool stores_into(const struct node *node, const struct node *object)
{
    return node->operation == JOB_STORE && node_origin(node->inputs[0]) == object;
}

/* From this node on, and into the blocks that only it leads to. */
static void drop_card_marks(const struct node *object, struct node *node)
{
    const struct block *block = node->block;
    for (; node; node = node->next) {
        if (node_effects(node) & JOB_COLLECTS)
            return;
        if (stores_into(node, object))
            node->flags &= ~(uint32_t)JOB_CARD_MARK;
    }
    FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
        if (successor->predecessor_count == 1)
            drop_card_marks(object, successor->first);
}

static bool makes_object(const struct node *node)
{
    const struct method *callee = node->operation == JOB_CALL ? node_as_method(node->inputs[0]) : NULL;
    return node_is_allocation(node) || (callee && callee->intrinsic == INTRINSIC_object_clone);
}

static bool may_publish(const struct node *node, const struct node *object)
{
    uint32_t index = 0;
    switch (node->operation) {
    case IR_REFINE:
    case IR_CLASS_OF:
    case JOB_GUARD:
    case JOB_BRANCH: return false;
    case JOB_LOAD:
    case JOB_STORE: index = 1; break;
    default: break;
    }
    for (; index < node->input_count; index++)
        if (node->inputs[index] && node_origin(node->inputs[index]) == object)
            return true;
    return false;
}

/* Whether one path leads from the making of the object to the store, and nothing on it lets another thread see that. */
static bool is_private_at(const struct node *store)
{
    const struct node *object = node_origin(store->inputs[0]), *node = store;
    if (!makes_object(object))
        return false;
    while (node != object && !may_publish(node, object) && (node->previous || node->block->predecessor_count == 1))
        node = node->previous ?: node->block->predecessors[0]->last;
    return node == object;
}

/* The store still has to come before the one that publishes the object. */
static void drop_fence(struct graph *graph, struct node *store)
{
    store->flags &= ~(uint32_t)JOB_VOLATILE;
    graph_move_before(graph, store->next);
    ADD_NODE(graph, JOB_FENCE, JOB_VOID, .flags = NODE_STORES_ONLY);
}

static bool add_store(struct contents *contents, struct node *store)
{
    int64_t offset = store->number - contents->start, size_bytes = 1 << memory_shift(store->detail);
    if (store->inputs[1] || offset < 0 || offset >= contents->word_count * WORD_BYTES || offset % size_bytes)
        return false;
    struct word *word = &contents->words[offset / WORD_BYTES];
    unsigned bytes = ((1U << size_bytes) - 1) << offset % WORD_BYTES;
    if (word->stored_bytes & bytes)
        return false;
    word->stores[word->store_count++] = store;
    word->stored_bytes |= bytes;
    word->is_floating |= node_is_floating(store->inputs[2]);
    return true;
}

static bool cannot_see(const struct node *node, const struct node *object)
{
    if (node->operation == IR_REFINE || node->operation == IR_ANCHOR || node->operation == JOB_FENCE)
        return true;
    for (uint32_t index = 0; index < node->input_count; index++)
        if (node->inputs[index] && node_origin(node->inputs[index]) == object)
            return false;
    return node_is_pure(node) || node->operation == JOB_LOAD || node->operation == JOB_STORE;
}

/* Gives the first node that may see the object. */
static struct node *gather_stores(struct contents *contents)
{
    struct node *node = contents->object->next;
    while (stores_into(node, contents->object) ? add_store(contents, node) : cannot_see(node, contents->object))
        node = node->next;
    return node;
}

static bool needs_zero(const struct word *word)
{
    return !word->store_count || (word->is_floating && word->stored_bytes != WHOLE_WORD);
}

/* Where it belongs in its word, with zeros round it. */
static struct node *stored_bits(struct graph *graph, const struct node *store)
{
    struct node *value = node_current(store->inputs[2]);
    if (store->detail < JOB_I32)
        value = graph_binary(graph, JOB_AND, value, graph_int(graph, (1 << (8 << memory_shift(store->detail))) - 1));
    if (node_is_constant(value))
        value = graph_long(graph, value->type == JOB_LONG ? value->number : (uint32_t)value->number);
    else if (value->type != JOB_LONG)
        value = graph_place(graph, &(struct node){.operation = JOB_BITS, .type = JOB_LONG, INPUTS(value)});
    return graph_binary(graph, JOB_SHL, value, graph_int(graph, (int32_t)(store->number % WORD_BYTES * 8)));
}

static void store_word(struct graph *graph, const struct contents *contents, const struct word *word, struct node *bits)
{
    /* Any alias class will do between the allocation and the fence, unless other stores go to the same word. */
    ADD_NODE(graph, JOB_STORE, JOB_VOID, INPUTS(contents->object, NULL, bits), .detail = JOB_I64,
             .index = word->is_floating ? ALIAS_ANY : ALIAS_FIRST_ARRAY + JOB_I64,
             .number = contents->start + (word - contents->words) * WORD_BYTES);
}

static void merge_stores(struct graph *graph, const struct contents *contents, const struct word *word)
{
    struct node *bits = graph_long(graph, 0);
    for (unsigned index = 0; index < word->store_count; index++) {
        bits = graph_binary(graph, JOB_OR, bits, stored_bits(graph, word->stores[index]));
        node_remove(word->stores[index]);
    }
    if (contents->object->flags & JOB_UNZEROED || !node_is(bits, 0))
        store_word(graph, contents, word, bits);
}

static void initialize_by_words(struct graph *graph, struct node *object, int64_t start, int64_t size_bytes)
{
    struct contents contents = {.object = object, .start = start, .word_count = (size_bytes - start) / WORD_BYTES};
    if (contents.word_count > MAX_WORDS)
        return;
    struct node *end = gather_stores(&contents);
    const struct word *words = contents.words, *words_end = words + contents.word_count;
    int64_t zero_count = 0;
    for (const struct word *word = words; word < words_end; word++)
        zero_count += needs_zero(word);
    if (zero_count * WORDS_PER_VECTOR <= contents.word_count)
        object->flags |= JOB_UNZEROED;

    graph_move_before(graph, object->next);
    for (const struct word *word = words; word < words_end; word++)
        if (object->flags & JOB_UNZEROED && needs_zero(word))
            store_word(graph, &contents, word, graph_long(graph, 0));
    graph_move_before(graph, end);
    for (const struct word *word = words; word < words_end; word++)
        if (word->store_count && !word->is_floating)
            merge_stores(graph, &contents, word);
    ADD_NODE(graph, JOB_FENCE, JOB_VOID, .flags = NODE_STORES_ONLY);
}

/* Says whether the first thing that happens to the array is a copy into the whole of it, and makes that a step. Only a
 * copy that cannot decline gives no result. */
static bool fill_by_step(struct node *array)
{
    struct node *copy = array->next;
    while (cannot_see(copy, array))
        copy = copy->next;
    if (copy->operation != JOB_CALL_LEAF || copy->index != INTRINSIC_system_arraycopy || copy->type != JOB_VOID ||
        node_origin(copy->inputs[2]) != array || node_current(copy->inputs[4]) != node_current(array->inputs[1]))
        return false;
    array->flags |= JOB_UNZEROED;
    struct node *operands[] = {copy->inputs[2], copy->inputs[3], copy->inputs[0], copy->inputs[1]};
    memcpy(copy->inputs, operands, sizeof operands);
    copy->detail = STEP_FILL_NEW;
    copy->shift = array->shift;
    return true;
}

static void trim(struct graph *graph, struct node *object)
{
    drop_card_marks(object, object->next);
    if (object->operation == JOB_NEW)
        initialize_by_words(graph, object, OBJECT_FIELDS_OFFSET, object->number);
    else if (!(object->flags & JOB_UNZEROED) && !fill_by_step(object) && node_is_constant(object->inputs[1]) &&
             object->inputs[1]->number >= 0)
        initialize_by_words(graph, object, ARRAY_DATA_OFFSET,
                            (int64_t)array_size_bytes(object->shift, (int32_t)object->inputs[1]->number));
}

void graph_trim_initialization(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        for (struct node *node = block->first; node; node = node->next)
            if (node->operation == JOB_STORE && node->flags & JOB_VOLATILE && is_private_at(node))
                drop_fence(graph, node);
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        for (struct node *node = block->first; node; node = node->next)
            if (node_is_allocation(node))
                trim(graph, node);
}
