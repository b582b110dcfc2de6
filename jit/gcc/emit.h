/* jit/gcc/emit.h: from a job to a libgccjit function.
 *
 *     emit_flow.c        blocks, edges and phis; where each reference is, and whether the frame record is linked
 *     emit_arithmetic.c  operations on numbers
 *     emit_memory.c      loads, stores and atomics
 *     emit_lanes.c       operations on several numbers at once
 *     emit_runtime.c     calls, polls and exits
 *     emit_monitors.c    entering and leaving monitors
 *     emit_allocation.c  new objects and arrays
 *     emit_steps.c       short copies and comparisons of arrays
 *     emit_native.c      calls of JNI functions, in line
 *     emit_probes.c      the commonest case of dispatch and of subtype checks, in line
 *     emit_base.c        short ways to say things to libgccjit
 *
 * A reference is a zero-extended 64-bit integer. Traps are asm statements whose text is a directive for assembly.c. */
#pragma once

#include "jit/gcc/liveness.h"
#include "jit/gcc/maps.h"
#include "jit/notes.h"

#include <libgccjit.h>

typedef gcc_jit_rvalue *rvalue;
typedef gcc_jit_lvalue *lvalue;

/* The first of these are the types of enum job_memory, and in its order. */
enum scalar { I8, U8, I16, U16, I32, I64, F32, F64, U32, U64, I128, BOOLEAN, BYTE_POINTER, VECTOR, SCALAR_COUNT };

#define PLACE_COMMENT "place "

/* Alias classes of the worker's own, above any that a job uses. */
enum { ALIAS_THREAD = 0x7FFFFF00, ALIAS_EXCEPTION, ALIAS_CARD, ALIAS_METASPACE, ALIAS_FRESH };

/* What the functions of one batch share. */
struct module {
    gcc_jit_context *context;
    gcc_jit_type *types[SCALAR_COUNT];
    bool v3;
    /* Whether statements carry their places (jit/notes.h): as line numbers, which count the job's instructions from 1,
     * and as comments for the C-like view. */
    bool locates, comments;
    lvalue thread;
    struct {
        char *key;
        lvalue value;
    } * symbols;
    struct {
        char *key;
        gcc_jit_type *value;
    } * signatures;
    struct alias_type {
        uint64_t key;
        gcc_jit_type *pointer;
        gcc_jit_field *field;
    } * alias_types;
};

/* Where the live references are. Each is loaded (its local is current), stored (its slot is), or both. */
struct whereabouts {
    ref_set loaded, stored;
    bool linked;
};

struct emitter {
    struct module *module;
    const struct job *job;
    struct maps *maps;
    struct liveness liveness;
    gcc_jit_function *function;
    gcc_jit_block *block; /* that statements are added to */
    enum scalar result;
    lvalue *locals; /* for each value */
    lvalue *wide;   /* for some, the U64 that addresses are made of: an array's elements, or an int zero-extended */
    unsigned name_count;
    uint32_t position; /* the instruction that is being emitted */
    struct {
        uint32_t place;
        gcc_jit_block *block;
        gcc_jit_location *location;
    } last_statement;

    lvalue frame; /* a struct compiled_frame, followed by the spills */
    gcc_jit_field *frame_caller, *frame_site, *frame_data, *frame_roots, *frame_spills;
    uint32_t spill_count;
    struct whereabouts now;
    lvalue skipped_lock;      /* the object, or 0; see JOB_AFTER_SKIPPING */
    lvalue raised;            /* what the last instruction threw, for the JOB_EXCEPTION that follows it; or NULL */
    gcc_jit_block *unwind[2]; /* that return with an exception pending, by whether the record is linked */
    lvalue hidden_zeros[JOB_DOUBLE + 1]; /* by type; see JOB_READ_ONCE */

    struct {
        uint32_t key;
        uint8_t value;
    } * alias_memories; /* the one enum job_memory that each alias class is accessed as without barriers */
};

/* -fwrapv is on for warm code alone. */
void module_init(struct module *module, gcc_jit_context *context, bool v3);
gcc_jit_function *emit_function(struct module *module, const char *name, const struct job *job, struct maps *maps);

static inline bool is_floating(enum job_type type) { return type == JOB_FLOAT || type == JOB_DOUBLE; }
static inline bool is_wide(enum job_type type) { return type == JOB_LONG || type == JOB_DOUBLE; }

