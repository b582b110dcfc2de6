#include "interp/trace.h"

#include "interp/site_state.h"
#include "interp/slow_paths.h"
#include "runtime/base/text.h"
#include "runtime/link/java_string.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/bytecode_text.h"
#include "runtime/model/class_file.h"
#include "runtime/model/well_known.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

enum { INSTRUCTION_COLUMNS = 28, SHOWN_CHARACTERS = 24 };

/* The option is a class's name, a dot and a method's name, with the descriptor after it if wanted. */
bool trace_names(const struct method *method)
{
    AUTO_FREE char *holder = class_external_name(method->holder);
    const char *rest = text_after(flags.TraceFrames, holder);
    rest = rest ? text_after(rest, ".") : NULL;
    rest = rest ? text_after(rest, method->name->text) : NULL;
    return rest && (!*rest || text_equals(rest, method->descriptor->text));
}

/* Lines. Each is written whole and names its thread unless that is the first one traced, so threads do not mix. */

static FILE *begin_line(struct text_stream *line)
{
    static uint32_t first_thread;
    compare_and_swap(&first_thread, 0, current_thread->id);
    FILE *out = text_stream_open(line);
    if (current_thread->id != first_thread)
        fprintf(out, "[thread %u] ", current_thread->id);
    return out;
}

static void end_line(struct text_stream *line)
{
    AUTO_FREE char *text = text_stream_close(line);
    for (char *at = text; *at; at++)
        *at = iscntrl((unsigned char)*at) ? '?' : *at;
    puts(text);
    fflush(stdout);
}

static void print_class(FILE *out, const struct klass *klass)
{
    AUTO_FREE char *name =
        class_is_array(klass) ? descriptor_external_name(klass->name->text) : class_external_name(klass);
    fputs(name, out);
}

static void print_method(FILE *out, const struct method *method)
{
    print_class(out, method->holder);
    fprintf(out, ".%s%s", method->name->text, method->descriptor->text);
}

static void print_object(FILE *out, ref_t object)
{
    if (!object) {
        fputs("null", out);
    } else if (object_class(object) == classes.String && field_ref(object, offsets.String_value)) {
        char text[3 * SHOWN_CHARACTERS + 1];
        string_write_utf8(object, 0, MIN(string_length(object), SHOWN_CHARACTERS), text);
        fprintf(out, "\"%s%s\"", text, string_length(object) > SHOWN_CHARACTERS ? "..." : "");
    } else {
        print_class(out, object_class(object));
        if (class_is_array(object_class(object)))
            fprintf(out, "(%d)", array_length(object));
    }
}

static void print_value(FILE *out, char type, union value value)
{
    switch (type) {
    case 'I': fprintf(out, "%d", value.i); break;
    case 'J': fprintf(out, "%ldL", value.j); break;
    case 'F': fprintf(out, "%#.7gf", value.f); break;
    case 'D': fprintf(out, "%#.15g", value.d); break;
    case 'R': fprintf(out, "pc %lu", value.bits >> 32); break;
    default: print_object(out, value.ref);
    }
}

static void print_return_address(FILE *out, struct activation caller)
{
    if (!caller.method) {
        fputs("the VM", out);
        return;
    }
    print_method(out, caller.method);
    if (caller.code)
        fprintf(out, " pc %u", caller.bci + bytecode_length(caller.code->bytes, caller.bci));
    else
        fputs(" (native)", out);
}

static struct activation caller_of_top_frame(const struct thread *thread)
{
    struct stack_walk walk = stack_walk_start(thread);
    stack_walk_next(&walk);
    return stack_walk_next(&walk) ? walk.at : (struct activation){0};
}

/* Steps. */

static const char *local_name(const struct code *code, uint32_t slot, uint32_t bci)
{
    struct local_variable variable;
    for (struct variable_walk walk = variable_walk_start(code); variable_walk_next(&walk, &variable);)
        if (variable.slot == slot && bci - variable.start < variable.length)
            return variable.name->text;
    return slot == 0 && !method_is_static(code->method) ? "this" : "";
}

static void print_slots(FILE *out, const struct site_state *state, const union value *registers, uint32_t bci)
{
    const struct code *code = registers_code(registers);
    const struct live_slot *live = state->slots, *end = live + state->count;
    const char *separator = "";
    fputs("locals [", out);
    for (; live < end && (live->slot == NO_SLOT || live->slot < code->max_locals); live++) {
        if (live->slot == NO_SLOT)
            continue;
        fprintf(out, "%s%u:%s=", separator, live->slot, local_name(code, live->slot, bci));
        print_value(out, live->type, registers[live->home]);
        separator = ", ";
    }
    fputs("]  stack [", out);
    for (separator = ""; live < end; live++, separator = ", ") {
        fputs(separator, out);
        print_value(out, live->type, registers[live->home]);
    }
    fputc(']', out);
}

