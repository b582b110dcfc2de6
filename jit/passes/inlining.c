/* Which calls are inlined. Sizes count only bytecode that has run. GCC's time grows with the job, so a callee must be
 * smaller the less often it is called, and inlining stops when the graph is heavy. */
#include "jit/passes/builder.h"

#include "jit/cache/history.h"
#include "jit/directives.h"
#include "jit/ir/quick_paths.h"
#include "runtime/model/intrinsics.h"

#include <pthread.h>
#include <sys/param.h>

struct inlining_limits {
    uint32_t hot_bytes, warm_bytes, cold_bytes;
    uint32_t graph_weight;
    unsigned depth, recursion;
};

static const struct inlining_limits LIMITS[] = {
    [TIER_WARM] = {.hot_bytes = 50, .warm_bytes = 24, .cold_bytes = 10, .graph_weight = 500, .depth = 5},
    [TIER_HOT] =
        {.hot_bytes = 280, .warm_bytes = 70, .cold_bytes = 16, .graph_weight = 1600, .depth = 14, .recursion = 1},
};

enum {
    ACCESSOR_BYTES = 10,
    LEAF_BYTES = 22,
    FACTORY_BYTES = 35,
    MAX_QUICK_BYTES = 48,
    MAX_CODE_BYTES = 1500,
    MAX_PIPELINE_WEIGHT = 7000,
    USUAL_PIPELINE_WEIGHT = 900,
    MAX_NESTED_PIPELINES = 1,
    MAX_FORCED_WEIGHT = 8000,
    MAX_FRUGAL_WEIGHT = 300,
    MAX_RECURSIVE_WEIGHT = 200,
    MAX_NESTING = 48,
    /* A call that runs this many times less often than the root's hottest block is no longer hot. */
    HOT_SPREAD = 8,
    LONG_LOOP_TRIPS = 32,
};

/* By code_identity(). Only bodies heavier than this are listed. */
enum { MAX_COPIED_WEIGHT = 350 };
static pthread_mutex_t heavy_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t key;
    bool value;
} * heavy_bodies;

void inlining_note_weight(const struct code *code, uint32_t weight)
{
    if (weight <= MAX_COPIED_WEIGHT)
        return;
    uint64_t identity = code_identity(code);
    pthread_mutex_lock(&heavy_lock);
    hmput(heavy_bodies, identity, true);
    pthread_mutex_unlock(&heavy_lock);
}

static bool is_heavy(const struct code *code)
{
    uint64_t identity = code_identity(code);
    pthread_mutex_lock(&heavy_lock);
    bool heavy = hmget(heavy_bodies, identity);
    pthread_mutex_unlock(&heavy_lock);
    return heavy;
}

static const double HOT = 0.25, WARM = 0.04, RARE = 0.004, MIN_QUICK_SHARE = 0.25;

static bool is_forced(const struct method *method)
{
    return method->traits & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM);
}

/* A lambda whose class is known here would be one of many in the callee's own body. */
static bool passes_function(const struct builder *builder, const struct call *call)
{
    for (uint32_t index = 0; index < call->count; index++)
        if (fresh_leads_to_function(builder->fresh, call->arguments[index]))
            return true;
    return false;
}

/* New objects with lambdas in them, such as a stream's stages, vanish only if every call that gets them is inlined. */
static bool passes_pipeline(const struct builder *builder, const struct call *call)
{
    for (uint32_t index = 0; index < call->count && builder->graph->tier == TIER_HOT; index++) {
        const struct node *origin = node_origin(call->arguments[index]);
        if (origin->operation == JOB_NEW && !origin->ref.klass->hidden &&
            fresh_leads_to_function(builder->fresh, call->arguments[index]))
            return true;
    }
    return false;
}

/* No more machine code than the call would be. */
static bool is_trivial(const struct block_map *map)
{
    return !map->cfg.loop_count && map->live_bytes <= (map->has_calls ? ACCESSOR_BYTES : LEAF_BYTES);
}

static bool makes_box(const struct method *method)
{
    return method->intrinsic >= INTRINSIC_integer_valueOf && method->intrinsic <= INTRINSIC_character_valueOf;
}

static bool is_costly(const struct builder *builder, const struct block_map *map)
{
    bool loops_long = map->peak_frequency > (builder->graph->tier == TIER_HOT ? LONG_LOOP_TRIPS : 1.5);
    return loops_long || is_heavy(map->code);
}

/* Such arguments are what lets a callee fold: an object may stop escaping, and a function may become known. */
static bool has_telling_argument(const struct builder *builder, const struct call *call)
{
    for (uint32_t index = 0; index < call->count; index++) {
        const struct node *origin = node_origin(call->arguments[index]);
        if (origin->operation == JOB_NEW || origin->operation == IR_BOX)
            return true;
    }
    return passes_function(builder, call);
}

