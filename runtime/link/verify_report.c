/* runtime/link/verify_report.c: what the type checker refuses, in HotSpot's words and layout. */
#include "runtime/base/text.h"
#include "runtime/link/throw.h"
#include "runtime/link/verifier.h"
#include "runtime/model/class_file.h"

#include <stdarg.h>

const char *verifier_text(struct verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    obstack_vprintf(&verifier->method_memory, format, arguments);
    va_end(arguments);
    obstack_1grow(&verifier->method_memory, '\0');
    return obstack_finish(&verifier->method_memory);
}

static const char *type_text(struct verifier *verifier, vtype_t type)
{
    static const char names[][20] = {"top",  "integer",           "float",      "double",   "long",
                                     "null", "uninitializedThis", "double_2nd", "long_2nd", "reference type"};
    if (vtype_is_named(type))
        return verifier_text(verifier, "'%s'", vtype_name(type)->text);
    return vtype_is_uninitialized(type) ? verifier_text(verifier, "uninitialized %u", type - VTYPE_UNINITIALIZED)
                                        : names[type];
}

const char *verifier_mismatch(struct verifier *verifier, const char *place, uint32_t index, vtype_t found,
                              vtype_t expected)
{
    return verifier_text(verifier, "Type %s (current frame, %s[%u]) is not assignable to %s",
                         type_text(verifier, found), place, index, type_text(verifier, expected));
}

static void print_types(struct verifier *verifier, FILE *out, const char *label, const vtype_t *types, uint32_t count)
{
    (void)fprintf(out, "    %s: {", label);
    for (uint32_t i = 0; i < count; i++)
        (void)fprintf(out, "%s %s", i ? "," : "", type_text(verifier, types[i]));
    (void)fputs(" }\n", out);
}

static void print_frame(struct verifier *verifier, FILE *out, const char *title, uint32_t bci,
                        const struct type_frame *frame)
{
    (void)fprintf(out, "  %s Frame:\n    bci: @%u\n    flags: {%s }\n", title, bci,
                  frame->this_uninitialized ? " flagThisUninit" : "");
    print_types(verifier, out, "locals", frame->locals, frame->local_count);
    print_types(verifier, out, "stack", frame->stack, frame->stack_size);
}

static void print_code(FILE *out, const struct code *code)
{
    enum { LINE_BYTES = 16 };
    (void)fputs("  Bytecode:\n", out);
    for (unsigned line = 0; line <= code->length; line += LINE_BYTES) {
        (void)fprintf(out, "    %07x:", line);
        for (unsigned at = line; at < line + LINE_BYTES; at++) {
            (void)fputs(at % 2 ? "" : " ", out);
            if (at < code->length)
                (void)fprintf(out, "%02x", code->bytes[at]);
            else
                (void)fputs("  ", out);
        }
        (void)fputc('\n', out);
    }
    if (code->handler_count)
        (void)fputs("  Exception Handler Table:\n", out);
    for (size_t i = 0; i < code->handler_count; i++) {
        struct exception_handler handler = code_handler(code, i);
        (void)fprintf(out, "    bci [%u, %u] => handler: %u\n", handler.start, handler.end, handler.target);
    }
}

/* The stack map may be what is wrong, so it is printed as it stands, and reads as zeros past its end. */
struct map_printer {
    FILE *out;
    const uint8_t *at, *end;
    uint32_t bci;
};

static unsigned take_u8(struct map_printer *printer) { return printer->at < printer->end ? *printer->at++ : 0; }

static unsigned take_u16(struct map_printer *printer)
{
    unsigned high = take_u8(printer);
    return high << 8 | take_u8(printer);
}

static void print_map_types(struct map_printer *printer, unsigned count)
{
    static const char names[][20] = {"Top",  "Integer",           "Float",  "Double",       "Long",
                                     "Null", "UninitializedThis", "Object", "Uninitialized"};
    for (unsigned i = 0; i < count && printer->at < printer->end; i++) {
        unsigned tag = take_u8(printer);
        (void)fputs(i ? "," : "", printer->out);
        if (tag > ITEM_UNINITIALIZED)
            (void)fprintf(printer->out, "BAD:%u", tag);
        else if (tag >= ITEM_OBJECT)
            (void)fprintf(printer->out, "%s[#%u]", names[tag], take_u16(printer));
        else
            (void)fputs(names[tag], printer->out);
    }
}

