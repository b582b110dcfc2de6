/* The pipeline:
 *
 *   build       bytecode and profile to SSA, inlining and folding on the way
 *   simplify    value numbering, load elimination, checks that follow from others
 *   escape      objects that do not escape become values
 *   loops       invariant work and range checks move in front
 *   jam         an inner loop sums for several outer iterations at once
 *   strips      a long loop polls between strips of iterations
 *   skips       iterations that do nothing are passed over, several at a time
 *   selects     short unpredictable branches become conditional moves
 *   extremes    a running maximum of floating point becomes one of integers
 *   polynomials a hash takes several terms at a time
 *   lockstep    an inner loop that mostly waits is started for several outer iterations at once
 *   switches    frequent cases are tested for first
 *   initialise  new objects lose needless zeroing and card marks
 *   classes     an object stays reachable while its class is in use
 *   locks       reserved monitors stay off the lock stack
 *   lower       the job
 */
#include "jit/passes/compile.h"

#include "jit/channel.h"
#include "jit/image.h"
#include "jit/ir/listing.h"
#include "jit/passes/passes.h"
#include "runtime/base/flags.h"
#include "runtime/model/intrinsics.h"

enum { MAX_ESCAPE_ROUNDS = 8, MAX_WEIGHT = 20000, MAX_FORWARDING_WEIGHT = 40, MAX_SPILLS = 20000 };
/* A box that is made this often for each call, and escapes, is worth allocating in line. */
static const double HOT_BOX_FREQUENCY = 0.05;

static void tidy(struct graph *graph)
{
    graph_simplify(graph);
    graph_sweep(graph);
}

static void remove_allocations(struct graph *graph)
{
    graph_fuse_bounds(graph);
    tidy(graph);
    for (int round = 0; round < MAX_ESCAPE_ROUNDS && (graph_replace_objects(graph) || graph_merge_objects(graph));
         round++)
        tidy(graph);
}

static uint64_t *find_real_boxes(const struct graph *graph)
{
    uint64_t *sites = NULL;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == IR_BOX && block->frequency >= HOT_BOX_FREQUENCY)
                arrput(sites, site_key(node->scope, node->bci));
    return sites;
}

static void remove_scaffolding(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            bool guards_nothing = node->operation == JOB_GUARD_WORD && !(graph->query->used_groups >> node->index & 1);
            if (guards_nothing || node->operation == IR_LOOP_ENTRY)
                node_remove(node);
        }
        block->group = 0;
    }
    graph_sweep(graph);
}

static void finish(struct graph *graph, const struct compile_request *request, struct compilation *result)
{
    if (graph->cfg.loop_count) {
        graph_simplify(graph);
        graph_optimize_loops(graph);
    }
    if (graph->tier == TIER_HOT && graph->cfg.loop_count) {
        tidy(graph);
        graph_jam_loops(graph);
        graph_mine_strips(graph);
    }
    if (graph->tier == TIER_HOT) {
        /* What these add, or try and drop, should not keep the method from being inlined. */
        uint32_t weight = graph->weight;
        graph_pick_extremes(graph);
        if (cpu_is_v3())
            graph_skip_iterations(graph);
        graph_convert_branches(graph);
        graph_rank_extremes(graph);
        graph_regroup_polynomials(graph);
        graph_run_in_lockstep(graph);
        graph->weight = weight;
    }
    graph_simplify_finally(graph);
    if (graph->tier == TIER_HOT) {
        graph_weigh_switches(graph);
        graph_hide_misread_values(graph);
    }
    remove_scaffolding(graph);
    if (flags.StressExits > 0)
        graph_add_random_exits(graph, flags.StressExits);
    graph_trim_initialization(graph);
    graph_keep_classes_loaded(graph);
    if (graph->tier == TIER_HOT)
        graph_skip_reserved_locks(graph);

    result->has_hot_loop = graph->has_hot_loop;
    result->job = checked_calloc(1, sizeof *result->job);
    *result->job = (struct job){.tier = graph->tier,
                                .loop_bci = request->loop_bci < 0 ? JOB_NONE : (uint32_t)request->loop_bci,
                                .parameter_count = request->code->method->argument_count};
    graph_lower(graph, result->job);
    query_export(graph->query, &result->facts, &result->bindings);
    if (request->explain)
        graph_note_nodes(graph);
    listing_note_facts(&graph->notes, &result->facts, result->bindings);
    fflush(graph->notes.stream.file);
    bytes_append(&result->job->notes, graph->notes.stream.text, graph->notes.stream.length);
}

/* Exits times live values can grow with the square of a method's weight, and GCC's time grows faster still. */
static bool spills_too_much(const struct job *job)
{
    uint32_t count = 0;
    for (ptrdiff_t i = 0; i < arrlen(job->instructions) && count <= MAX_SPILLS; i++)
        count += exit_spill_count(job, &job->instructions[i]);
    return count > MAX_SPILLS;
}

/* Boxes are first built as opaque values, which can vanish. Returns whether building again would do better. */
static bool learn_from(const struct graph *graph, struct build *build)
{
    if (graph->tier != TIER_HOT || build->real_boxes)
        return false;
    if (!build->peeled_loops && (build->peeled_loops = graph_find_loops_to_peel(graph)))
        return true;
    build->real_boxes = find_real_boxes(graph);
    return build->real_boxes != NULL;
}

/* Gives no result, and false, if it is to be tried again. */
static bool attempt(const struct compile_request *request, struct build *build, struct compilation *result)
{
    struct query query;
    struct graph graph;
    *result = (struct compilation){0};
    build->bytecodes = build->callee_weight = 0;
    graph_init(&graph, &query, flags.TieredCompilation ? request->tier : TIER_HOT);
    graph.notes_every_view = request->explain;
    result->refusal = query_start(&query, request->code) ? graph_build(&graph, build) : "its class was redefined";
    if (!result->refusal && graph.weight > MAX_WEIGHT)
        result->refusal = "it is too large";
    /* Such a method is heavy only while its callee is inlined, and that is decided anew wherever it is copied to. */
    bool only_forwards = graph.weight <= build->callee_weight + MAX_FORWARDING_WEIGHT;
    if (!result->refusal)
        remove_allocations(&graph);
    bool is_final = result->refusal || !learn_from(&graph, build);
    if (!result->refusal && is_final) {
        finish(&graph, request, result);
        if (spills_too_much(result->job)) {
            compilation_free(result);
            *result = (struct compilation){.refusal = "too many values are live at its exits"};
            is_final = build->is_frugal;
            build->is_frugal = true;
        }
        if (request->loop_bci < 0 && !only_forwards)
            inlining_note_weight(request->code, graph.weight);
    }
    result->bytecodes = build->bytecodes;
    graph_free(&graph);
    query_end(&query);
    return is_final;
}

void compile_method(const struct compile_request *request, struct compilation *result)
{
    const struct method *method = request->code->method;
    /* The interpreter registers finalizers in Object's constructor. */
    if (method_is_object_constructor(method) ||
        (intrinsic_effect(method->intrinsic) != INTRINSIC_HINT && request->loop_bci < 0)) {
        *result = (struct compilation){.refusal = "the VM implements it"};
        return;
    }
    struct build build = {.code = request->code, .loop_bci = request->loop_bci, .newest_class = request->newest_class};
    while (!attempt(request, &build, result))
        compilation_free(result);
    arrfree(build.real_boxes);
    arrfree(build.peeled_loops);
}

void compilation_free(struct compilation *result)
{
    if (result->job)
        job_free(result->job);
    free(result->job);
    free((void *)result->facts.facts);
    free((void *)result->facts.binding_kinds);
    free(result->bindings);
}
