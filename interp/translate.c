/* Lays out a frame, follows the control flow, and packs the result. Code that nothing reaches is left out. */
#include "interp/counting.h"
#include "interp/trace.h"
#include "interp/translator.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/link/saved_class.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/slot_map.h"
#include "runtime/model/well_known.h"

#include <xxhash.h>

/* Above this many slots, locals that the code never names get no register, so that registers fit in 16 bits. */
enum { SPARSE_FRAME_SLOTS = 1 << 15 };

uint32_t next_offset(const struct translator *t) { return (uint32_t)arrlen(t->ops); }

static uint32_t offset_of(const struct translator *t, const void *address)
{
    return (uint32_t)((const char *)address - t->ops);
}

static void answer_probe(struct translator *t, uint32_t offset)
{
    struct probe *probe = t->probe;
    probe->offset = offset;
    probe->stack_slots = t->depth;
    probe->kept_slots = t->depth - t->consumed;
    probe->stack = checked_calloc(t->depth + 1, sizeof(uint16_t));
    for (uint32_t slot = 0; slot < t->depth; slot++)
        probe->stack[slot] = t->stack[slot].home;
    t->probe_answered = true;
}

void pass_instruction(struct translator *t, uint32_t bci, uint32_t offset)
{
    t->places[bci].flags |= PLACE_TRANSLATED;
    if (unlikely(t->probe) && !t->probe->by_offset && t->probe->bci == bci) {
        t->probe->is_fused_branch = offset != next_offset(t);
        answer_probe(t, offset);
    }
}

struct op *emit_sized(struct translator *t, enum operation operation, size_t size_bytes)
{
    if (unlikely(t->probe) && t->probe->by_offset && t->probe->offset == next_offset(t))
        answer_probe(t, next_offset(t));
    /* Every operation is filled in as if it were of the largest size; the next one overwrites the excess. */
    arrsetcap(t->ops, next_offset(t) + size_bytes + sizeof(struct op));
    struct op *op = (struct op *)arraddnptr(t->ops, size_bytes);
    *op = (struct op){.handler = handler_of(operation), .bci = (uint16_t)t->bci};
    return op;
}

void emit_copy(struct translator *t, uint16_t destination, struct operand source)
{
    if (source.home == destination)
        return;
    struct op *op = emit(t, source.home != NO_REGISTER                    ? DO_MOVE
                            : source.constant == (int16_t)source.constant ? DO_CONSTANT_SHORT
                            : source.constant == (int32_t)source.constant ? DO_CONSTANT_INT
                                                                          : DO_CONSTANT_WIDE);
    op->a = destination;
    op->b = source.home != NO_REGISTER ? source.home : (uint16_t)source.constant;
    op->wide = source.constant;
}

void mark_site(struct translator *t, const struct op *op)
{
    t->places[op->bci].flags |= PLACE_SITE;
    t->places[op->bci].site = offset_of(t, op);
    t->header.site_count++;
}

/* Control flow. */

void reach_label(struct translator *t, uint32_t bci, uint32_t depth)
{
    struct place *place = &t->places[bci];
    if (place->flags & PLACE_REACHED)
        return;
    place->flags |= PLACE_REACHED;
    place->depth = (uint16_t)depth;
    if (bci < t->first_waiting)
        t->first_waiting = bci;
}

static void reach_landing(struct translator *t, uint32_t bci, uint32_t depth)
{
    reach_label(t, bci, depth);
    if (!(t->places[bci].flags & PLACE_LANDING))
        t->header.landing_count++;
    t->places[bci].flags |= PLACE_LANDING;
}

void link_jump(struct translator *t, const struct op *op, int32_t *jump, uint32_t target, uint32_t depth)
{
    *jump = (int32_t)target;
    arrput(t->fixups, ((struct fixup){offset_of(t, op), offset_of(t, jump)}));
    reach_label(t, target, depth);
}

static bool flow_reaches(struct translator *t, uint32_t bci, struct slot_map *map)
{
    if (!t->flow)
        t->flow = slot_flow_new(t->code);
    return slot_flow_at(t->flow, bci, map);
}

/* What follows a jsr need not be valid code unless its subroutine returns. */
void reach_return_point(struct translator *t)
{
    struct slot_map map;
    if (t->next < t->code->length && flow_reaches(t, t->next, &map))
        reach_landing(t, t->next, map.stack_slots);
}

static struct op *emit_loop(struct translator *t, uint32_t header)
{
    struct op *op = emit(t, t->profiles ? DO_COUNTED_LOOP : DO_LOOP);
    op->bci = (uint16_t)header;
    op->a = !t->depth && !t->header.has_subroutines;
    countdown_start(op);
    return op;
}

