/* Invocations: finds the target by type, hierarchy or profile, and follows method handles to theirs. */
#include "jit/passes/builder.h"

#include "jit/cache/history.h"
#include "runtime/link/members.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

/* Where other classes get a dispatched call, one must have this share of the calls to be tested for. */
static const double MIN_RECEIVER_SHARES[] = {[TIER_WARM] = 0.3, [TIER_HOT] = 0.08};
static const double MIN_JNI_FREQUENCY = 0.1;
enum { FEW_RECEIVERS = 3 };

static void call_dispatched(struct builder *builder, const struct call *call, struct method *resolved);

void call_finish(struct builder *builder, const struct call *call, struct node *result)
{
    path_suspend(builder, call->results, call->result_type == 'V' ? NULL : result);
}

/* first, if not NULL, goes before the arguments. */
static struct node *add_call(struct builder *builder, const struct call *call, struct node model, struct node *first)
{
    model.type = type_of_letter(call->result_type);
    model.flags |= call->flags;
    model.input_count = call->count + (first != NULL);
    model.inputs = ARENA_NEW(&builder->graph->arena, struct node *, model.input_count + 1);
    model.inputs[0] = first;
    memcpy(model.inputs + (first != NULL), call->arguments, call->count * sizeof(struct node *));
    if (model.type == JOB_REF)
        model.ref.declared = call->declared_result;
    struct node *result =
        model.operation == JOB_CALL_LEAF ? build_node(builder, &model) : build_throwing(builder, model);
    if (result->type == JOB_INT)
        result->range =
            call->result_type == 'Z' ? (struct range){0, 1} : range_of_memory(memory_of_letter(call->result_type));
    return result;
}

/* Whether to spend the code for calling a JNI function here, and not through the method's entry. */
static bool calls_jni_in_line(const struct builder *builder, const struct method *method)
{
    return method->access & ACC_NATIVE && intrinsic_effect(method->intrinsic) == INTRINSIC_HINT &&
           builder->graph->tier == TIER_HOT && builder->graph->block->frequency >= MIN_JNI_FREQUENCY;
}

static struct node *add_jni_call(struct builder *builder, const struct call *call, struct method *method)
{
    struct call jni = *call;
    if (method_is_static(method)) {
        jni.arguments = ARENA_NEW(&builder->graph->arena, struct node *, ++jni.count);
        jni.arguments[0] =
            graph_object(builder->graph, query_mirror(builder->query, query_holder(builder->query, method)));
        memcpy(jni.arguments + 1, call->arguments, call->count * sizeof(struct node *));
    }
    struct node model = {.operation = JOB_CALL_NATIVE,
                         .index = call->count,
                         .detail = (uint8_t)method->result_type,
                         .number = method->access & ACC_SYNCHRONIZED};
    return add_call(builder, &jni, model, graph_method(builder->graph, method));
}

struct node *build_plain_call(struct builder *builder, const struct call *call, struct method *method)
{
    if (method->intrinsic && intrinsic_effect(method->intrinsic) <= INTRINSIC_LEAF)
        return add_call(builder, call, (struct node){.operation = JOB_CALL_LEAF, .index = method->intrinsic}, NULL);
    if (calls_jni_in_line(builder, method) && type_of_letter(call->result_type) == type_of_letter(method->result_type))
        return add_jni_call(builder, call, method);
    return add_call(builder, call, (struct node){.operation = JOB_CALL}, graph_method(builder->graph, method));
}

/* Object's constructor does nothing but register a finalizer, which few classes have. */
static void construct_object(struct builder *builder, const struct call *call, struct method *constructor)
{
    struct graph *graph = builder->graph;
    build_redefinition_check(builder);
    bool exact;
    const struct klass *klass = node_class(graph, call->arguments[0], &exact);
    if (exact && klass->has_finalizer)
        build_plain_call(builder, call, constructor);
    if (!exact) {
        struct node *finalizes = graph_load_immutable(graph, JOB_U8, build_class_of(builder, call->arguments[0]),
                                                      offsetof(struct klass, has_finalizer));
        struct test plain = {JOB_EQ, finalizes, graph_int(graph, 0), false};
        if (may_speculate(builder, EXIT_INTRINSIC)) {
            build_guard(builder, plain, EXIT_INTRINSIC);
        } else {
            struct path *registering = path_split(builder, plain, 0.9);
            call_finish(builder, call, NULL);
            paths_join(builder, registering);
            build_plain_call(builder, call, constructor);
        }
    }
    call_finish(builder, call, NULL);
}

