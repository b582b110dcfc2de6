#include "jit/code/listing.h"

#include "jit/ir/exit_history.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/bytecode_text.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <dlfcn.h>

static char *escaped(const char *text, bool ascii)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        fprintf(out,
                (*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7F || (ascii && *at > 0x7F) ? "\\x%02x" : "%c",
                *at);
    return text_stream_close(&stream);
}

json_t *json_text(const char *text)
{
    json_t *string = NULL;
    for (int ascii = 0; text && !string && ascii < 2; ascii++) {
        AUTO_FREE char *plain = escaped(text, ascii);
        string = json_string(plain);
    }
    return string;
}

char *listing_name(const struct code *code)
{
    const struct method *method = code->method;
    AUTO_FREE char *holder = class_external_name(method->holder);
    char *name = checked_format("%s.%s%s", holder, method->name->text, method->descriptor->text);
    for (char *at = name; *at; at++)
        *at = iscntrl((unsigned char)*at) ? '?' : *at;
    return name;
}

char *listing_bytecode(const struct code *code)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    int last_line = -1;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        int line = line_for_bci(code, bci);
        if (line != last_line)
            fprintf(out, "line %d\n", last_line = line);
        fprintf(out, "%6u: ", bci);
        bytecode_print(out, code, bci);
        fputc('\n', out);
    }
    return text_stream_close(&stream);
}

/* Prints what the trap is for, and returns how many bytes follow its call. */
static size_t describe_trap(FILE *out, const struct body *body, const uint8_t *data)
{
    static const char *const kinds[] = {"exit", "stack check", "promotion",  "poll",
                                        "new",  "new array",   "initialise", "monitor"};
    uint32_t offset = 0;
    memcpy(&offset, data, TRAP_OFFSET_BYTES);
    struct trap_record record;
    const uint8_t *cursor = trap_record_read(image_maps(body->image) + offset, &record);
    fprintf(out, "  ; %s", kinds[record.kind]);
    if (record.kind == TRAP_EXIT)
        fprintf(out, " %s", exit_reason_info[record.detail >> EXIT_REASON_SHIFT].name);
    struct activation at = body_activation(body, record.point);
    if (at.code)
        fprintf(out, " in %s at %u", at.method->name->text, at.bci);
    size_t size_bytes = TRAP_OFFSET_BYTES;
    for (uint32_t i = 0; i < record.value_count; i++) {
        map_read(&cursor);
        enum location_kind kind = location_read(&cursor).kind;
        size_bytes += kind == LOCATION_WORD || kind == LOCATION_SYMBOL ? sizeof(uint32_t) : 0;
    }
    return size_bytes;
}

#define CAPSTONE_FILE(major) "libcapstone.so." #major
#define CAPSTONE_FILE_OF(major) CAPSTONE_FILE(major)
#define CAPSTONE(library, function) ((__typeof__(function) *)dlsym(library, #function))

char *listing_assembly(const struct body *body)
{
    void *library = dlopen(CAPSTONE_FILE_OF(CS_API_MAJOR), RTLD_LAZY);
    csh capstone;
    if (!library || CAPSTONE(library, cs_open)(CS_ARCH_X86, CS_MODE_64, &capstone) != CS_ERR_OK)
        return checked_format("No disassembly: %s is not installed.\n", CAPSTONE_FILE_OF(CS_API_MAJOR));
    __typeof__(cs_disasm_iter) *next = CAPSTONE(library, cs_disasm_iter);
    cs_insn *instruction = CAPSTONE(library, cs_malloc)(capstone);
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    const uint8_t *code = body->code, *end = code + body->image->instruction_bytes;
    while (code < end) {
        size_t left = (size_t)(end - code);
        if (!next(capstone, &code, &left, &(uint64_t){(uintptr_t)code}, instruction)) {
            fprintf(out, "%p  .byte 0x%02x\n", (const void *)code, *code);
            code++;
            continue;
        }
        fprintf(out, "%#lx  %-7s %s", instruction->address, instruction->mnemonic, instruction->op_str);
        if (instruction->bytes[0] == 0xE8) /* the only direct calls are traps */
            code += describe_trap(out, body, code);
        else if (instruction->bytes[0] == WORD_OPEN)
            fputs("  ; may be a validity word", out);
        fputc('\n', out);
    }
    CAPSTONE(library, cs_free)(instruction, 1);
    CAPSTONE(library, cs_close)(&capstone);
    return text_stream_close(&stream);
}