static void print_map_entry(struct map_printer *printer)
{
    FILE *out = printer->out;
    unsigned kind = take_u8(printer);
    uint32_t bci = printer->bci += (kind <= ONE_ITEM_LAST ? kind & SAME_LAST : take_u16(printer)) + 1;
    if (kind <= SAME_LAST || kind == SAME_EXTENDED) {
        (void)fprintf(out, "    same_frame%s(@%u", kind == SAME_EXTENDED ? "_extended" : "", bci);
    } else if (kind <= ONE_ITEM_EXTENDED) {
        (void)fprintf(out, "    same_locals_1_stack_item_%s(@%u,", kind <= ONE_ITEM_LAST ? "frame" : "extended", bci);
        print_map_types(printer, 1);
    } else if (kind < SAME_EXTENDED) {
        (void)fprintf(out, "    chop_frame(@%u,%u", bci, SAME_EXTENDED - kind);
    } else if (kind < FULL) {
        (void)fprintf(out, "    append_frame(@%u,", bci);
        print_map_types(printer, kind - SAME_EXTENDED);
    } else {
        (void)fprintf(out, "    full_frame(@%u,{", bci);
        print_map_types(printer, take_u16(printer));
        (void)fputs("},{", out);
        print_map_types(printer, take_u16(printer));
        (void)fputc('}', out);
    }
    (void)fputs(")\n", out);
}

static void print_stack_map(const struct verifier *verifier, FILE *out)
{
    struct attribute map = attribute_find(verifier->pool, code_attributes(verifier->code), "StackMapTable");
    if (!map.size_bytes)
        return;
    (void)fputs("  Stackmap Table:\n", out);
    struct map_printer printer = {out, map.bytes, map.bytes + map.size_bytes, UINT32_MAX};
    for (unsigned count = take_u16(&printer); count && printer.at < printer.end; count--)
        print_map_entry(&printer);
}

/* The other reasons are about a table. */
static bool is_about_frame(const char *reason)
{
    return !strstr(reason, " is invalid") && !text_after(reason, "Expected stackmap") &&
           !text_after(reason, "Invalid stackmap");
}

static void print_details(struct verifier *verifier, FILE *out, const char *reason)
{
    const struct bci_note *target = verifier->refusing_target;
    uint32_t bci = target ? (uint32_t)(target - verifier->notes) : verifier->bci;
    unsigned opcode = bci < verifier->code->length ? verifier->code->bytes[bci] : OPCODE_COUNT;
    (void)fprintf(out, "\nException Details:\n  Location:\n    %s.%s%s @%u: ", verifier->klass->name->text,
                  verifier->method->name->text, verifier->method->descriptor->text, bci);
    const char *name = opcode < OPCODE_COUNT          ? opcode_info[opcode].name
                       : bci < verifier->code->length ? "<illegal>"
                                                      : "<invalid>";
    for (; *name; name++)
        (void)fputc(ascii_lower(*name), out);
    (void)fprintf(out, "\n  Reason:\n    %s\n", reason ? reason : "Error exists in the bytecode");
    if (reason && is_about_frame(reason))
        print_frame(verifier, out, "Current", verifier->bci, &verifier->frame);
    if (target)
        print_frame(verifier, out, "Stackmap", bci, target->frame);
    print_code(out, verifier->code);
    print_stack_map(verifier, out);
}

static _Noreturn void refuse(struct verifier *verifier, const char *exception, char *message)
{
    throw_new(verifier->self, exception, "%s", message);
    free(message);
    verifier->refused = true;
    longjmp(verifier->on_error, 1);
}

void verifier_fail(struct verifier *verifier, const char *reason, const char *format, ...)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(out, format, arguments);
    va_end(arguments);
    print_details(verifier, out, reason);
    refuse(verifier, EXC_VERIFY, text_stream_close(&stream));
}

/* The method may well be valid, so no other verifier is to be asked. */
void verifier_fail_over_budget(struct verifier *verifier)
{
    throw_too_complex(verifier->self, verifier->klass, verifier->method);
    longjmp(verifier->on_error, 1);
}

bool throw_too_complex(struct thread *self, const struct klass *klass, const struct method *method)
{
    AUTO_FREE char *name = method_external_name(klass, method->name, method->descriptor);
    return throw_new(self, EXC_LINKAGE, "method '%s' has too many handlers, branches and locals for its size", name);
}

void verifier_fail_format(struct verifier *verifier, const char *message)
{
    refuse(verifier, EXC_CLASS_FORMAT, checked_strdup(message));
}

void verifier_fail_in_method(struct verifier *verifier, const char *problem)
{
    char *method = method_external_name(verifier->klass, verifier->method->name, verifier->method->descriptor);
    char *message = checked_format("%s in method '%s'", problem, method);
    free(method);
    refuse(verifier, EXC_CLASS_FORMAT, message);
}
