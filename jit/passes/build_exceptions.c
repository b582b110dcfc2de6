/* Exceptions and monitors. An exception that has been caught before is a value that jumps to its handler; any other is
 * the interpreter's to deliver, unless there is nothing to do but return. */
#include "jit/passes/builder.h"

#include "jit/cache/history.h"
#include "runtime/link/load.h"
#include "runtime/link/throw.h"
#include "runtime/model/thread.h"

static const double FAILED_CHECK_PROBABILITY = 0.002;

static bool covers(struct exception_handler handler, uint32_t bci) { return bci >= handler.start && bci < handler.end; }

static bool has_handler(const struct code *code, uint32_t bci)
{
    for (unsigned index = 0; index < code->handler_count; index++)
        if (covers(code_handler(code, index), bci))
            return true;
    return false;
}

bool builder_is_protected(const struct builder *builder)
{
    const struct parse *parse = builder->parse;
    return builder->locks || parse->caller_protected || has_handler(parse->code, parse->bci);
}

/* Frames that the exception only passes through need no values, and the first that may catch it needs only those
 * that its handlers read. */
static struct state *state_for_throw(struct builder *builder, const struct parse *parse)
{
    const struct code *code = parse->code;
    struct state *state = arena_alloc(&builder->graph->arena, sizeof *state + code->max_locals * sizeof(struct node *));
    *state = (struct state){.caller = parse->caller_state, .scope = parse->scope, .bci = parse->bci};
    if (!has_handler(code, parse->bci) && parse->caller)
        state->caller = state_for_throw(builder, parse->caller);
    for (unsigned index = 0; index < code->handler_count; index++) {
        struct exception_handler handler = code_handler(code, index);
        struct slot_map map;
        if (covers(handler, parse->bci) && slot_flow_at(parse->map->flow, handler.target, &map))
            for (uint32_t local = 0; local < code->max_locals; local++)
                if (map.types[local] != SLOT_DEAD)
                    state->slots[local] = parse->slots[local];
    }
    return state;
}

static void set_exception(struct builder *builder, struct node *exception)
{
    BUILD(builder, JOB_SET_EXCEPTION, JOB_VOID, INPUTS(exception));
}

static void throw_in_interpreter(struct builder *builder, struct node *exception, enum exit_reason reason)
{
    set_exception(builder, exception);
    build_exit(builder, reason, state_for_throw(builder, builder->parse));
}

static void enter_handler(struct builder *builder, struct node *exception, uint32_t bci)
{
    struct parse *parse = builder->parse;
    struct bytecode_block *target = block_successor(parse->block, bci, NULL);
    if (!target) {
        throw_in_interpreter(builder, exception, EXIT_EXCEPTION);
        return;
    }
    parse->top = parse->code->max_locals;
    push(builder, exception);
    build_goto(builder, target);
}

void build_throw(struct builder *builder, struct node *exception)
{
    struct parse *parse = builder->parse;
    struct graph *graph = builder->graph;
    for (unsigned index = 0; index < parse->code->handler_count && !builder->dead; index++) {
        struct exception_handler handler = code_handler(parse->code, index);
        if (!covers(handler, parse->bci))
            continue;
        if (!handler.catch_type) {
            enter_handler(builder, exception, handler.target);
            return;
        }
        struct klass *caught = query_pool_class(builder->query, parse->code, handler.catch_type);
        if (!caught) {
            throw_in_interpreter(builder, exception, EXIT_UNRESOLVED);
            return;
        }
        struct node *matches =
            build_is_subtype(builder, build_class_of(builder, exception), graph_class(graph, caught));
        struct path *missed = path_split(builder, (struct test){JOB_NE, matches, graph_int(graph, 0), false},
                                         history_caught(parse->code, index) ? 0.8 : 0.001);
        if (!builder->dead)
            enter_handler(builder, graph_refine(graph, exception, (struct ref_type){.klass = caught}, NULL),
                          handler.target);
        paths_join(builder, missed);
    }
    if (builder->dead)
        return;
    build_method_unlock(builder);
    if (parse->caller && parse->caller_protected) {
        path_suspend(builder, &parse->throws, exception);
        return;
    }
    set_exception(builder, exception);
    graph_place(graph, &(struct node){.operation = JOB_RETURN});
    path_end(builder);
}

static struct test is_not_null(struct builder *builder, struct node *object)
{
    return (struct test){JOB_NE, object, graph_null(builder->graph), false};
}

