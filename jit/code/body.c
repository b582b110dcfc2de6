#include "jit/code/body.h"

#include "gc/heap.h"
#include "jit/channel.h"
#include "jit/code/direct_calls.h"
#include "jit/code/dump.h"
#include "jit/code/policy.h"
#include "jit/code/region.h"
#include "jit/totals.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/model/safepoint.h"

#include <sys/mman.h>

static_assert(sizeof(struct binding) == BINDING_BYTES, "compiled code indexes the bindings");

/* Bodies are written to as they run, so they keep off the pages of code. */
enum { TABLE_BYTES = 4 * KB, DATA_BYTES = 64 * MB };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region code_region, data_region;
static struct body *bodies, **young_holders, **departed;
static uint32_t body_count, last_id;
static uint64_t root_epoch = 1, swept_epoch = 1;

void jit_lock(void) { pthread_mutex_lock(&lock); }
void jit_unlock(void) { pthread_mutex_unlock(&lock); }

struct packed_facts {
    uint32_t fact_count;
    uint16_t binding_count, group_count;
    struct fact facts[];
};

uint8_t *facts_pack(const struct facts *facts)
{
    uint8_t *bytes = NULL;
    struct packed_facts head = {facts->fact_count, (uint16_t)facts->binding_count, (uint16_t)facts->group_count};
    bytes_append(&bytes, &head, sizeof head);
    bytes_append(&bytes, facts->facts, facts->fact_count * sizeof *facts->facts);
    bytes_append(&bytes, facts->binding_kinds, facts->binding_count);
    bytes_pad(&bytes, sizeof(uint64_t));
    return bytes;
}

static struct facts facts_of(const struct image *image)
{
    const struct packed_facts *packed = (const struct packed_facts *)image_facts(image);
    return (struct facts){packed->facts, (const uint8_t *)(packed->facts + packed->fact_count), packed->fact_count,
                          packed->binding_count, packed->group_count};
}

static size_t body_bytes(const struct facts *facts)
{
    return sizeof(struct body) + facts->binding_count * sizeof(struct binding);
}

static void add_to_code(struct body *body, uint32_t offset, uint32_t amount)
{
    uint32_t word;
    memcpy(&word, body->code + offset, sizeof word);
    word += amount;
    memcpy(body->code + offset, &word, sizeof word);
}

/* Keeps only the relocations that are still to be applied. */
static void place_code(struct body *body, const struct image *image)
{
    memcpy(body->code, image_code(image), image->code_bytes);
    const struct relocation *relocations = image_relocations(image);
    size_t head_bytes = (size_t)((const char *)relocations - (const char *)image);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < image->relocation_count; i++)
        kept_count += relocations[i].kind >= RELOCATE_BINDING;
    body->image = memcpy(checked_realloc(NULL, head_bytes + kept_count * sizeof *relocations), image, head_bytes);
    body->image->relocation_count = kept_count;

    struct relocation *kept = (struct relocation *)((char *)body->image + head_bytes);
    const low_t bases[RELOCATE_WORD] = {low_from(body->code), low_from(body), low_from(body->bindings)};
    for (const struct relocation *at = relocations; at < relocations + image->relocation_count; at++) {
        if (at->kind == RELOCATE_WORD)
            body->code[at->offset] = at->index == REPLACED_WORD ? WORD_OPEN : WORD_CLOSED;
        else if (at->kind < RELOCATE_WORD)
            add_to_code(body, at->offset, bases[at->kind] - (at->relative ? low_from(body->code) : 0));
        if (at->kind >= RELOCATE_BINDING)
            *kept++ = *at;
    }
}

static void update_totals(void)
{
    store_relaxed(&jit_totals.code_used_bytes, code_region.used_bytes);
    store_relaxed(&jit_totals.code_committed_bytes, code_region.top - code_region.start);
}

/* What precedes the code in its block, and keeps it aligned. */
static size_t lead_bytes(const struct image *image) { return align_up(FORWARDER_BYTES, image->code_alignment); }

struct body *body_load(const struct image *image, struct code *root)
{
    struct facts facts = facts_of(image);
    struct body *body = region_alloc(&data_region, body_bytes(&facts), _Alignof(struct body));
    size_t lead = lead_bytes(image);
    uint8_t *block = body ? region_alloc(&code_region, lead + image->code_bytes, image->code_alignment) : NULL;
    if (!block) {
        if (body)
            region_free(&data_region, body, body_bytes(&facts));
        return NULL;
    }
    memset(body, 0, body_bytes(&facts));
    *body = (struct body){.id = ++last_id, .root = root, .code = block + lead, .next = bodies};
    place_code(body, image);
    body->record = dump_is_planned() ? checked_copy(image, image_bytes(image)) : NULL;
    body->facts = facts_of(body->image);
    if (bodies)
        bodies->previous = body;
    bodies = body;
    body_count++;
    update_totals();
    return body;
}

