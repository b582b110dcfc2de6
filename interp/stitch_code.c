#include "interp/stitch_code.h"

#include "runtime/base/containers.h"
#include "runtime/model/well_known.h"

uint64_t transfer_unwind(void);

/* Usual paths go end to end, and everything else after them. A label may also be an address in libjvm. */
enum section { SECTION_USUAL, SECTION_RARE, SECTION_LIBRARY, SECTION_NONE };

typedef uint32_t label_t; /* the first ones are those of the steps, and then of their exits */
enum { NO_LABEL = UINT32_MAX };

struct label {
    int32_t offset; /* in the library, from HANDLER_BASE */
    uint8_t section;
    bool is_used;
};

/* Four bytes that hold an addend, and become the distance from their end to a label. */
struct reference {
    uint32_t at;
    label_t label;
    uint8_t section;
};

enum { COPIES = 4, COPY_LOOKAHEAD = 6 };

struct assembler {
    uint8_t *sections[SECTION_LIBRARY];
    enum section section;
    struct label *labels;
    struct reference *references;
    bool counting;

    /* The frame's registers whose values are also in r8 and up, or NO_REGISTER. A load that follows a store waits for
     * it, so a result that is soon needed is read from its copy instead. It is still stored, for the interpreter. */
    uint16_t copies[COPIES];
    unsigned next_copy;

    /* Of the step at hand. */
    const struct piece *copied_result;
    const struct step *step;
    bool counts;
    label_t next, jump, exit, first_piece;
};

enum { EXIT_BYTES = 11 };

static uint32_t here(const struct assembler *a) { return (uint32_t)arrlen(a->sections[a->section]); }

static uint8_t *append(struct assembler *a, const uint8_t *bytes, size_t length)
{
    return memcpy(arraddnptr(a->sections[a->section], length), bytes, length);
}

static void put_32(uint8_t *place, int64_t value) { memcpy(place, &(int32_t){(int32_t)value}, sizeof(int32_t)); }

static label_t new_labels(struct assembler *a, uint32_t count)
{
    label_t first = (label_t)arrlen(a->labels);
    while (count--)
        arrput(a->labels, (struct label){.section = SECTION_NONE});
    return first;
}

static label_t library_label(struct assembler *a, const void *address)
{
    arrput(a->labels, ((struct label){(int32_t)((const char *)address - HANDLER_BASE), SECTION_LIBRARY, true}));
    return (label_t)arrlen(a->labels) - 1;
}

static void bind(struct assembler *a, label_t label)
{
    a->labels[label].offset = (int32_t)here(a);
    a->labels[label].section = (uint8_t)a->section;
}

static void refer(struct assembler *a, uint32_t at, label_t label)
{
    a->labels[label].is_used = true;
    arrput(a->references, ((struct reference){at, label, (uint8_t)a->section}));
}

/* The few instructions that come from no template. */

static void emit_jump(struct assembler *a, label_t label)
{
    append(a, (const uint8_t[5]){0xE9}, 5);
    refer(a, here(a) - 4, label);
}

static void emit_increment(struct assembler *a, const int16_t *count)
{
    put_32(append(a, (const uint8_t[8]){0x66, 0xFF, 0x04, 0x25}, 8) + 4, low_from(count)); /* incw count */
}

static void write_exit(uint8_t *code, const struct op *op, int64_t distance)
{
    memcpy(code, (const uint8_t[EXIT_BYTES]){0x41, 0xBE, 0, 0, 0, 0, 0xE9}, EXIT_BYTES); /* mov $op, %r14d; jmp */
    put_32(code + 2, low_from(op));
    put_32(code + EXIT_BYTES - 4, distance);
}

static void emit_exit(struct assembler *a, label_t label, const struct op *op, enum operation operation)
{
    bind(a, label);
    write_exit(arraddnptr(a->sections[a->section], EXIT_BYTES), op, 0);
    refer(a, here(a) - 4, library_label(a, operation_handlers[operation]));
}

void stitch_cut(uint8_t *start, const struct op *op)
{
    write_exit(start, op, (const uint8_t *)operation_handlers[DO_DISPATCH] - (start + EXIT_BYTES));
}

/* Templates. */

static uint16_t operand_for(const struct step *step, enum hole hole)
{
    return step->registers[hole - HOLE_hole_register_a];
}

