/* The steps of jit/steps.h. Most runs of elements are short and their lengths unpredictable, so each step covers a
 * range of lengths without a branch, by pieces that may overlap; longer moves go to memmove. */
#include "jit/gcc/emit.h"

#include "jit/steps.h"

#include <stdio.h>
#include <sys/param.h>

enum { WORD_BYTES = 8, VECTOR_BYTES = 16, PIECES = 4 };

static const double LONG_PROBABILITY = 0.15;

struct step {
    rvalue one, other; /* the runs' addresses */
    rvalue size;
    int64_t known_bytes; /* negative if the size is not a constant */
};

static rvalue element_bytes(struct emitter *e, const struct job_instruction *step, uint32_t position)
{
    return binary_constant(e, GCC_JIT_BINARY_OP_LSHIFT, use_unsigned(e, step, position), step->shift);
}

static rvalue run_address(struct emitter *e, const struct job_instruction *step, uint32_t position)
{
    rvalue elements = elements_pointer(e, use_operand(e, step, position));
    return hold(e, binary(e, GCC_JIT_BINARY_OP_PLUS, elements, element_bytes(e, step, position + 1)));
}

static const char *vector_prefix(const struct emitter *e) { return e->module->v3 ? "v" : ""; }

/* Every piece is read before any is written. */
static void move_pieces(struct emitter *e, struct step step, unsigned piece_bytes, size_t count, const rvalue *offsets)
{
    static const char *const loads[] = {[1] = "movzbl", [2] = "movzwl", [4] = "movd", [8] = "movq", [16] = "movups"};
    static const char *const widths[COUNT_OF(loads)] = {[1] = "b", [2] = "w"};
    bool in_vectors = piece_bytes >= sizeof(uint32_t);
    const char *prefix = in_vectors ? vector_prefix(e) : "", *store = in_vectors ? loads[piece_bytes] : "mov";
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    char text[2 * PIECES * sizeof "vmovups %b10, %10\n"], *end = text;
    for (size_t piece = 0; piece < count; piece++)
        asm_output(&statement, in_vectors ? "=&x" : "=&r", new_local(e, in_vectors ? F64 : U32));
    for (size_t piece = 0; piece < count; piece++)
        end += sprintf(end, "%s%s %%%u, %%%zu\n", prefix, loads[piece_bytes],
                       asm_input(&statement, "m", read_of(memory_at(e, step.other, offsets[piece], U8, 0))), piece);
    for (size_t piece = 0; piece < count; piece++)
        end += sprintf(end, "%s%s %%%s%zu, %%%u\n", prefix, store, widths[piece_bytes] ?: "", piece,
                       asm_input(&statement, "m", read_of(memory_at(e, step.one, offsets[piece], U8, 0))));
    asm_emit(e, &statement, "%s", text);
}

static void move_known(struct emitter *e, struct step step)
{
    if (!step.known_bytes)
        return;
    int64_t piece_bytes = MIN(1 << (63 - __builtin_clzll(step.known_bytes)), VECTOR_BYTES);
    rvalue offsets[PIECES];
    size_t count = 0;
    for (int64_t at = 0; at < step.known_bytes; at += piece_bytes)
        offsets[count++] = constant(e, U64, MIN(at, step.known_bytes - piece_bytes));
    move_pieces(e, step, (unsigned)piece_bytes, count, offsets);
}

/* Goes on to done if the last piece starts within three pieces of the first. */
static void try_four_pieces(struct emitter *e, struct step step, unsigned piece_bytes, rvalue last, gcc_jit_block *done)
{
    last = hold(e, last);
    rvalue fits = compare(e, GCC_JIT_COMPARISON_LE, last, constant(e, U64, (PIECES - 1) * (int64_t)piece_bytes));
    gcc_jit_block *otherwise = begin_if(e, fits, 1 - LONG_PROBABILITY);
    rvalue half =
        binary_constant(e, GCC_JIT_BINARY_OP_RSHIFT, binary_constant(e, GCC_JIT_BINARY_OP_PLUS, last, piece_bytes), 1);
    rvalue inner = hold(e, binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, half, -(int64_t)piece_bytes));
    rvalue offsets[PIECES] = {constant(e, U64, 0), inner, hold(e, binary(e, GCC_JIT_BINARY_OP_MINUS, last, inner)),
                              last};
    move_pieces(e, step, piece_bytes, PIECES, offsets);
    jump(e, done);
    e->block = otherwise;
}

