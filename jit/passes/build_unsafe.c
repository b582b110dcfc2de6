/* Unsafe's accesses, atomics and fences, as single operations. VarHandles and buffers come down to these. */
#include "jit/passes/builder.h"

#include "runtime/base/text.h"
#include "runtime/model/intrinsics.h"

enum access_kind {
    NO_ACCESS,
    GET,
    GET_VOLATILE,
    PUT,
    PUT_VOLATILE,
    PUT_RELEASE,
    SET_IF_EQUAL,
    SWAP_IF_EQUAL,
    SWAP,
    ADD
};

struct unsafe_access {
    uint8_t kind;
    char type;
};

/* clang-format off */
#define ROW(name, kind, type) [INTRINSIC_unsafe_##name] = {kind, type},
#define PLAIN(Type, type) \
    ROW(get##Type, GET, type) ROW(put##Type, PUT, type) \
    ROW(get##Type##Volatile, GET_VOLATILE, type) ROW(put##Type##Volatile, PUT_VOLATILE, type)
#define UNALIGNED(Type, type) ROW(get##Type##Unaligned, GET, type) ROW(put##Type##Unaligned, PUT, type)
#define ATOMIC(Type, type) \
    ROW(compareAndSet##Type, SET_IF_EQUAL, type) ROW(compareAndExchange##Type, SWAP_IF_EQUAL, type) \
    ROW(put##Type##Release, PUT_RELEASE, type) ROW(put##Type##Opaque, PUT_RELEASE, type) ROW(getAndSet##Type, SWAP, type)

static const struct unsafe_access ACCESSES[INTRINSIC_COUNT] = {
    PLAIN(Boolean, 'Z') PLAIN(Byte, 'B') PLAIN(Char, 'C') PLAIN(Short, 'S') PLAIN(Int, 'I') PLAIN(Long, 'J')
    PLAIN(Float, 'F') PLAIN(Double, 'D') PLAIN(Reference, 'L')
    UNALIGNED(Char, 'C') UNALIGNED(Short, 'S') UNALIGNED(Int, 'I') UNALIGNED(Long, 'J')
    ATOMIC(Int, 'I') ATOMIC(Long, 'J') ATOMIC(Reference, 'L')
    ROW(getAndAddInt, ADD, 'I') ROW(getAndAddLong, ADD, 'J')
};
/* clang-format on */

/* Memory outside the heap shares the class of byte arrays, since a buffer's base is either such an array or null. */
static void choose_alias(struct builder *builder, struct node *access, struct node *base, const struct node *offset)
{
    struct graph *graph = builder->graph;
    char element = node_is(base, 0) ? 'B' : node_element_type(graph, base);
    if (element && (base->ref.non_null || element == 'B')) {
        enum job_memory natural = memory_of_letter(element == 'Z' ? 'B' : element);
        access->index = ALIAS_FIRST_ARRAY + natural;
        access->flags |= natural != access->detail ? NODE_MISMATCHED : 0;
        return;
    }
    const struct klass *klass = base->ref.non_null && node_is_constant(offset) ? node_class(graph, base, NULL) : NULL;
    const struct field *field = klass ? query_field_at(builder->query, klass, (uint32_t)offset->number) : NULL;
    if (field && field->offset == offset->number && memory_of_letter(field->type) == access->detail)
        access->index = graph_field_alias(graph, field);
}

/* A VarHandle's code checks the address. Any other caller of Unsafe may know it to be good by some other means. */
static bool is_for_var_handle(const struct parse *parse)
{
    while (parse->caller && text_after(parse->code->method->holder->name->text, "jdk/internal/misc/"))
        parse = parse->caller;
    return text_after(parse->code->method->holder->name->text, "java/lang/invoke/VarHandle");
}

static struct node *build_access(struct builder *builder, const struct call *call, struct unsafe_access row)
{
    static const uint8_t operations[] = {[GET] = JOB_LOAD,
                                         [GET_VOLATILE] = JOB_LOAD,
                                         [PUT] = JOB_STORE,
                                         [PUT_VOLATILE] = JOB_STORE,
                                         [PUT_RELEASE] = JOB_STORE,
                                         [SET_IF_EQUAL] = JOB_COMPARE_EXCHANGE,
                                         [SWAP_IF_EQUAL] = JOB_COMPARE_EXCHANGE,
                                         [SWAP] = JOB_EXCHANGE,
                                         [ADD] = JOB_FETCH_ADD};
    struct graph *graph = builder->graph;
    struct node *inputs[4];
    memcpy(inputs, call->arguments + 1, (call->count - 1) * sizeof(struct node *));
    struct node access = {.operation = operations[row.kind],
                          .type = type_of_letter(call->result_type == 'V' ? call->result_type : row.type),
                          .inputs = inputs,
                          .input_count = call->count - 1,
                          .detail = memory_of_letter(row.type)};
    access.flags = (row.kind == GET_VOLATILE || row.kind == PUT_VOLATILE ? JOB_VOLATILE : 0) |
                   (row.type == 'L' && access.operation != JOB_LOAD ? JOB_CARD_MARK : 0);
    choose_alias(builder, &access, inputs[0], inputs[1]);
    if (row.kind == PUT_RELEASE)
        BUILD(builder, JOB_FENCE, JOB_VOID, .flags = NODE_STORES_ONLY);
    if (row.type == 'Z' && access.operation == JOB_STORE)
        inputs[2] = graph_binary(graph, JOB_AND, inputs[2], graph_int(graph, 1));
    /* Only the Java code before it says that the address is good. */
    if (access.operation == JOB_LOAD) {
        access.guard = BUILD(builder, IR_ANCHOR, JOB_VOID);
        access.flags |= access.index < ALIAS_FIRST_FIELD && !is_for_var_handle(builder->parse) ? NODE_UNCHECKED : 0;
    }
    struct node *result = build_node(builder, &access);
    if (row.kind == SET_IF_EQUAL)
        return graph_compare(graph, (struct test){JOB_EQ, result, inputs[2], false});
    if (row.type == 'Z' && access.operation == JOB_LOAD)
        return graph_compare(graph, (struct test){JOB_NE, result, graph_int(graph, 0), false});
    return result;
}

bool build_unsafe_intrinsic(struct builder *builder, const struct call *call, const struct method *method)
{
    struct node *result = NULL;
    if (method->intrinsic == INTRINSIC_unsafe_storeFence)
        BUILD(builder, JOB_FENCE, JOB_VOID, .flags = NODE_STORES_ONLY);
    else if (method->intrinsic == INTRINSIC_unsafe_loadFence || method->intrinsic == INTRINSIC_unsafe_fullFence)
        BUILD(builder, JOB_FENCE, JOB_VOID,
              .flags = method->intrinsic == INTRINSIC_unsafe_fullFence ? JOB_VOLATILE : 0);
    /* A null base is address 0 only in a heap without a bias. */
    else if (ACCESSES[method->intrinsic].kind != NO_ACCESS && (HEAP_BIAS == 0 || call->arguments[1]->ref.non_null))
        result = build_access(builder, call, ACCESSES[method->intrinsic]);
    else
        return false;
    call_finish(builder, call, result);
    return true;
}