static int64_t number_for(const struct step *step, enum hole hole)
{
    const struct op *op = step->op;
    if (hole_is_operand(hole))
        return operand_for(step, hole) * (int64_t)sizeof(union value);
    switch (hole) {
    case HOLE_hole_register_base: return op->base * (int64_t)sizeof(union value);
    case HOLE_hole_fixed_c: return op->c;
    case HOLE_hole_fixed_e: return op->e;
    case HOLE_hole_fixed_x: return op->x;
    case HOLE_hole_fixed_y: return op->y;
    case HOLE_hole_fixed_immediate: return op->immediate;
    case HOLE_hole_fixed_wide: return op->wide;
    case HOLE_hole_signed_b: return (int16_t)op->b;
    case HOLE_hole_signed_c: return (int16_t)op->c;
    default: return low_from(op);
    }
}

static label_t label_for(struct assembler *a, struct patch patch)
{
    switch (patch.hole) {
    case HOLE_hole_next: return a->next;
    case HOLE_hole_jump: return a->jump;
    case HOLE_hole_exit: return a->exit;
    case HOLE_transfer_unwind: return library_label(a, transfer_unwind);
    case HOLE_classes: return library_label(a, (const char *)&classes + patch.addend);
    case HOLE_offsets: return library_label(a, (const char *)&offsets + patch.addend);
    default: return a->first_piece + (label_t)patch.addend;
    }
}

static void emit_piece(struct assembler *a, const struct piece *piece)
{
    if (piece->patches[0].hole == HOLE_hole_tally && !a->counts)
        return;
    uint32_t start = here(a);
    uint8_t *code = append(a, piece->bytes, sizeof piece->bytes);
    unsigned length = piece->length;
    for (unsigned i = COUNT_OF(piece->patches); i-- > 0;) {
        struct patch patch = piece->patches[i];
        if (!patch.hole)
            continue;
        if (hole_is_place(patch.hole)) {
            put_32(code + patch.at, patch.at + 4 - (int)length);
            refer(a, start + patch.at, label_for(a, patch));
            continue;
        }
        int64_t number = number_for(a->step, patch.hole) + patch.addend;
        memcpy(code + patch.at, &number, patch.hole == HOLE_hole_fixed_wide ? sizeof(int64_t) : sizeof(int32_t));
        if (i == 0 && piece->modrm_at && number == (int8_t)number) {
            code[piece->modrm_at] = (uint8_t)((code[piece->modrm_at] & ~MOD_MASK) | MOD_DISPLACEMENT_8);
            for (unsigned from = patch.at + 4U; from < length; from++)
                code[from - 3] = code[from];
            length -= 3;
        }
    }
    arrsetlen(a->sections[a->section], start + length);
}

/* Copies of results. */

static void forget_copies(struct assembler *a, bool all, uint16_t overwritten)
{
    for (unsigned i = 0; i < COPIES; i++)
        if (all || a->copies[i] == overwritten)
            a->copies[i] = NO_REGISTER;
}

/* Whether, from this step on, a copy of the register would be read before it is lost. */
static bool is_read_soon(const struct step *step, const struct step *end, uint16_t wanted)
{
    for (unsigned ahead = 0; ahead < COPY_LOOKAHEAD && step < end && step->is_stitched && !step->is_label;
         ahead++, step++) {
        const struct template *template = step_template(step);
        for (enum hole hole = HOLE_hole_register_a; hole_is_operand(hole); hole++)
            if (template->operands_read >> (hole - HOLE_hole_register_a) & 1 && operand_for(step, hole) == wanted)
                return true;
        if (template->calls || template->spoils_copies || (template->names_a && step->registers[STEP_A] == wanted))
            return false;
    }
    return false;
}

static void emit_copy_of_result(struct assembler *a, const struct piece *store)
{
    unsigned copy = a->next_copy++ % COPIES;
    uint8_t modrm = (uint8_t)(MOD_REGISTER | (store->bytes[2] & REG_MASK) | copy);
    append(a, (const uint8_t[]){store->bytes[0] | REX_B, store->bytes[1], modrm}, 3);
    forget_copies(a, false, a->step->registers[STEP_A]);
    a->copies[copy] = a->step->registers[STEP_A];
}