static void try_exact_pieces(struct emitter *e, struct step step, unsigned piece_bytes, gcc_jit_block *done)
{
    try_four_pieces(e, step, piece_bytes, binary_constant(e, GCC_JIT_BINARY_OP_MINUS, step.size, piece_bytes), done);
}

/* No piece is smaller than an element, so a racing reader never sees half of one. */
static void emit_move(struct emitter *e, const struct job_instruction *instruction, struct step step)
{
    if (step.known_bytes >= 0 && step.known_bytes <= (int64_t)PIECES * VECTOR_BYTES) {
        move_known(e, step);
        return;
    }
    gcc_jit_block *done = new_block(e);
    if (instruction->detail == STEP_FILL_NEW) {
        rvalue last = binary_constant(e, GCC_JIT_BINARY_OP_MINUS, step.size, 1);
        try_four_pieces(e, step, WORD_BYTES, binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, last, -WORD_BYTES),
                        done);
    } else if (instruction->detail == STEP_MOVE) {
        try_exact_pieces(e, step, MAX(1U << instruction->shift, sizeof(uint32_t)), done);
        try_exact_pieces(e, step, instruction->shift ? VECTOR_BYTES : 1, done);
    }
    call_routine(e, ROUTINE_MOVE, U64, 3, (rvalue[]){step.one, step.other, step.size});
    end_if(e, done);
}

/* Adding one to the mask of equal bytes leaves its lowest bit at the first that differs, or above them all. */
static rvalue emit_mismatch(struct emitter *e, struct step step)
{
    lvalue at = new_local(e, U64);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=&r", at);
    asm_output(&statement, "=&r", new_local(e, U32));
    asm_output(&statement, "=&x", new_local(e, F64));
    asm_output(&statement, "=&x", new_local(e, F64));
    asm_input(&statement, "r", step.one);
    asm_input(&statement, "r", step.other);
    const char *mask =
        e->module->v3 ? "vpcmpeqb %3, %2, %2\nvpmovmskb %2, %1\ninc %1" : "pcmpeqb %3, %2\npmovmskb %2, %1\ninc %1";
    if (step.known_bytes >= 0 && step.known_bytes <= WORD_BYTES) {
        /* A new string has just been stored by words, and a wider load would wait for those to reach the cache. */
        asm_emit(e, &statement, "%1$smovq (%%4), %%2\n%1$smovq (%%5), %%3\n%2$s\nrep bsf %%1, %%k0", vector_prefix(e),
                 mask);
    } else {
        asm_input(&statement, "re", step.size);
        asm_emit(e, &statement,
                 "xor %%k0, %%k0\n1: %1$smovdqu (%%4,%%0), %%2\n%1$smovdqu (%%5,%%0), %%3\n%2$s\nadd $16, %%0\n"
                 "cmp %%6, %%0\njae 2f\ncmp $0x10000, %%1\nje 1b\n2: rep bsf %%1, %%1\nlea -16(%%0,%%q1), %%k0",
                 vector_prefix(e), mask);
    }
    return cast(e, I32, read_of(at));
}

rvalue emit_step(struct emitter *e, const struct job_instruction *instruction)
{
    const struct job_instruction *count = operand_of(e, instruction, 4);
    struct step step = {run_address(e, instruction, 0), run_address(e, instruction, 2),
                        hold(e, element_bytes(e, instruction, 4)),
                        count->operation == JOB_CONSTANT ? count->number * (1 << instruction->shift) : -1};
    if (instruction->detail == STEP_MISMATCH)
        return emit_mismatch(e, step);
    emit_move(e, instruction, step);
    return NULL;
}