/* emit_base.c */
enum scalar scalar_of(enum job_type type);
/* For the statement that is added next. May be NULL. */
gcc_jit_location *locate(struct emitter *e);
rvalue constant(struct emitter *e, enum scalar type, int64_t bits);
rvalue cast(struct emitter *e, enum scalar type, rvalue value);
rvalue bitcast(struct emitter *e, enum scalar type, rvalue value);
rvalue unary(struct emitter *e, enum gcc_jit_unary_op operation, rvalue value);
rvalue binary(struct emitter *e, enum gcc_jit_binary_op operation, rvalue left, rvalue right);
/* right takes the type of left. */
rvalue binary_constant(struct emitter *e, enum gcc_jit_binary_op operation, rvalue left, int64_t right);
rvalue compare(struct emitter *e, enum gcc_jit_comparison comparison, rvalue left, rvalue right);
rvalue is_nonzero(struct emitter *e, rvalue value);
rvalue builtin(struct emitter *e, const char *name, int count, rvalue *arguments);
lvalue new_local(struct emitter *e, enum scalar type);
/* Evaluates value here and once. */
rvalue hold(struct emitter *e, rvalue value);
void assign(struct emitter *e, lvalue place, rvalue value);
static inline rvalue read_of(lvalue place) { return gcc_jit_lvalue_as_rvalue(place); }
gcc_jit_block *new_block(struct emitter *e);
void jump(struct emitter *e, gcc_jit_block *target);
void branch(struct emitter *e, rvalue condition, double probability, gcc_jit_block *if_true, gcc_jit_block *if_false);
/* Goes on in a block that is entered only if the condition holds. Returns the other, for end_if(). */
gcc_jit_block *begin_if(struct emitter *e, rvalue condition, double probability);
void end_if(struct emitter *e, gcc_jit_block *after);
rvalue choose(struct emitter *e, rvalue condition, rvalue if_true, rvalue if_false);
/* The address of a symbol that relocation defines, as a U64. */
rvalue symbol_address(struct emitter *e, const char *name);
/* pointer is a U64. */
lvalue memory_at(struct emitter *e, rvalue pointer, rvalue offset, enum scalar type, uint32_t alias);
lvalue field_at(struct emitter *e, rvalue pointer, int64_t offset, enum scalar type, uint32_t alias);
#define THREAD_FIELD(e, member, type) \
    field_at(e, read_of((e)->module->thread), offsetof(struct thread, member), type, ALIAS_THREAD)
rvalue call_pointer(struct emitter *e, rvalue pointer, enum scalar result, size_t count, rvalue *arguments);
rvalue call_routine(struct emitter *e, enum routine routine, enum scalar result, size_t count, rvalue *arguments);

/* GCC allows a statement 30 operands. An exit keeps some for its comparison and the frame record, and spills the
 * rest. */
enum { ASM_OPERANDS = 30 };
#define NEVER 0.0
#define UNKNOWN (-1.0)

struct asm_statement {
    bool is_volatile, clobbers_memory;
    unsigned output_count, input_count;
    struct {
        const char *constraint;
        lvalue place;
    } outputs[4];
    struct {
        const char *constraint;
        rvalue value;
    } inputs[ASM_OPERANDS];
};

/* These return the operand's number. Outputs are added first. */
unsigned asm_output(struct asm_statement *statement, const char *constraint, lvalue place);
unsigned asm_input(struct asm_statement *statement, const char *constraint, rvalue value);
void asm_emit(struct emitter *e, const struct asm_statement *statement, const char *format, ...) PRINTF_LIKE(3);
/* From here on, GCC does not know where the value in this variable came from. */
void hide_value(struct emitter *e, enum job_type type, lvalue variable);
/* GCC moves no access across this. */
void barrier(struct emitter *e);