static void call_direct(struct builder *builder, const struct call *call, struct method *method);

static struct node *load_method_of(struct builder *builder, struct node *member_name)
{
    return BUILD(builder, JOB_LOAD, JOB_INT, INPUTS(member_name, NULL), .detail = JOB_I32,
                 .number = offsets.MemberName_vm_target);
}

static void call_handle(struct builder *builder, const struct call *call)
{
    ref_t handle = node_as_object(call->arguments[0]);
    struct method *entry = handle ? query_handle_entry(builder->query, handle) : NULL;
    if (entry && entry->argument_count == call->count) {
        call_direct(builder, call, entry);
        return;
    }
    struct node *form = BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(call->arguments[0], NULL), .detail = JOB_REF32,
                              .number = offsets.MethodHandle_form);
    struct node *member = BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(form, NULL), .detail = JOB_REF32,
                                .number = offsets.LambdaForm_vmentry);
    call_finish(builder, call,
                add_call(builder, call, (struct node){.operation = JOB_CALL}, load_method_of(builder, member)));
}

static struct node *pinned(struct builder *builder, struct node *object)
{
    if (object->type != JOB_REF || !node_origin(object)->block)
        return object;
    return ADD_NODE(builder->graph, IR_REFINE, JOB_REF, INPUTS(object), .flags = NODE_KEPT, .ref = object->ref);
}

/* A lambda form checks its arguments' classes with calls and not with casts, so nothing else keeps the target's loads
 * below those checks. */
static void pin_arguments(struct builder *builder, struct call *call, const struct method *target)
{
    struct node **argument =
        obstack_copy(&builder->graph->arena, call->arguments, (int)(call->count * sizeof(struct node *)));
    call->arguments = argument;
    if (!method_is_static(target)) {
        *argument = pinned(builder, *argument);
        argument++;
    }
    for (const char *at = target->descriptor->text + 1; *at != ')'; at = descriptor_skip(at), argument++)
        if (strncmp(at, OBJECT_TYPE, strlen(OBJECT_TYPE)) != 0)
            *argument = pinned(builder, *argument);
}

/* The last argument of linkToStatic and its kin is the MemberName to call with the others. */
static void call_member(struct builder *builder, const struct call *whole, enum intrinsic linker)
{
    struct call call = *whole;
    struct node *member = call.arguments[--call.count];
    bool dispatched = linker == INTRINSIC_linkToVirtual || linker == INTRINSIC_linkToInterface;
    if (linker != INTRINSIC_linkToStatic)
        call.arguments[0] = build_null_check(builder, call.arguments[0]);
    struct method *target = node_as_object(member) ? query_member(builder->query, node_as_object(member)) : NULL;
    if (target && target->argument_count == call.count)
        pin_arguments(builder, &call, target);
    if (target && target->intrinsic && intrinsic_effect(target->intrinsic) == INTRINSIC_LINKER)
        build_exit(builder, EXIT_ALWAYS, state_now(builder));
    else if (target && target->argument_count == call.count)
        (dispatched ? call_dispatched : call_direct)(builder, &call, target);
    else
        call_finish(builder, &call,
                    add_call(builder, &call, (struct node){.operation = dispatched ? JOB_CALL_DISPATCH : JOB_CALL},
                             load_method_of(builder, member)));
}

static void call_or_inline(struct builder *builder, const struct call *call, struct method *method)
{
    struct inlining choice = inlining_choose(builder, call, method, builder->graph->block->frequency);
    bool inlines = choice.map && query_code(builder->query, method) == choice.map->code;
    inlining_log(builder, method, choice.reason);
    if (inlines) {
        build_redefinition_check(builder);
        paths_join(builder, build_inlined(builder, choice, call));
    }
    if (!builder->dead)
        call_finish(builder, call, build_plain_call(builder, call, method));
}