void body_discard(struct body *body)
{
    facts_unwatch(body);
    for (ptrdiff_t i = 0; body->has_young_objects && i < arrlen(young_holders); i++)
        if (young_holders[i] == body)
            arrdelswap(young_holders, i);
    *(body->previous ? &body->previous->next : &bodies) = body->next;
    if (body->next)
        body->next->previous = body->previous;
    body_count--;
    size_t lead = lead_bytes(body->image);
    region_free(&code_region, body->code - lead, lead + body->image->code_bytes);
    update_totals();
    size_t size_bytes = body_bytes(&body->facts);
    free(body->image);
    arrfree(body->exits);
    free(body->record);
    region_free(&data_region, body, size_bytes);
}

static_assert((int)REPLACED_WORD == FACT_GROUPS, "it follows the groups");

static void set_words(struct body *body, unsigned __int128 groups, uint8_t opcode)
{
    const struct relocation *relocations = image_relocations(body->image);
    for (const struct relocation *at = relocations; at < relocations + body->image->relocation_count; at++)
        if (at->kind == RELOCATE_WORD && groups >> at->index & 1)
            store_release(body->code + at->offset, opcode);
}

static bool holds_object(const struct body *body, uint32_t index)
{
    return body->facts.binding_kinds[index] == BINDING_OBJECT && body->bindings[index].bound;
}

static bool holds_young_objects(const struct body *body)
{
    for (uint32_t index = 0; index < body->facts.binding_count; index++)
        if (holds_object(body, index) && heap_is_young(body->bindings[index].value.ref))
            return true;
    return false;
}

static uint32_t relocated_value(const struct body *body, const struct relocation *relocation)
{
    const struct binding *binding = &body->bindings[relocation->index];
    if (relocation->kind == RELOCATE_BINDING)
        return (uint32_t)binding->value.bits;
    const struct klass *klass = binding_class(body->facts.binding_kinds[relocation->index], binding);
    const struct method *method = low_address((low_t)binding->value.bits);
    switch (relocation->kind) {
    case RELOCATE_HASH: return klass->hash;
    case RELOCATE_HOLDER: return class_is_interface(klass) && method->table_index >= 0 ? low_from(klass) : UINT32_MAX;
    case RELOCATE_ITABLE: return (uint32_t)method->table_index * (uint32_t)sizeof(low_t);
    default: return klass->depth == DISPLAY_DEPTH && !class_is_array(klass) ? 0 : UINT32_MAX;
    }
}

/* Applies, and drops, the relocations whose bindings have values. */
static void patch_bindings(struct body *body)
{
    struct relocation *relocations = (struct relocation *)image_relocations(body->image), *kept = relocations;
    for (const struct relocation *at = relocations; at < relocations + body->image->relocation_count; at++) {
        if (at->kind < RELOCATE_WORD && body->bindings[at->index].bound)
            add_to_code(body, at->offset, relocated_value(body, at));
        else
            *kept++ = *at;
    }
    body->image->relocation_count = (uint32_t)(kept - relocations);
}

/* Other threads may be running the code, but not an instruction whose value changes. */
static void copy_values(struct body *body)
{
    const struct relocation *relocations = image_relocations(body->image);
    for (const struct relocation *at = relocations; at < relocations + body->image->relocation_count; at++) {
        if (at->kind != RELOCATE_COPY)
            continue;
        const ref_t *value = &body->bindings[at->index].value.ref;
        if (memcmp(body->code + at->offset, value, sizeof *value) != 0)
            memcpy(body->code + at->offset, value, sizeof *value);
    }
}

/* Facts are twice the size of the code, and most are asked only once. The image moves, so no frame may be running
 * it. */
static void drop_settled_facts(struct body *body)
{
    struct image *old = body->image;
    struct facts facts = body->facts;
    struct fact *kept = (struct fact *)facts.facts;
    for (const struct fact *fact = facts.facts; fact < facts.facts + facts.fact_count; fact++)
        if (fact_is_needed_again(fact, body->bindings, ~(body->open_groups | body->broken_groups)))
            *kept++ = *fact;
    size_t head_bytes = (size_t)((char *)kept - (char *)old);
    size_t tail_bytes = (size_t)(image_code(old) - facts.binding_kinds);
    uint32_t kept_count = (uint32_t)(kept - facts.facts);
    ((struct packed_facts *)image_facts(old))->fact_count = kept_count;
    old->fact_bytes -= (facts.fact_count - kept_count) * (uint32_t)sizeof *kept;

    body->image = memcpy(checked_realloc(NULL, head_bytes + tail_bytes), old, head_bytes);
    memcpy((char *)body->image + head_bytes, facts.binding_kinds, tail_bytes);
    body->facts = facts_of(body->image);
    free(old);
}