static bool emit_read_of_copy(struct assembler *a, const struct piece *piece)
{
    unsigned copy = 0;
    while (copy < COPIES && a->copies[copy] != operand_for(a->step, piece->patches[0].hole))
        copy++;
    if (copy == COPIES)
        return false;
    bool has_prefix = (piece->bytes[0] & REX_MASK) == REX;
    unsigned after_displacement = piece->modrm_at + 5U;
    append(a, &(uint8_t){(has_prefix ? piece->bytes[0] : REX) | REX_B}, 1);
    append(a, piece->bytes + has_prefix, piece->modrm_at - has_prefix);
    append(a, &(uint8_t){(uint8_t)(MOD_REGISTER | (piece->bytes[piece->modrm_at] & REG_MASK) | copy)}, 1);
    append(a, piece->bytes + after_displacement, piece->length - after_displacement);
    return true;
}

/* Where the interpreter comes in: at the step itself, or at rare code that first loads the copies that it counts on. */
static label_t emit_entrance(struct assembler *a, const struct step *steps, const struct step *end, label_t index)
{
    label_t entrance = index;
    for (unsigned copy = 0; copy < COPIES; copy++) {
        if (a->copies[copy] == NO_REGISTER)
            continue;
        if (!is_read_soon(&steps[index], end, a->copies[copy])) {
            a->copies[copy] = NO_REGISTER;
            continue;
        }
        if (entrance == index)
            bind(a, entrance = new_labels(a, 1));
        uint8_t *load =
            append(a, (const uint8_t[7]){0x4C, 0x8B, (uint8_t)(0x83 | copy << 3)}, 7); /* mov n(%rbx), %r8 */
        put_32(load + 3, a->copies[copy] * (int64_t)sizeof(union value));
    }
    if (entrance != index)
        emit_jump(a, index);
    return entrance;
}

/* Steps. */

static void emit_pieces(struct assembler *a, const struct piece *pieces, unsigned from, unsigned to)
{
    for (unsigned i = from; i < to; i++) {
        if (pieces[i].is_target)
            bind(a, a->first_piece + i);
        if (a->section == SECTION_RARE || !pieces[i].reads_operand || !emit_read_of_copy(a, &pieces[i]))
            emit_piece(a, &pieces[i]);
        if (pieces[i].kind == PIECE_CALL && a->section == SECTION_USUAL)
            forget_copies(a, true, 0);
        if (&pieces[i] == a->copied_result)
            emit_copy_of_result(a, &pieces[i]);
    }
}

/* No jump is needed to the label that comes next. */
static void emit_usual_path(struct assembler *a, const struct piece *pieces, unsigned count, label_t adjacent)
{
    const struct piece *last = &pieces[count - 1];
    if (last->kind == PIECE_JUMP && label_for(a, last->patches[0]) == adjacent) {
        emit_pieces(a, pieces, 0, count - 1);
    } else if (last->kind == PIECE_JUMP && count > 1 && last[-1].kind == PIECE_BRANCH && !last[-1].is_target &&
               label_for(a, last[-1].patches[0]) == adjacent) {
        emit_pieces(a, pieces, 0, count - 2);
        struct piece opposite = last[-1];
        opposite.bytes[1] ^= 1;
        opposite.patches[0].hole = last->patches[0].hole;
        opposite.patches[0].addend = last->patches[0].addend;
        emit_piece(a, &opposite);
    } else {
        emit_pieces(a, pieces, 0, count);
    }
}

/* Sends an edge that has never been taken to the interpreter, and the others past their counts. Returns the edge whose
 * count belongs right after the branch, or -1. */
static int route_edges(struct assembler *a, const struct step *step, label_t *adjacent)
{
    int adjacent_edge = -1;
    for (int edge = EDGE_TAKEN; edge <= EDGE_NOT_TAKEN; edge++) {
        label_t *destination = edge == EDGE_TAKEN ? &a->jump : &a->next;
        if (!step->edge_seen[edge]) {
            *destination = a->exit;
        } else if (a->counts && *destination == *adjacent) {
            *destination = *adjacent = new_labels(a, 1);
            adjacent_edge = edge;
        } else if (a->counts) {
            label_t counter = new_labels(a, 1);
            bind(a, counter);
            emit_increment(a, &step->op->edge_counts[edge]);
            emit_jump(a, *destination);
            *destination = counter;
        }
    }
    return adjacent_edge;
}