void emit_goto(struct translator *t, uint32_t target)
{
    settle_operands(t, t->depth);
    bool polls = target <= t->bci && !(t->places[target].flags & PLACE_POLLS);
    struct op *op = polls ? emit_loop(t, target) : emit(t, DO_GOTO);
    link_jump(t, op, &op->jump, target, t->depth);
}

static void start_label(struct translator *t)
{
    struct place *place = &t->places[t->bci];
    place->offset = next_offset(t);
    t->depth = place->depth;
    t->consumed = 0;
    for (uint32_t slot = 0; slot < t->depth; slot++)
        t->stack[slot].home = own_register(t, slot);
    if (place->flags & PLACE_POLLS) {
        struct op *op = emit_loop(t, t->bci);
        op->jump = (int32_t)(next_offset(t) - place->offset);
    }
}

/* From a label until control does not fall through. */
static void translate_run(struct translator *t, uint32_t start)
{
    t->bci = start;
    start_label(t);
    while (!t->probe_answered) {
        t->next = t->bci + bytecode_length(t->bytes, t->bci);
        t->consumed = 0;
        pass_instruction(t, t->bci, next_offset(t));
        if (t->header.is_traced) {
            settle_operands(t, t->depth);
            emit(t, DO_TRACE_STEP);
        }
        translate_instruction(t);
        if (opcode_has(bytecode_opcode(t->bytes, t->bci), BC_ENDS))
            return;
        t->consumed = 0;
        unsigned next_flags = t->places[t->next].flags;
        if (next_flags & PLACE_TRANSLATED)
            return emit_goto(t, t->next);
        t->bci = t->next;
        if (next_flags & PLACE_LABEL) {
            settle_operands(t, t->depth);
            reach_label(t, t->bci, t->depth);
            start_label(t);
        }
    }
}

/* Handlers that are reached only from each other take a search each, so past a point the slot maps find them all. */
static bool is_handler_reached(struct translator *t, struct exception_handler row)
{
    enum { STEPS_PER_BYTE = 16 };
    if (t->handler_steps > (size_t)STEPS_PER_BYTE * (t->code->length + t->code->handler_count))
        return flow_reaches(t, row.target, &(struct slot_map){0});
    for (uint32_t bci = row.start; bci < row.end; bci++, t->handler_steps++)
        if (t->places[bci].flags & PLACE_TRANSLATED)
            return true;
    return false;
}

static void reach_handlers(struct translator *t)
{
    for (unsigned i = 0; i < t->code->handler_count; i++, t->handler_steps++) {
        struct exception_handler row = code_handler(t->code, i);
        if (!(t->places[row.target].flags & PLACE_LANDING) && is_handler_reached(t, row))
            reach_landing(t, row.target, 1);
    }
}

static void translate_reachable(struct translator *t)
{
    reach_label(t, 0, 0);
    while (t->first_waiting < t->code->length && !t->probe_answered) {
        uint32_t bci = t->first_waiting++;
        if ((t->places[bci].flags & (PLACE_REACHED | PLACE_TRANSLATED)) == PLACE_REACHED)
            translate_run(t, bci);
        if (t->first_waiting == t->code->length)
            reach_handlers(t);
    }
}

/* Returns whether the code uses monitorenter or monitorexit. */
static bool find_labels(struct translator *t)
{
    bool has_monitors = false;
    t->places[0].flags = PLACE_LABEL;
    for (unsigned i = 0; i < t->code->handler_count; i++)
        t->places[code_handler(t->code, i).target].flags |= PLACE_LABEL;
    for (uint32_t bci = 0; bci < t->code->length; bci += bytecode_length(t->bytes, bci)) {
        enum opcode opcode = t->bytes[bci];
        has_monitors |= opcode == OP_MONITORENTER || opcode == OP_MONITOREXIT;
        if (!opcode_has(opcode, BC_BRANCHES | BC_SWITCHES))
            continue;
        if (opcode == OP_JSR || opcode == OP_JSR_W) {
            t->header.has_subroutines = true;
            t->places[bci + bytecode_length(t->bytes, bci)].flags |= PLACE_LABEL | PLACE_POLLS;
        }
        bool is_goto = opcode_has(opcode, BC_ENDS) && opcode_has(opcode, BC_BRANCHES);
        for (uint32_t i = 0, count = bytecode_target_count(t->bytes, bci); i < count; i++) {
            uint32_t target = bytecode_nth_target(t->bytes, bci, i);
            t->places[target].flags |= PLACE_LABEL | (target <= bci && !is_goto ? PLACE_POLLS : 0);
        }
    }
    return has_monitors;
}

