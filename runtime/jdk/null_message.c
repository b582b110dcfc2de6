/* runtime/jdk/null_message.c: the text of a helpful NullPointerException, worked out from the bytecode.
 * A dataflow finds which instruction pushed each operand; those that led to the null are then printed as Java. */
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/text.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/backtrace.h"
#include "runtime/link/java_string.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/class_file.h"
#include "runtime/model/descriptor.h"

enum { NO_SOURCE = UINT16_MAX, MAX_DEPTH = 5, TRACKED_LOCALS = 64, MAX_OPERANDS = 1 << 20 };

/* One slot of an operand stack. Stacks share their lower parts; operand 0 is the empty one, and lies below itself. */
struct operand {
    uint32_t below;
    uint16_t source;
};

struct state {
    uint64_t written_locals;
    uint32_t top;
    bool reached;
};

struct analysis {
    const struct code *code;
    struct state *states;     /* before each instruction */
    struct operand *operands; /* an stb_ds array */
    FILE *out;
};

static uint32_t push(struct analysis *analysis, uint32_t below, uint32_t source)
{
    arrput(analysis->operands, ((struct operand){below, (uint16_t)source}));
    return (uint32_t)arrlen(analysis->operands) - 1;
}

static uint32_t pop(const struct analysis *analysis, uint32_t top, size_t slots)
{
    while (slots--)
        top = analysis->operands[top].below;
    return top;
}

static uint32_t merge_stacks(struct analysis *analysis, uint32_t one, uint32_t other)
{
    uint16_t *sources = NULL;
    for (; one != other; one = pop(analysis, one, 1), other = pop(analysis, other, 1)) {
        uint16_t source = analysis->operands[one].source;
        arrput(sources, source == analysis->operands[other].source ? source : NO_SOURCE);
    }
    while (arrlen(sources))
        one = push(analysis, one, arrpop(sources));
    arrfree(sources);
    return one;
}

/* Merges the target's state into *state, and gives it the result. Whether it had not been reached before. */
static bool flow_to(struct analysis *analysis, uint32_t target, struct state *state)
{
    if (target >= analysis->code->length)
        return false;
    struct state old = analysis->states[target];
    if (old.reached) {
        state->written_locals |= old.written_locals;
        state->top = merge_stacks(analysis, state->top, old.top);
    }
    analysis->states[target] = *state;
    return !old.reached;
}

static struct state state_after(struct analysis *analysis, uint32_t bci)
{
    const uint8_t *bytes = analysis->code->bytes;
    enum opcode opcode = bytecode_opcode(bytes, bci);
    struct state state = analysis->states[bci];
    if (opcode == OP_CHECKCAST || opcode == OP_IINC)
        return state;
    struct stack_effect effect = bytecode_stack_effect(analysis->code->pool, bytes, bci);
    if (opcode_has(opcode, BC_STORES) && bytecode_local(bytes, bci) < TRACKED_LOCALS)
        state.written_locals |= ((1UL << effect.pops) - 1) << bytecode_local(bytes, bci);
    uint32_t before = state.top;
    state.top = pop(analysis, before, effect.pops);
    for (unsigned i = 0; i < effect.pushes; i++) {
        uint32_t source = bci;
        if (opcode_has(opcode, BC_SHUFFLES)) {
            size_t depth = effect.pops - 1U - (size_t)(opcode_info[opcode].pushes[i] - 'a');
            source = analysis->operands[pop(analysis, before, depth)].source;
        }
        state.top = push(analysis, state.top, source);
    }
    return state;
}

/* Whether it reached an instruction for the first time. The messages must be vague where HotSpot's are, so nothing
 * comes back from a subroutine, a switch falls through, and what is lost at one successor stays lost for the later
 * ones, of which a switch's default is the first. */
static bool flow_from(struct analysis *analysis, uint32_t bci)
{
    const uint8_t *bytes = analysis->code->bytes;
    struct state state = state_after(analysis, bci);
    enum opcode opcode = bytecode_opcode(bytes, bci);
    bool falls_through = !opcode_has(opcode, BC_ENDS) || opcode_has(opcode, BC_SWITCHES);
    bool progress = falls_through && flow_to(analysis, bci + bytecode_length(bytes, bci), &state);
    for (uint32_t i = 0, count = bytecode_target_count(bytes, bci); i < count; i++)
        progress |= flow_to(analysis, bytecode_nth_target(bytes, bci, (i + count - 1) % count), &state);
    return progress;
}