void body_open_groups(struct body *body, uint64_t wanted)
{
    wanted &= ~body->open_groups & ~body->broken_groups;
    if (body->facts.group_count < FACT_GROUPS)
        wanted &= ((uint64_t)1 << body->facts.group_count) - 1;
    if (!wanted || body->state == BODY_BROKEN)
        return;
    struct fact_verdict verdict = facts_bind(&body->facts, body->root, body->bindings, wanted);
    body->broken_groups |= verdict.broken;
    body->open_groups |= verdict.holding;
    if (!body->has_young_objects && holds_young_objects(body)) {
        body->has_young_objects = true;
        arrput(young_holders, body);
    }
    patch_bindings(body);
    /* A dump reads the others from the cache, which a fresh body may not be in. */
    if (verdict.holding & 1 && verdict.holding == body->open_groups && body->origin != ORIGIN_FRESH)
        drop_settled_facts(body);
    facts_watch(&body->facts, body->bindings, verdict.holding, body);
    copy_values(body);
    set_words(body, verdict.holding, WORD_OPEN);
}

static void depart(struct body *body, enum body_state state, const char *why)
{
    if (body->state <= BODY_OPEN) {
        jit_totals.broken_count += body->state == BODY_OPEN && state == BODY_BROKEN;
        if (body->state == BODY_OPEN)
            dump_note_departure(body, why);
        policy_body_gone(body);
        arrput(departed, body);
    }
    store_release(&body->state, state);
}

void body_retire(struct body *body)
{
    set_words(body, (unsigned __int128)1 << REPLACED_WORD, WORD_CLOSED);
    depart(body, BODY_RETIRED, "it was replaced");
}

void body_break(void *body, const char *why)
{
    set_words(body, ~(unsigned __int128)0, WORD_CLOSED);
    facts_unwatch(body);
    depart(body, BODY_BROKEN, why);
}

struct body *bodies_first(void) { return bodies; }

const struct body *body_at(const void *address)
{
    for (const struct body *body = bodies; body; body = body->next)
        if ((size_t)((const uint8_t *)address - body->code) < body->image->code_bytes)
            return body;
    return NULL;
}

struct code_cache_usage code_cache_usage(void)
{
    return (struct code_cache_usage){code_region.used_bytes, code_region.top - code_region.start,
                                     code_region.end - code_region.start, body_count};
}

/* A point is a scope and a bci. A scope is its code, and then the point that called it; *distance leads there. */
static ALWAYS_INLINE bool next_activation(const struct body *body, uint32_t point, uint32_t *distance,
                                          struct activation *activation)
{
    const uint8_t *maps = image_maps(body->image), *cursor = maps + (uint32_t)(point + *distance);
    uint32_t scope = map_read32(&cursor);
    if (!scope)
        return false;
    uint32_t bci = map_read32(&cursor);
    cursor = maps + scope;
    const struct code *code = low_address((low_t)body->bindings[map_read32(&cursor)].value.bits);
    *activation = (struct activation){code ? code->method : NULL, code, bci};
    *distance = (uint32_t)(cursor - maps) - point;
    return true;
}

struct activation body_activation(const struct body *body, uint32_t point)
{
    struct activation activation = {0};
    next_activation(body, point, &(uint32_t){0}, &activation);
    return activation;
}

static bool frame_activation(const struct frame *frame, uint32_t *place, struct activation *activation)
{
    return next_activation(frame_body(frame), frame->data, place, activation);
}

/* At the n of the frame's point. */
static const uint8_t *frame_root_map(const struct frame *frame)
{
    const uint8_t *cursor = image_maps(frame_body(frame)->image) + frame->data;
    map_read(&cursor);
    map_read(&cursor);
    return cursor;
}

static uint32_t frame_most_monitors(const struct frame *frame)
{
    const uint8_t *cursor = frame_root_map(frame);
    uint32_t root_bytes = map_read32(&cursor);
    cursor += root_bytes;
    return map_read32(&cursor) - 1;
}