/* The frame. */

static void give_register(struct translator *t, uint32_t index)
{
    if (t->locals[index] == NO_REGISTER)
        t->locals[index] = (uint16_t)t->register_count++;
}

static bool names_reference(enum opcode opcode)
{
    return opcode == OP_RET || *opcode_info[opcode].pops == 'L' || *opcode_info[opcode].pushes == 'L';
}

static void give_registers_to_named_locals(struct translator *t)
{
    for (uint32_t bci = 0; bci < t->code->length; bci += bytecode_length(t->bytes, bci)) {
        enum opcode opcode = bytecode_opcode(t->bytes, bci);
        if (!opcode_has(opcode, BC_LOADS | BC_STORES) || bytecode_local(t->bytes, bci) >= t->code->max_locals)
            continue;
        bool apart = t->header.has_subroutines && names_reference(opcode);
        give_register(t, bytecode_local(t->bytes, bci) + (apart ? t->code->max_locals : 0));
    }
}

/* Where references are kept apart, each such register starts as its argument or as null. */
static void emit_reference_registers(struct translator *t)
{
    const struct method *method = t->code->method;
    const char *parameter = method->descriptor->text + 1;
    for (unsigned local = 0; local < t->code->max_locals; local++) {
        bool is_reference = local == 0 && !method_is_static(method);
        if (!is_reference && local < method->argument_slots && t->locals[local] < method->argument_count) {
            is_reference = descriptor_type(parameter) == 'L';
            parameter = descriptor_skip(parameter);
        }
        if (local_register(t, local, true) != NO_REGISTER)
            emit_copy(t, local_register(t, local, true),
                      (struct operand){.home = is_reference ? t->locals[local] : NO_REGISTER});
    }
}

static void lay_out_frame(struct translator *t, bool has_monitors)
{
    const struct method *method = t->code->method;
    uint32_t max_locals = t->code->max_locals, local = 0;
    memset(t->locals, 0xFF, 2 * sizeof(uint16_t) * max_locals);
    if (!method_is_static(method))
        give_register(t, local++);
    for (const char *parameter = method->descriptor->text + 1;
         method->argument_count != method->argument_slots && *parameter != ')';
         parameter = descriptor_skip(parameter)) {
        give_register(t, local);
        local += type_slots(*parameter);
    }
    for (; local < method->argument_slots; local++)
        give_register(t, local);

    if (t->header.has_subroutines || max_locals + t->code->max_stack > SPARSE_FRAME_SLOTS)
        give_registers_to_named_locals(t);
    else
        for (local = 0; local < max_locals; local++)
            give_register(t, local);
    if (!t->header.has_subroutines)
        memcpy(t->locals + max_locals, t->locals, sizeof(uint16_t) * max_locals);

    t->header.lock_register = method->access & ACC_SYNCHRONIZED ? (uint16_t)t->register_count++ : NO_REGISTER;
    t->header.monitors_register = has_monitors ? (uint16_t)t->register_count++ : NO_REGISTER;
    t->header.stack_register = (uint16_t)t->register_count;
}

static void emit_prologue(struct translator *t)
{
    const struct method *method = t->code->method;
    if (t->profiles)
        countdown_start(emit(t, DO_COUNTED_CALL));
    if (t->header.has_subroutines)
        emit_reference_registers(t);
    if (t->header.monitors_register != NO_REGISTER)
        emit_copy(t, t->header.monitors_register, (struct operand){.home = NO_REGISTER});
    if (t->header.lock_register != NO_REGISTER) {
        struct op *op = emit(t, method_is_static(method) ? DO_LOAD_MIRROR : DO_MOVE);
        op->a = t->header.lock_register;
        op->x = low_from(method->holder);
        emit(t, DO_LOCK_METHOD)->b = t->header.lock_register;
    }
    if (t->header.is_traced)
        emit(t, DO_TRACE_ENTRY);
    if (method->holder == classes.Object && method->name == SYMBOL("<init>"))
        emit(t, DO_REGISTER_FINALIZER);
}

/* The whole. */

static void translate(struct translator *t)
{
    const struct code *code = t->code;
    t->bytes = code->bytes;
    t->profiles = flags.UseCompiler;
    t->header.is_traced = method_is_traced(code->method);
    t->places = checked_calloc(code->length + 1U, sizeof(struct place));
    t->stack = checked_realloc(NULL, (code->max_stack + 2U) * sizeof(struct operand));
    t->locals = checked_realloc(NULL, (2U * code->max_locals + 1) * sizeof(uint16_t));
    arrsetcap(t->ops, 8U * code->length + 128);

    lay_out_frame(t, find_labels(t));
    emit_prologue(t);
    translate_reachable(t);
}