/* Like HotSpot's, this stops on first reaching the goal, so what a loop stores later does not count. */
static void analyse(struct analysis *analysis, uint32_t goal)
{
    const struct code *code = analysis->code;
    push(analysis, 0, NO_SOURCE);
    analysis->states[0].reached = true;
    for (size_t i = 0; i < code->handler_count; i++)
        flow_to(analysis, code_handler(code, i).target,
                &(struct state){.top = push(analysis, 0, NO_SOURCE), .reached = true});
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
            if (!analysis->states[bci].reached)
                continue;
            if (bci == goal || arrlen(analysis->operands) > MAX_OPERANDS)
                return;
            progress |= flow_from(analysis, bci);
        }
    }
}

static void print(const struct analysis *analysis, const char *text) { (void)fputs(text, analysis->out); }

static unsigned pool_index(const struct analysis *analysis, uint32_t bci)
{
    return bytecode_pool_index(analysis->code->bytes, bci);
}

static const char *member_name(const struct analysis *analysis, uint32_t bci)
{
    return pool_member_name(analysis->code->pool, pool_index(analysis, bci))->text;
}

static const char *without_common_package(const char *name, bool whole)
{
    const char *rest = text_after(name, "java.lang.Object");
    rest = rest ? rest : text_after(name, "java.lang.String");
    return rest && !(whole && *rest) ? name + strlen("java.lang.") : name;
}

static void print_member(const struct analysis *analysis, uint32_t bci)
{
    const struct constant_pool *pool = analysis->code->pool;
    AUTO_FREE char *holder = dotted(pool_text(pool, pool_first(pool, pool_index(analysis, bci)))->text);
    (void)fprintf(analysis->out, "%s.%s", without_common_package(holder, true), member_name(analysis, bci));
}

static void print_method(const struct analysis *analysis, uint32_t bci)
{
    const char *parameters = pool_member_descriptor(analysis->code->pool, pool_index(analysis, bci))->text + 1;
    print_member(analysis, bci);
    print(analysis, "(");
    for (const char *at = parameters; *at != ')'; at = descriptor_skip(at)) {
        AUTO_FREE char *type = descriptor_external_name(at);
        print(analysis, at == parameters ? "" : ", ");
        print(analysis, without_common_package(type, false));
    }
    print(analysis, ")");
}

/* From 1, or 0 if the slot is not a parameter's. */
static unsigned parameter_number(const struct method *method, unsigned slot)
{
    unsigned number = 1, next_slot = !method_is_static(method);
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at), number++) {
        next_slot += type_slots(*at);
        if (slot < next_slot)
            return number;
    }
    return 0;
}

static void print_local(const struct analysis *analysis, uint32_t load_bci, uint64_t written_locals)
{
    const struct code *code = analysis->code;
    unsigned slot = bytecode_local(code->bytes, load_bci);
    struct local_variable variable;
    for (struct variable_walk walk = variable_walk_start(code); variable_walk_next(&walk, &variable);) {
        if (variable.slot == slot && load_bci >= variable.start && load_bci - variable.start <= variable.length) {
            print(analysis, variable.name->text);
            return;
        }
    }
    bool untouched = slot < TRACKED_LOCALS && !(written_locals >> slot & 1);
    if (untouched && slot == 0 && !method_is_static(code->method))
        print(analysis, "this");
    else if (untouched && parameter_number(code->method, slot))
        (void)fprintf(analysis->out, "<parameter%u>", parameter_number(code->method, slot));
    else
        (void)fprintf(analysis->out, "<local%u>", slot);
}

static uint32_t operand_source(const struct analysis *analysis, uint32_t bci, unsigned slots_above)
{
    return analysis->operands[pop(analysis, analysis->states[bci].top, slots_above)].source;
}

static bool is_named_call(unsigned opcode) { return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE; }