/* emit_flow.c */
static inline uint32_t value_of(const struct emitter *e, const struct job_instruction *instruction)
{
    return (uint32_t)(instruction - e->job->instructions);
}
static inline const struct job_instruction *operand_of(const struct emitter *e, const struct job_instruction *user,
                                                       uint32_t position)
{
    return &e->job->instructions[e->job->operands[user->first_operand + position]];
}
/* May add statements, so use it before branching to a slow path. */
rvalue use_value(struct emitter *e, uint32_t value);
rvalue use_operand(struct emitter *e, const struct job_instruction *user, uint32_t position);
/* A JOB_INT, such as a class or a method, as a U64. */
rvalue use_unsigned(struct emitter *e, const struct job_instruction *user, uint32_t position);
/* Stores what is live across the instruction, and gives its point. */
uint32_t store_roots(struct emitter *e, const struct job_instruction *instruction);
/* After a call, nothing is loaded. */
void forget_loaded(struct emitter *e);
struct whereabouts whereabouts_copy(struct emitter *e);
/* Adds what makes target true of the references that are live. */
void conform(struct emitter *e, const struct whereabouts *target, const uint64_t *live);
void set_linked(struct emitter *e, bool linked);
lvalue frame_element(struct emitter *e, gcc_jit_field *array, uint32_t index);
/* Returns from the function if an exception is pending. */
void propagate_exception(struct emitter *e);
lvalue pending_exception(struct emitter *e);

/* These return the instruction's value, or NULL if it has none. */
rvalue emit_arithmetic(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_memory(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_lanes(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_runtime(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_new(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_new_array(struct emitter *e, const struct job_instruction *instruction);
rvalue emit_step(struct emitter *e, const struct job_instruction *instruction);

/* Takes a slow path that may collect, and comes back with the references where they were. first, second and result
 * may be NULL. */
void emit_slow_path(struct emitter *e, const struct job_instruction *instruction, enum trap_kind kind, rvalue first,
                    rvalue second, lvalue result);
/* On a back edge of warm code. */
void count_iteration(struct emitter *e);

/* emit_native.c. words are the bits of the operands, and the frame record is linked. Gives the result's bits. */
enum { NATIVE_FRAME_SPILLS = 2 };
rvalue call_native(struct emitter *e, const struct job_instruction *call, const rvalue *words);

/* emit_probes.c. Those that give a value give 0 or 1. */
struct callee {
    rvalue method, entry;
};
struct callee find_in_itable(struct emitter *e, uint32_t method_binding, rvalue receiver);
struct callee find_by_routine(struct emitter *e, rvalue method, rvalue receiver);
rvalue emit_is_subtype(struct emitter *e, const struct job_instruction *instruction);
/* A routine that changes no register but rax. second may be NULL. */
rvalue call_preserving(struct emitter *e, enum routine routine, enum scalar type, rvalue first, rvalue second);
/* Ends an asm statement with code that its label 1 leads to, and that comes back to its end, which is label 2. */
#define OUT_OF_LINE(code) "\n2:\n.subsection 1\n1: " code "\njmp 2b\n.subsection 0"

/* emit_monitors.c */
/* Gives 0 if that takes the slow path, and otherwise 1. */
rvalue try_monitor(struct emitter *e, bool entering, rvalue object);
void emit_monitor_enter(struct emitter *e, const struct job_instruction *instruction);
void emit_monitor_exit(struct emitter *e, const struct job_instruction *instruction);
/* Before the instruction leaves the body: puts the monitor that may have been skipped on the lock stack. */
void push_skipped_lock(struct emitter *e, const struct job_instruction *instruction);
void forget_skipped_lock(struct emitter *e);

/* Compares the first two operands. */
rvalue emit_condition(struct emitter *e, const struct job_instruction *instruction);
/* As in x86's jumps and moves. */
const char *condition_suffix(enum job_condition condition);
/* As AVX's comparisons of floating point take it. */
unsigned condition_predicate(const struct job_instruction *instruction);
/* The first byte that a load reads. */
rvalue first_byte_of(struct emitter *e, const struct job_instruction *load);
/* The bits that pass between methods: an I32 or a U64. */
rvalue to_bits(struct emitter *e, enum job_type type, rvalue value);
rvalue from_bits(struct emitter *e, enum job_type type, rvalue bits);
enum scalar bits_scalar(enum job_type type);
/* A reference's address. */
rvalue object_pointer(struct emitter *e, rvalue reference);
rvalue elements_pointer(struct emitter *e, rvalue array);
void choose_alias_memories(struct emitter *e);
void choose_wide_values(struct emitter *e);
/* In the first block. */
void prepare_loads(struct emitter *e);