static void discard(struct translator *t)
{
    free(t->places);
    free(t->stack);
    free(t->locals);
    arrfree(t->ops);
    arrfree(t->fixups);
    if (t->flow)
        slot_flow_free(t->flow);
}

/* No stack could hold such a frame, so a call overflows at once. */
static void refuse_large_frame(struct translator *t)
{
    t->header = (struct translation){.lock_register = NO_REGISTER, .monitors_register = NO_REGISTER};
    t->register_count = UINT32_MAX / sizeof(union value);
    arrfree(t->fixups);
    memset(t->places, 0, t->code->length * sizeof(struct place));
}

/* Returns the size of the whole. */
static size_t finish(struct translator *t)
{
    if (t->register_count >= NO_REGISTER)
        refuse_large_frame(t);
    for (const struct fixup *fixup = t->fixups; fixup < t->fixups + arrlen(t->fixups); fixup++) {
        int32_t *jump = (int32_t *)(t->ops + fixup->jump);
        *jump = (int32_t)(t->places[*jump].offset - fixup->op);
    }
    t->header.frame_bytes = t->register_count * (uint32_t)sizeof(union value);
    t->header.op_bytes = next_offset(t);
    return sizeof t->header + t->header.op_bytes + t->header.site_count * sizeof(uint32_t) +
           t->header.landing_count * sizeof(struct landing);
}

static struct translation *pack(const struct translator *t, struct translation *translation)
{
    *translation = t->header;
    memcpy(translation->ops, t->ops, t->header.op_bytes);

    uint32_t *site = translation_sites(translation);
    struct landing *landing = translation_landings(translation);
    for (uint32_t bci = 0; bci < t->code->length; bci++) {
        if (t->places[bci].flags & PLACE_SITE)
            *site++ = t->places[bci].site;
        if (t->places[bci].flags & PLACE_LANDING)
            *landing++ = (struct landing){bci, t->places[bci].offset};
    }
    return translation;
}

/* A static synchronized method's names its class. */
static bool is_exportable(const struct method *method)
{
    return !method_is_static(method) || !(method->access & ACC_SYNCHRONIZED);
}

static struct translation *translate_afresh(const struct code *code)
{
    enum { NANOS_PER_METHOD = 500, NANOS_PER_BYTE = 20 };
    struct translator t = {.code = code};
    translate(&t);
    struct translation *translation = pack(&t, meta_alloc(code_arena(code), finish(&t)));
    discard(&t);
    translation->is_unsaved = is_exportable(code->method) && class_is_saveable(code->method->holder);
    if (translation->is_unsaved)
        class_note_unsaved(code->method->holder, NANOS_PER_METHOD + (size_t)code->length * NANOS_PER_BYTE);
    return translation;
}

struct translation *translation_of(struct code *code)
{
    if (!load_acquire(&code->translation)) {
        struct translation *translation =
            saved_translation(saved_class_of(code->method->holder), code->method) ?: translate_afresh(code);
        store_relaxed(&translation->code, low_from(code));
        compare_and_swap(&code->translation, 0, low_from(translation));
    }
    return low_address(code->translation);
}

bool translation_is_unsaved(const struct code *code)
{
    const struct translation *translation = low_address(load_acquire(&code->translation));
    return translation && translation->is_unsaved;
}

void translation_export(const struct code *code, uint8_t **bytes)
{
    struct translator t = {.code = code};
    translate(&t);
    size_t size_bytes = finish(&t);
    pack(&t, (struct translation *)arraddnptr(*bytes, size_bytes));
    discard(&t);
}

uint64_t translation_assumptions(void)
{
    struct op counter = {0};
    countdown_start(&counter);
    uint32_t assumed[2 + sizeof "ZBCSIJFD"] = {flags.UseCompiler, counter.b};
    for (unsigned i = 0; "ZBCSIJFD"[i]; i++)
        assumed[2 + i] = low_from(primitive_class("ZBCSIJFD"[i])->array);
    return XXH3_64bits(assumed, sizeof assumed);
}

void translation_probe(const struct code *code, struct probe *probe)
{
    struct translator t = {.code = code, .probe = probe};
    translate(&t);
    if (!t.probe_answered)
        fatal("%s.%s has no code for bci %u", code->method->holder->name->text, code->method->name->text, probe->bci);
    probe->locals = t.locals;
    t.locals = NULL;
    discard(&t);
}