static double heat_of(const struct builder *builder, double frequency)
{
    return builder->peak_frequency > HOT_SPREAD ? frequency * HOT_SPREAD / builder->peak_frequency : frequency;
}

double inlining_peak_in_pipeline(const struct builder *builder, double frequency)
{
    return MIN(builder->peak_frequency, frequency * HOT_SPREAD);
}

/* The last of the budget is kept for small callees, and for those in loops. */
static uint32_t weight_left(const struct builder *builder, double heat)
{
    bool in_long_loop = builder->graph->tier == TIER_HOT && builder->peak_frequency >= LASTING_TRIPS && heat >= HOT;
    uint32_t budget = LIMITS[builder->graph->tier].graph_weight * (in_long_loop ? 5 : heat >= 2 ? 3 : 2) / 2;
    budget = MIN(budget + builder->pipeline_weight, MAX_PIPELINE_WEIGHT);
    return builder->graph->weight < budget ? budget - builder->graph->weight : 0;
}

bool inlining_allows_copy(const struct builder *builder, double frequency)
{
    double heat = heat_of(builder, frequency);
    if (builder->parse->in_pipeline)
        return builder->graph->weight <= MAX_PIPELINE_WEIGHT;
    return builder->graph->tier == TIER_HOT && heat >= WARM && weight_left(builder, heat);
}

static bool may_be_factory(const struct builder *builder, const struct block_map *map)
{
    return builder->graph->tier == TIER_HOT && map->code->method->result_type == 'L' && !map->cfg.loop_count &&
           map->live_bytes <= FACTORY_BYTES;
}

static uint32_t size_limit(const struct builder *builder, const struct call *call, const struct block_map *map,
                           double frequency)
{
    const struct inlining_limits *limits = &LIMITS[builder->graph->tier];
    double heat = heat_of(builder, frequency);
    uint32_t limit = heat >= HOT ? limits->hot_bytes : heat >= WARM ? limits->warm_bytes : limits->cold_bytes;
    /* What is made once, in front of a long loop, is often what the loop works on. */
    bool is_telling =
        (heat >= WARM || frequency >= HOT) && (has_telling_argument(builder, call) || may_be_factory(builder, map));
    if (is_telling)
        limit = MAX(limit, limits->warm_bytes) * 3 / 2;
    uint32_t left = weight_left(builder, is_telling && frequency >= HOT ? MAX(heat, HOT) : heat) / 2;
    return limit < left ? limit : left;
}

/* A call on another of the objects that existed before is no recursion that could go on for ever. */
static bool goes_down_chain(const struct parse *outer, const struct call *call)
{
    const struct node *receiver = outer->receiver ? node_origin(call->arguments[0]) : NULL;
    return receiver && receiver->operation == JOB_NEW && receiver->id < outer->first_node &&
           receiver != node_origin(outer->receiver);
}

static bool recurses_too_often(const struct builder *builder, const struct call *call, const struct method *method)
{
    unsigned recursion = 0;
    for (const struct parse *parse = builder->parse; parse; parse = parse->caller)
        recursion += parse->code->method == method && !goes_down_chain(parse, call);
    if (is_forced(method))
        return recursion > 2 && !(method->traits & METHOD_LAMBDA_FORM);
    if (passes_pipeline(builder, call))
        return recursion > MAX_NESTED_PIPELINES;
    return recursion > (builder->graph->weight <= MAX_RECURSIVE_WEIGHT ? LIMITS[builder->graph->tier].recursion : 0);
}

/* A pipeline has loops of its own, so it counts however hot the rest is. Inside one even a rare call is inlined, since
 * it would make all of it escape. */
static bool continues_pipeline(const struct builder *builder, const struct call *call, const struct block_map *map,
                               double frequency)
{
    return passes_pipeline(builder, call) && map->live_bytes <= LIMITS[TIER_HOT].hot_bytes &&
           builder->graph->weight <= MAX_PIPELINE_WEIGHT &&
           (builder->parse->in_pipeline ? heat_of(builder, frequency) >= RARE : frequency >= WARM);
}

/* The VM's function for this is there to show a stack walk the context, so without one the bytecode serves. */
static bool is_plainly_privileged(const struct call *call, const struct method *method)
{
    return intrinsic_runs_privileged(method->intrinsic) && node_is(call->arguments[1], 0);
}