enum operation slow_trace_entry(struct thread *thread, UNUSED struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    struct text_stream line;
    FILE *out = begin_line(&line);
    fputs("frame ", out);
    print_method(out, code->method);
    fprintf(out, ": %u local slots, %u operand slots, returns to ", code->max_locals, code->max_stack);
    print_return_address(out, caller_of_top_frame(thread));
    end_line(&line);
    return DO_STEP_12;
}

static void trace_return(const struct thread *thread, const struct site_state *state, const union value *registers)
{
    struct text_stream line;
    FILE *out = begin_line(&line);
    fputs("return ", out);
    if (registers_code(registers)->method->result_type != 'V') {
        const struct live_slot *result = &state->slots[state->count - 1];
        print_value(out, result->type, registers[result->home]);
        fputc(' ', out);
    }
    fputs("to ", out);
    print_return_address(out, caller_of_top_frame(thread));
    end_line(&line);
}

enum operation slow_trace_step(struct thread *thread, struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    const struct site_state *state = site_state_of_op(frame_translation(registers_frame(registers)), op);
    struct text_stream line;
    FILE *out = begin_line(&line);
    fprintf(out, "  pc %-3u ", op->bci);
    long start = ftell(out);
    bytecode_print(out, code, op->bci);
    fprintf(out, "%*s  ", (int)MAX(INSTRUCTION_COLUMNS - (ftell(out) - start), 0), "");
    print_slots(out, state, registers, op->bci);
    end_line(&line);
    if (opcode_has(code->bytes[op->bci], BC_RETURNS))
        trace_return(thread, state, registers);
    return DO_STEP_12;
}

void trace_exception(const struct thread *thread, int target)
{
    struct text_stream line;
    FILE *out = begin_line(&line);
    fputs(target < 0 ? "throw " : "         catch ", out);
    print_object(out, thread->exception);
    if (target < 0)
        fputs(" to the caller", out);
    else
        fprintf(out, " at pc %d", target);
    end_line(&line);
}

/* Linking. */

static bool frame_is_traced(const union value *registers)
{
    return frame_translation(registers_frame(registers))->is_traced;
}

static FILE *begin_resolution(struct text_stream *line, const struct op *op, const union value *registers)
{
    FILE *out = begin_line(line);
    fprintf(out, "         resolve #%u to ", bytecode_pool_index(registers_code(registers)->bytes, op->bci));
    return out;
}

void trace_class(const struct op *op, const union value *registers, const struct klass *klass)
{
    if (!frame_is_traced(registers))
        return;
    struct text_stream line;
    FILE *out = begin_resolution(&line, op, registers);
    fputs("class ", out);
    print_class(out, klass);
    end_line(&line);
}

void trace_field(const struct op *op, const union value *registers, const struct field *field)
{
    if (!frame_is_traced(registers))
        return;
    struct text_stream line;
    FILE *out = begin_resolution(&line, op, registers);
    fputs(field_is_static(field) ? "static field " : "field ", out);
    print_class(out, field->holder);
    fprintf(out, ".%s, at offset %u", field->name->text, field->offset);
    end_line(&line);
}

void trace_method(const struct op *op, const union value *registers, const struct call_target *target)
{
    if (!frame_is_traced(registers))
        return;
    struct text_stream line;
    FILE *out = begin_resolution(&line, op, registers);
    fputs("method ", out);
    print_method(out, target->method);
    if (target->dispatched)
        fputs(", or what overrides it in the receiver's class", out);
    end_line(&line);
}

void trace_constant(const struct op *op, const union value *registers, ref_t constant)
{
    if (!frame_is_traced(registers))
        return;
    struct text_stream line;
    print_object(begin_resolution(&line, op, registers), constant);
    end_line(&line);
}

bool trace_native_call(const struct op *op, const union value *registers, const struct method *method)
{
    if (!(method->access & ACC_NATIVE) || !(frame_is_traced(registers) || method_is_traced(method)))
        return false;
    const struct code *code = registers_code(registers);
    struct text_stream line;
    FILE *out = begin_line(&line);
    fputs("frame ", out);
    print_method(out, method);
    fputs(": native, pc undefined, returns to ", out);
    print_return_address(out, (struct activation){code->method, code, op->bci});
    end_line(&line);
    return true;
}