static void call_direct(struct builder *builder, const struct call *call, struct method *method)
{
    if (builder->dead)
        return;
    if (method->intrinsic == INTRINSIC_invokeBasic) {
        call_handle(builder, call);
    } else if (method->intrinsic && intrinsic_effect(method->intrinsic) == INTRINSIC_LINKER) {
        call_member(builder, call, method->intrinsic);
    } else if (method_is_object_constructor(method)) {
        construct_object(builder, call, method);
    } else if (method->intrinsic && build_intrinsic(builder, call, method)) {
        inlining_log(builder, method, "intrinsic");
    } else {
        call_or_inline(builder, call, method);
    }
}

static void call_with_receiver(struct builder *builder, const struct call *call, struct method *method,
                               struct ref_type known, struct node *guard)
{
    struct call narrowed = *call;
    narrowed.arguments =
        obstack_copy(&builder->graph->arena, call->arguments, (int)(call->count * sizeof(struct node *)));
    narrowed.arguments[0] = build_refine(builder, call->arguments[0], known, guard);
    call_direct(builder, &narrowed, method);
}

/* What is known of an object whose class selects this method. */
static struct ref_type receiver_of(struct builder *builder, const struct method *target)
{
    struct klass *owner = query_holder(builder->query, target);
    return (struct ref_type){.klass = class_is_interface(owner) ? NULL : owner};
}

static bool call_by_hierarchy(struct builder *builder, const struct call *call, struct method *resolved,
                              struct klass *known)
{
    struct query *query = builder->query;
    struct klass *holder = query_holder(query, resolved);
    bool known_is_better = known && !class_is_interface(known) && !class_is_array(known) &&
                           (resolved->overridden || resolved->access & ACC_ABSTRACT || class_is_interface(holder)) &&
                           query_subtype(query, known, holder);
    struct klass *context = known_is_better ? known : holder;
    struct method *target = query_only_target(query, context, resolved);
    if (!target)
        return false;
    struct node *guard = build_fresh_word(builder, call->arguments[0]);
    call_with_receiver(builder, call, target, receiver_of(builder, target), guard);
    return true;
}

/* What the receiver probably is: what was stored where it came from, or else what this site has seen. */
static struct type_profile expected_receivers(struct builder *builder, struct node *receiver, bool *complete)
{
    struct node *hint = receiver->ref.hint;
    while (hint && !(hint = node_current(hint))->ref.exact && !node_as_object(hint))
        hint = hint->ref.hint;
    struct type_profile profile = builder_types(builder);
    *complete = !profile.others && may_speculate(builder, EXIT_TYPE);
    struct klass *klass = !hint                  ? probable_accessor(builder, receiver)
                          : node_as_object(hint) ? object_class(node_as_object(hint))
                                                 : hint->ref.klass;
    if (klass && profile.classes[1]) {
        *complete = false;
        return (struct type_profile){.classes = {klass}, .counts = {99}, .others = 1};
    }
    return profile;
}

/* One test of the receiver. */
struct candidate {
    struct klass *klass;
    struct method *target;
    double share;
    bool by_method; /* the vtable's entry is tested, which serves every class that inherits the target */
};

/* Commonest first. Gives how many of the profile's classes can come here. */
static unsigned list_receivers(struct type_profile profile, struct method *resolved, const struct klass *known,
                               struct candidate *receivers)
{
    unsigned count = 0;
    double total = profile.others;
    for (unsigned rank = 0; rank < PROFILE_TYPES; rank++) {
        struct klass *klass = profile.classes[rank];
        if (klass && class_is_subtype(klass, resolved->holder) && (!known || class_is_subtype(klass, known))) {
            receivers[count++] =
                (struct candidate){klass, method_try_select(klass, resolved), profile.counts[rank], false};
            total += profile.counts[rank];
        }
    }
    for (unsigned index = 0; index < count; index++)
        receivers[index].share /= total;
    return count;
}

static int by_falling_share(const void *one, const void *other)
{
    double first = ((const struct candidate *)one)->share, second = ((const struct candidate *)other)->share;
    return (first < second) - (first > second);
}