/* False, with nothing printed, for an operand that has no name. */
static bool print_operand(const struct analysis *analysis, uint32_t bci, unsigned slots_above, unsigned depth)
{
    uint32_t source = operand_source(analysis, bci, slots_above);
    if (!depth || source == NO_SOURCE)
        return false;
    const uint8_t *bytes = analysis->code->bytes;
    switch (bytecode_opcode(bytes, source)) {
    case OP_ILOAD:
    case OP_ALOAD:
    case OP_ILOAD_0 ... OP_ILOAD_3:
    case OP_ALOAD_0 ... OP_ALOAD_3: print_local(analysis, source, analysis->states[bci].written_locals); return true;
    case OP_ACONST_NULL: print(analysis, "null"); return true;
    case OP_ICONST_M1 ... OP_ICONST_5:
    case OP_BIPUSH:
    case OP_SIPUSH: (void)fprintf(analysis->out, "%d", bytecode_int_constant(bytes, source)); return true;
    case OP_IALOAD:
    case OP_AALOAD:
        print(analysis, print_operand(analysis, source, 1, depth - 1) ? "[" : "<array>[");
        print(analysis, print_operand(analysis, source, 0, depth) ? "]" : "...]");
        return true;
    case OP_GETSTATIC: print_member(analysis, source); return true;
    case OP_GETFIELD:
        print(analysis, print_operand(analysis, source, 0, depth - 1) ? "." : "");
        print(analysis, member_name(analysis, source));
        return true;
    case OP_INVOKEVIRTUAL ... OP_INVOKEINTERFACE: print_method(analysis, source); return true;
    default: return false;
    }
}

/* False for an instruction that dereferences nothing, as when the program made the exception itself. */
static bool print_action(const struct analysis *analysis, uint32_t bci)
{
    static const char elements[][16] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    FILE *out = analysis->out;
    unsigned opcode = analysis->code->bytes[bci];
    switch (opcode) {
    case OP_IALOAD ... OP_SALOAD: return fprintf(out, "Cannot load from %s array", elements[opcode - OP_IALOAD]);
    case OP_IASTORE ... OP_SASTORE: return fprintf(out, "Cannot store to %s array", elements[opcode - OP_IASTORE]);
    case OP_ARRAYLENGTH: return fprintf(out, "Cannot read the array length");
    case OP_ATHROW: return fprintf(out, "Cannot throw exception");
    case OP_MONITORENTER: return fprintf(out, "Cannot enter synchronized block");
    case OP_MONITOREXIT: return fprintf(out, "Cannot exit synchronized block");
    case OP_GETFIELD: return fprintf(out, "Cannot read field \"%s\"", member_name(analysis, bci));
    case OP_PUTFIELD: return fprintf(out, "Cannot assign field \"%s\"", member_name(analysis, bci));
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
    case OP_INVOKEINTERFACE:
        if (text_equals(member_name(analysis, bci), "<init>"))
            return false;
        print(analysis, "Cannot invoke \"");
        print_method(analysis, bci);
        print(analysis, "\"");
        return true;
    default: return false;
    }
}

/* The null is always the lowest operand of the instruction. */
static void print_cause(struct analysis *analysis, uint32_t bci)
{
    const struct code *code = analysis->code;
    analysis->states = checked_calloc(code->length, sizeof *analysis->states);
    analyse(analysis, bci);
    unsigned slots_above = bytecode_stack_effect(code->pool, code->bytes, bci).pops - 1U;
    uint32_t source = operand_source(analysis, bci, slots_above);
    if (source != NO_SOURCE) {
        print(analysis, is_named_call(code->bytes[source]) ? " because the return value of \"" : " because \"");
        if (print_operand(analysis, bci, slots_above, MAX_DEPTH))
            print(analysis, "\" is null");
    }
    arrfree(analysis->operands);
    free(analysis->states);
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable throwable)
{
    VM_ENTRY(env);
    ref_t backtrace = field_ref(jni_ref(throwable), offsets.Throwable_backtrace);
    if (!flags.ShowCodeDetailsInExceptionMessages || !backtrace_depth(backtrace) || backtrace_top_is_hidden(backtrace))
        return NULL;
    struct activation thrower = backtrace_at(backtrace, 0);
    if (!thrower.code)
        return NULL;
    struct text_stream stream;
    struct analysis analysis = {.code = thrower.code, .out = text_stream_open(&stream)};
    bool explained = print_action(&analysis, thrower.bci);
    if (explained)
        print_cause(&analysis, thrower.bci);
    AUTO_FREE char *message = text_stream_close(&stream);
    return explained ? jni_local(self, string_new(self, message)) : NULL;
}