static void emit_step(struct assembler *a, struct step *steps, const struct step *end, label_t index, label_t adjacent)
{
    struct step *step = &steps[index];
    struct template template = *step_template(step);
    const struct piece *pieces = &template_pieces[template.first_piece];
    a->step = step;
    /* A callee's counts are not bounded by this method's total. */
    a->counts = a->counting && step->redone == index;
    a->next = index + 1;
    a->jump = step->target;
    a->exit = (label_t)(end - steps) + step->redone;
    /* Only pieces that are bound are ever referred to. */
    a->first_piece = (label_t)arraddnindex(a->labels, template.piece_count);

    bool copies_result = template.result_piece && is_read_soon(step + 1, end, step->registers[STEP_A]);
    a->copied_result = copies_result ? &pieces[template.result_piece - 1] : NULL;
    if (step->is_label || !step[-1].is_stitched || template.spoils_copies)
        forget_copies(a, true, 0);

    a->section = SECTION_RARE;
    step->entry = step->is_entry ? emit_entrance(a, steps, end, index) : index;
    int adjacent_edge = operation_is_branch(step->stitched_as) ? route_edges(a, step, &adjacent) : -1;
    emit_pieces(a, pieces, template.usual_pieces, template.piece_count);

    a->section = SECTION_USUAL;
    step->start = here(a);
    bind(a, index);
    emit_usual_path(a, pieces, template.usual_pieces, adjacent);
    if (template.names_a && !copies_result)
        forget_copies(a, false, step->registers[STEP_A]);
    if (adjacent_edge >= 0) {
        bind(a, adjacent);
        emit_increment(a, &step->op->edge_counts[adjacent_edge]);
    }
}

static uint8_t *label_address(const struct assembler *a, uint8_t *code, enum section section, int32_t offset)
{
    if (section == SECTION_LIBRARY)
        return (uint8_t *)HANDLER_BASE + offset;
    return code + offset + (section == SECTION_RARE ? arrlen(a->sections[SECTION_USUAL]) : 0);
}

static void install(const struct assembler *a, uint8_t *code)
{
    for (enum section section = SECTION_USUAL; section < SECTION_LIBRARY; section++)
        memcpy(label_address(a, code, section, 0), a->sections[section], arrlenu(a->sections[section]));
    for (const struct reference *reference = a->references; reference < a->references + arrlen(a->references);
         reference++) {
        const struct label *label = &a->labels[reference->label];
        uint8_t *place = label_address(a, code, reference->section, (int32_t)reference->at);
        int32_t addend = 0;
        memcpy(&addend, place, sizeof addend);
        put_32(place, label_address(a, code, label->section, label->offset) + addend - (place + sizeof addend));
    }
}

enum { USUAL_STEP_BYTES = 64, USUAL_STEP_LABELS = 16 };

uint8_t *stitch_code(struct step *steps, uint32_t count, bool counting, uint8_t *(*allocate)(size_t size_bytes),
                     size_t *size_bytes)
{
    struct assembler a = {.counting = counting};
    arrsetcap(a.sections[SECTION_USUAL], (size_t)count * USUAL_STEP_BYTES);
    arrsetcap(a.sections[SECTION_RARE], (size_t)count * USUAL_STEP_BYTES);
    arrsetcap(a.labels, (size_t)count * USUAL_STEP_LABELS);
    new_labels(&a, 2 * count);
    for (uint32_t index = 0, following = 0; index < count; index = following) {
        for (following = index + 1; following < count && !steps[following].is_stitched;)
            following++;
        if (steps[index].is_stitched)
            emit_step(&a, steps, steps + count, index, following < count ? following : NO_LABEL);
    }
    /* Room to cut the last step. */
    memset(arraddnptr(a.sections[SECTION_USUAL], EXIT_BYTES), 0, EXIT_BYTES);
    a.section = SECTION_RARE;
    for (uint32_t index = 0; index < count; index++) {
        if (!steps[index].is_stitched && a.labels[index].is_used)
            emit_exit(&a, index, steps[index].op, DO_DISPATCH);
        if (a.labels[count + index].is_used)
            emit_exit(&a, count + index, steps[index].op, steps[index].operation);
    }

    *size_bytes = arrlenu(a.sections[SECTION_USUAL]) + arrlenu(a.sections[SECTION_RARE]);
    uint8_t *code = allocate(*size_bytes);
    if (code)
        install(&a, code);
    for (struct step *step = steps; code && step < steps + count; step++) {
        /* Until now it was a label. */
        const struct label *entrance = &a.labels[step->entry];
        if (step->is_stitched)
            step->entry = (uint32_t)(label_address(&a, code, entrance->section, entrance->offset) - code);
    }
    arrfree(a.sections[SECTION_USUAL]);
    arrfree(a.sections[SECTION_RARE]);
    arrfree(a.labels);
    arrfree(a.references);
    return code;
}