struct node *build_throwing(struct builder *builder, struct node model)
{
    struct parse *parse = builder->parse;
    if (!builder_is_protected(builder)) {
        model.flags |= JOB_PROPAGATES;
        return build_node(builder, &model);
    }
    model.flags |= NODE_PROTECTED;
    bool is_call = model.operation >= JOB_CALL && model.operation < JOB_CALL_LEAF;
    if (!is_call || !history_threw(parse->code, parse->bci)) {
        model.state = state_for_throw(builder, parse);
        return build_node(builder, &model);
    }
    struct node *result = build_node(builder, &model);
    struct node *exception = BUILD(builder, JOB_EXCEPTION, JOB_REF);
    struct path *returning = path_split(builder, is_not_null(builder, exception), 0.02);
    set_exception(builder, graph_null(builder->graph));
    build_throw(builder, graph_refine(builder->graph, exception, (struct ref_type){.non_null = true}, NULL));
    paths_join(builder, returning);
    return result;
}

/* With its class known the handler is too, and if that ignores the exception, it is never made. */
static void throw_for_check(struct builder *builder, enum exit_reason reason, struct node *first, struct node *second)
{
    static const char *const names[] = {[EXIT_NULL_CHECK] = EXC_NULL_POINTER,
                                        [EXIT_RANGE_CHECK] = EXC_ARRAY_INDEX,
                                        [EXIT_CAST] = EXC_CLASS_CAST,
                                        [EXIT_DIVISION] = EXC_ARITHMETIC};
    build_new_group(builder);
    const struct symbol *name = symbol_find(names[reason], strlen(names[reason]));
    struct klass *loaded = name ? class_find_loaded(boot_loader, name) : NULL;
    struct klass *klass = loaded ? query_adopt(builder->query, loaded) : NULL;
    struct node model = {.operation = JOB_NEW_EXCEPTION,
                         .type = JOB_REF,
                         .inputs = (struct node *[]){first, second},
                         .input_count = first ? 2 : 0,
                         .number = reason,
                         .ref = {.klass = klass, .exact = klass != NULL, .non_null = true}};
    build_throw(builder, build_throwing(builder, model));
}

struct node *build_check(struct builder *builder, struct test test, enum exit_reason reason, struct node *first,
                         struct node *second)
{
    if (builder->dead || test_decide(test) == ALWAYS_TRUE || !has_failed_here(builder, reason))
        return build_guard(builder, test, reason);
    struct path *passing = path_split(builder, test_negate(test), FAILED_CHECK_PROBABILITY);
    if (!builder->dead)
        throw_for_check(builder, reason, first, second);
    paths_join(builder, passing);
    return BUILD(builder, IR_ANCHOR, JOB_VOID);
}

static struct node *known_not_null(struct builder *builder, struct node *object, struct node *guard)
{
    return guard ? build_refine(builder, object, (struct ref_type){.non_null = true}, guard) : object;
}

struct node *build_dereference(struct builder *builder, struct node *object)
{
    return known_not_null(builder, object,
                          build_check(builder, is_not_null(builder, object), EXIT_NULL_CHECK, NULL, NULL));
}

struct node *build_null_check(struct builder *builder, struct node *object)
{
    return known_not_null(builder, object, build_guard(builder, is_not_null(builder, object), EXIT_NULL_CHECK));
}

void build_monitor_enter(struct builder *builder, struct node *object)
{
    /* An exit takes an elided lock last, so none may be elided while a real one is held inside it. */
    for (const struct held_lock *outer = builder->locks; outer; outer = outer->outer)
        if (outer->enter && node_origin(outer->enter->inputs[0]) != node_origin(object))
            outer->enter->flags |= NODE_ENCLOSES;
    struct held_lock *lock = ARENA_NEW(&builder->graph->arena, struct held_lock, 1);
    *lock = (struct held_lock){builder->locks, BUILD(builder, JOB_MONITOR_ENTER, JOB_VOID, INPUTS(object))};
    builder->locks = lock;
}

void build_monitor_exit(struct builder *builder, struct node *object)
{
    BUILD(builder, JOB_MONITOR_EXIT, JOB_VOID, INPUTS(object));
    builder->locks = builder->locks->outer;
}

void build_method_unlock(struct builder *builder)
{
    struct node *object = builder->parse->lock;
    if (!(builder->parse->code->method->access & ACC_SYNCHRONIZED))
        return;
    if (!object) { /* a loop body was not given the receiver */
        struct node *thread = BUILD(builder, JOB_THREAD, JOB_LONG);
        struct node *top = BUILD(builder, JOB_LOAD, JOB_LONG, INPUTS(thread, NULL), .detail = JOB_I64,
                                 .number = offsetof(struct thread, lock_top));
        object = BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(top, NULL), .detail = JOB_REF32,
                       .number = (int64_t)(offsetof(struct lock_entry, object) - sizeof(struct lock_entry)));
    }
    build_monitor_exit(builder, object);
}