static unsigned merge_by_target(struct candidate *candidates, unsigned count)
{
    unsigned kept = 0;
    for (unsigned index = 0; index < count; index++) {
        struct candidate *same = candidates;
        while (same < candidates + kept && same->target != candidates[index].target)
            same++;
        if (same == candidates + kept) {
            candidates[kept++] = candidates[index];
        } else {
            same->share += candidates[index].share;
            same->by_method = true;
        }
    }
    qsort(candidates, kept, sizeof *candidates, by_falling_share);
    return kept;
}

static bool test_pays(struct builder *builder, const struct call *call, const struct method *resolved,
                      struct candidate candidate)
{
    struct method *target = candidate.target;
    return target && !(target->access & ACC_ABSTRACT) &&
           (target->intrinsic || (candidate.share == 1 && class_is_interface(resolved->holder)) ||
            inlining_choose(builder, call, target, builder->graph->block->frequency * candidate.share).map);
}

/* The tests worth making, in order. *complete is true only if they cover all that has been seen. */
static unsigned choose_candidates(struct builder *builder, const struct call *call, struct method *resolved,
                                  const struct klass *known, struct candidate *candidates, bool *complete)
{
    unsigned count =
        list_receivers(expected_receivers(builder, call->arguments[0], complete), resolved, known, candidates);
    /* An exact class tells more, and so is worth a few copies of the target. */
    if ((count > FEW_RECEIVERS || !*complete) && !class_is_interface(resolved->holder))
        count = merge_by_target(candidates, count);
    *complete &= count <= FEW_RECEIVERS || builder->graph->tier == TIER_HOT;
    unsigned kept = 0;
    for (unsigned index = 0; index < count; index++) {
        if ((*complete || candidates[index].share >= MIN_RECEIVER_SHARES[builder->graph->tier]) &&
            test_pays(builder, call, resolved, candidates[index]))
            candidates[kept++] = candidates[index];
        else
            *complete = false;
    }
    return kept;
}

static void call_through_table(struct builder *builder, const struct call *call, struct method *resolved)
{
    if (builder->dead)
        return;
    struct node model = {.operation = JOB_CALL_VIRTUAL, .index = (uint32_t)resolved->table_index};
    if (class_is_interface(resolved->holder))
        model = (struct node){.operation = JOB_CALL_INTERFACE,
                              .flags = intrinsic_may_implement(resolved) ? 0 : NODE_POLLS,
                              .index = graph_method(builder->graph, resolved)->index};
    inlining_log(builder, resolved, "not inlined: no likely target that is small enough");
    call_finish(builder, call, add_call(builder, call, model, NULL));
}

/* Only a receiver whose class was not tested for needs this. */
static void check_interface(struct builder *builder, const struct call *call, const struct method *resolved)
{
    if (!call->receiver_interface || (resolved && call->receiver_interface == query_holder(builder->query, resolved)))
        return;
    struct node *fits = build_is_subtype(builder, build_class_of(builder, call->arguments[0]),
                                         graph_class(builder->graph, call->receiver_interface));
    build_guard(builder, (struct test){JOB_NE, fits, graph_int(builder->graph, 0), false}, EXIT_CAST);
}

/* Only here is the class known to have that entry. */
static struct node *load_vtable_entry(struct builder *builder, struct node *klass, const struct method *resolved)
{
    return BUILD(builder, JOB_LOAD, JOB_INT, INPUTS(klass, NULL), .detail = JOB_I32, .index = ALIAS_IMMUTABLE,
                 .number = (int64_t)(offsetof(struct klass, vtable) + resolved->table_index * sizeof(low_t)),
                 .guard = BUILD(builder, IR_ANCHOR, JOB_VOID));
}