/* Why not even a part of it may be inlined, or NULL. */
static const char *objection(const struct builder *builder, const struct call *call, const struct method *method)
{
    if (!method->code || method->access & ACC_NATIVE)
        return "not inlined: it has no bytecode";
    if (method->intrinsic && intrinsic_effect(method->intrinsic) != INTRINSIC_HINT &&
        !is_plainly_privileged(call, method))
        return "not inlined: the VM implements it";
    if (method->traits & METHOD_DONT_INLINE && !(method->traits & METHOD_FORCE_INLINE))
        return "not inlined: its annotation says so";
    if (directives_forbid_inlining(method))
        return "not inlined: CompileCommand says so";
    unsigned nesting = 0;
    for (const struct parse *parse = builder->parse; parse; parse = parse->caller)
        nesting++;
    if (nesting >= MAX_NESTING ||
        builder->graph->weight > (builder->build->is_frugal ? MAX_FRUGAL_WEIGHT : MAX_FORCED_WEIGHT))
        return "not inlined: the body is too large already";
    if (is_forced(method))
        return NULL;
    if (method->code->length <= ACCESSOR_BYTES)
        return NULL;

    if (!history_has_run(method->code))
        return "not inlined: it has not run";
    return method->code->length > MAX_CODE_BYTES ? "not inlined: too large" : NULL;
}

/* Why the whole of it is not inlined, or NULL. */
static const char *objection_to_size(const struct builder *builder, const struct call *call,
                                     const struct block_map *map, double frequency)
{
    const struct method *method = map->code->method;
    if (recurses_too_often(builder, call, method))
        return "not inlined: recursive";
    if (is_forced(method) || is_trivial(map) || continues_pipeline(builder, call, map, frequency))
        return NULL;
    if (makes_box(method) && builder->graph->tier == TIER_HOT && heat_of(builder, frequency) >= WARM)
        return NULL;
    if (builder->parse->depth >= LIMITS[builder->graph->tier].depth)
        return "not inlined: too deep";
    if (map->live_bytes > size_limit(builder, call, map, frequency))
        return "not inlined: too large for how often it is called here";
    if (builder->graph->tier == TIER_HOT && !passes_function(builder, call) && code_makes_lambdas(map->code) &&
        weight_left(builder, heat_of(builder, frequency)) < USUAL_PIPELINE_WEIGHT)
        return "not inlined: its own body has more room for what its lambdas are passed to";
    if (!passes_function(builder, call) && is_costly(builder, map))
        return "not inlined: it does so much that the call hardly counts";
    return NULL;
}

/* The blocks of its quick paths, if they spare enough calls; otherwise NULL. */
static const bool *choose_quick_paths(const struct builder *builder, const struct block_map *map, double frequency)
{
    if (builder->graph->tier != TIER_HOT || map->code->method->access & ACC_SYNCHRONIZED ||
        builder->graph->weight > 2 * LIMITS[TIER_HOT].graph_weight)
        return NULL;
    struct quick_paths quick = quick_paths_find(map);
    bool pays = quick.share >= MIN_QUICK_SHARE && heat_of(builder, frequency) * quick.share >= WARM;
    return pays && quick.bytes <= MAX_QUICK_BYTES ? quick.blocks : NULL;
}

struct inlining inlining_choose(struct builder *builder, const struct call *call, struct method *method,
                                double frequency)
{
    builder_fresh(builder);
    const char *reason = objection(builder, call, method);
    if (reason)
        return (struct inlining){.reason = reason};
    struct block_map *map = builder_map(builder, method->code);
    if (map->refusal)
        return (struct inlining){.reason = "not inlined: it cannot be compiled"};
    reason = objection_to_size(builder, call, map, frequency);
    if (!reason)
        return (struct inlining){map, NULL, "inlined", is_forced(method),
                                 continues_pipeline(builder, call, map, frequency)};
    const bool *quick_blocks = choose_quick_paths(builder, map, frequency);
    return quick_blocks ? (struct inlining){map, quick_blocks, .reason = "inlined in part: where it returns at once"}
                        : (struct inlining){.reason = reason};
}

void inlining_log(struct builder *builder, const struct method *method, const char *outcome)
{
    int indent = 0;
    for (const struct parse *parse = builder->parse->caller; parse; parse = parse->caller)
        indent += 2;
    uint32_t place = graph_note_place(builder->graph, builder->parse->scope, builder->parse->bci);
    AUTO_FREE char *holder = class_external_name(method->holder);
    note_add(&builder->graph->notes, NOTE_CALL, place, "%*s@%u %s.%s (%u bytes) %s", indent, "", builder->parse->bci,
             holder, method->name->text, method->code ? method->code->length : 0, outcome);
}