/* The visitor sees copies: the bindings themselves are updated once, as weak roots. */
static void keep_bindings_alive(const struct body *body, struct ref_visitor *visitor)
{
    for (uint32_t index = 0; index < body->facts.binding_count; index++) {
        const struct klass *klass = binding_class(body->facts.binding_kinds[index], &body->bindings[index]);
        ref_t object = holds_object(body, index)    ? body->bindings[index].value.ref
                       : klass && klass->unloadable ? klass->mirror
                                                    : 0;
        if (object)
            visitor->visit(visitor, &object);
    }
}

static void frame_visit_roots(struct frame *frame, struct ref_visitor *visitor)
{
    struct body *body = frame_body(frame);
    /* Frames are also searched outside collections, and that must not pass for the next collection's visit. */
    uint64_t visit = root_epoch + (uint64_t)safepoint_totals.count;
    if (load_relaxed(&body->last_visit) != visit) {
        store_relaxed(&body->last_visit, visit);
        store_relaxed(&body->root_epoch, root_epoch);
        keep_bindings_alive(body, visitor);
    }
    const uint8_t *cursor = frame_root_map(frame);
    ref_t *roots = ((struct compiled_frame *)frame)->roots;
    for (uint32_t count = map_read32(&cursor); count--; roots += 8)
        for (unsigned bits = *cursor++; bits; bits &= bits - 1)
            visitor->visit(visitor, &roots[__builtin_ctz(bits)]);
}

static void visit_objects(struct body *body, struct ref_visitor *visitor)
{
    bool moved = false;
    for (uint32_t index = 0; index < body->facts.binding_count; index++) {
        if (!holds_object(body, index))
            continue;
        ref_t *slot = &body->bindings[index].value.ref, before = *slot;
        visitor->visit(visitor, slot);
        moved |= *slot != before;
    }
    if (moved)
        copy_values(body);
}

static void visit_weak(struct ref_visitor *visitor, bool young)
{
    root_epoch++;
    for (ptrdiff_t i = 0; young && i < arrlen(young_holders); i++)
        visit_objects(young_holders[i], visitor);
    for (struct body *body = bodies; !young && body; body = body->next)
        visit_objects(body, visitor);
}

static void break_if_bereft(struct body *body)
{
    for (uint32_t index = 0; index < body->facts.binding_count && body->state != BODY_BROKEN; index++)
        if (holds_object(body, index) && !body->bindings[index].value.ref)
            body_break(body, "a constant was collected");
}

static void break_some_that_run(void)
{
    static int64_t found_running;
    for (struct body *body = bodies; body; body = body->next)
        if (body->state == BODY_OPEN && body->root_epoch >= swept_epoch &&
            ++found_running % flags.StressInvalidation == 0)
            body_break(body, "StressInvalidation chose it");
}

static void sweep(bool young)
{
    if (flags.StressInvalidation > 0)
        break_some_that_run();
    for (struct body *body = bodies; !young && body; body = body->next)
        break_if_bereft(body);
    for (ptrdiff_t i = arrlen(young_holders); i--;) {
        break_if_bereft(young_holders[i]);
        young_holders[i]->has_young_objects = holds_young_objects(young_holders[i]);
        if (!young_holders[i]->has_young_objects)
            arrdelswap(young_holders, i);
    }
    for (ptrdiff_t i = direct_calls_review(young) ? arrlen(departed) : 0; i--;) {
        if (departed[i]->root_epoch < swept_epoch) {
            body_discard(departed[i]);
            arrdelswap(departed, i);
        }
    }
    swept_epoch = root_epoch;
}

bool bodies_init(void)
{
    low_t code_start = CODE_CACHE_START + TABLE_BYTES, data_start = METASPACE_START - DATA_BYTES;
    size_t budget =
        flags.ReservedCodeCacheSize < data_start - code_start ? flags.ReservedCodeCacheSize : data_start - code_start;
    code_region = (struct region){.start = code_start, .top = code_start, .end = code_start + (low_t)budget};
    data_region = (struct region){.start = data_start, .top = data_start, .end = METASPACE_START};
    if (!map_fixed(CODE_CACHE_START, data_start - CODE_CACHE_START, PROT_READ | PROT_WRITE | PROT_EXEC) ||
        !map_fixed(data_start, DATA_BYTES, PROT_READ | PROT_WRITE))
        return false;
    frame_operations[FRAME_COMPILED] =
        (struct frame_operations){frame_activation, frame_visit_roots, frame_most_monitors};
    static struct root_source source = {.visit_weak = visit_weak, .sweep = sweep};
    heap_add_root_source(&source);
    return true;
}