static void call_by_profile(struct builder *builder, const struct call *call, struct method *resolved,
                            const struct klass *known)
{
    struct query *query = builder->query;
    struct candidate candidates[PROFILE_TYPES];
    bool complete;
    unsigned count = choose_candidates(builder, call, resolved, known, candidates, &complete);
    double remaining = 1;
    for (unsigned rank = 0; rank < count && !builder->dead; rank++) {
        struct klass *klass = query_adopt(query, candidates[rank].klass);
        struct method *target = query_select(query, klass, resolved);
        if (!target || (call->receiver_interface && !query_subtype(query, klass, call->receiver_interface)))
            continue;
        struct test matches = {JOB_EQ, build_class_of(builder, call->arguments[0]), graph_class(builder->graph, klass),
                               false};
        struct ref_type proved = {.klass = klass, .exact = true};
        if (candidates[rank].by_method) {
            if (call->receiver_interface)
                continue;
            matches.left = load_vtable_entry(builder, matches.left, resolved);
            matches.right = graph_method(builder->graph, target);
            proved = receiver_of(builder, target);
        }
        double probability = candidates[rank].share / remaining;
        struct node *guard = NULL;
        struct path *others = NULL;
        if (complete && rank == count - 1)
            guard = build_guard(builder, matches, EXIT_TYPE);
        else
            others = path_split(builder, matches, probability < 0.99 ? probability : 0.99);
        remaining -= candidates[rank].share;
        call_with_receiver(builder, call, target, proved, guard);
        paths_join(builder, others);
    }
    if (!builder->dead)
        check_interface(builder, call, resolved);
    call_through_table(builder, call, resolved);
}

/* A shared method's profile has the paths of all its callers. One that leads this caller's object to a method that has
 * never run is not this caller's, and the call would only make the object escape. */
static bool is_another_callers_path(struct builder *builder, const struct method *target)
{
    return builder->graph->tier == TIER_HOT && builder->parse->caller && target->code && !target->intrinsic &&
           history_types(builder->parse->code, builder->parse->bci).classes[0] && !history_has_run(target->code) &&
           may_speculate(builder, EXIT_UNREACHED);
}

static void call_dispatched(struct builder *builder, const struct call *call, struct method *resolved)
{
    if (builder->dead)
        return;
    bool exact;
    struct klass *known = node_class(builder->graph, call->arguments[0], &exact);
    bool is_fixed =
        resolved->table_index < 0 || (resolved->access & ACC_FINAL && !class_is_interface(resolved->holder));
    struct method *target = is_fixed ? resolved : exact ? query_select(builder->query, known, resolved) : NULL;
    if (target && !is_fixed && is_another_callers_path(builder, target)) {
        build_exit(builder, EXIT_UNREACHED, state_now(builder));
        return;
    }
    if (target) {
        check_interface(builder, call, NULL);
        call_direct(builder, call, target);
        return;
    }
    bool implements =
        !call->receiver_interface || (known && query_subtype(builder->query, known, call->receiver_interface));
    if (!implements || !call_by_hierarchy(builder, call, resolved, known))
        call_by_profile(builder, call, resolved, known);
}

void build_invoke(struct builder *builder, enum opcode opcode)
{
    struct parse *parse = builder->parse;
    struct queried_call target;
    if (!query_call(builder->query, parse->code, parse->bci, &target)) {
        build_exit(builder, EXIT_UNRESOLVED, state_now(builder));
        return;
    }
    unsigned member = bytecode_pool_index(parse->code->bytes, parse->bci);
    const char *descriptor = pool_member_descriptor(parse->code->pool, member)->text,
               *result = descriptor_result(descriptor);
    bool has_receiver = opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC;
    struct path *results = NULL;
    struct call call = {.count = has_receiver,
                        .result_type = descriptor_type(result),
                        .declared_result = {parse->code, (uint16_t)member, (uint16_t)(result - descriptor)},
                        .receiver_interface = target.receiver_interface,
                        .results = &results};
    for (const char *at = descriptor + 1; *at != ')'; at = descriptor_skip(at))
        call.count++;
    call.arguments = ARENA_NEW(&builder->graph->arena, struct node *, call.count + 1);
    for (uint32_t index = call.count; index--;)
        call.arguments[index] = pop(builder);
    if (target.has_appendix)
        call.arguments[call.count++] = graph_object(builder->graph, target.appendix);

    bool is_linker = target.method->intrinsic && intrinsic_effect(target.method->intrinsic) == INTRINSIC_LINKER;
    if (has_receiver)
        call.arguments[0] = build_dereference(builder, call.arguments[0]);
    else if (opcode == OP_INVOKESTATIC && !is_linker)
        build_initialization(builder, query_holder(builder->query, target.method));
    if (target.dispatched && !is_linker) {
        call_dispatched(builder, &call, target.method);
    } else {
        check_interface(builder, &call, NULL);
        call_direct(builder, &call, target.method);
    }
    build_continuation(builder, results);
}
