/* A body's machine code as text, through Capstone, which is opened only now. */
#include "jit/show/reading.h"

#include "runtime/base/containers.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <sys/param.h>

#define CAPSTONE_FILE(major) "libcapstone.so." #major
#define CAPSTONE_FILE_OF(major) CAPSTONE_FILE(major)
#define CAPSTONE(library, function) ((__typeof__(function) *)dlsym(library, #function))

enum { OPCODE_CALL = 0xE8, OPCODE_PUSH = 0x68 };

struct disassembly {
    const struct reading *reading;
    const struct image *image;
    uint8_t *code;
    const struct relocation **relocations; /* by offset */
    const struct note *next_mark;
    uint32_t place;
    json_t *view, *vectorized;

    uint32_t straight_from; /* no jump or call lies between here and the current instruction */
    bool is_zeroing;
    struct {
        uint32_t offset, place, width_bytes;
    } last_vector;
};

static void follow_marks(struct disassembly *work, uint32_t offset)
{
    const struct note *end = work->reading->notes + arrlen(work->reading->notes);
    for (; work->next_mark < end; work->next_mark++) {
        if (work->next_mark->kind != NOTE_MACHINE)
            continue;
        if (strtoul(work->next_mark->text, NULL, 10) > offset)
            return;
        work->place = work->next_mark->place;
    }
}

/* As an offset in the code; beyond it, if the instruction does not name its target. */
static uint64_t jump_target(const struct disassembly *work, const cs_insn *instruction)
{
    char *end;
    uint64_t target = strtoull(instruction->op_str, &end, 0);
    return *end || end == instruction->op_str ? UINT64_MAX : target - work->reading->specimen->address;
}

/* A trampoline starts by pushing its body. */
static bool is_trap(const struct disassembly *work, const cs_insn *instruction)
{
    uint64_t target = instruction->bytes[0] == OPCODE_CALL ? jump_target(work, instruction) : UINT64_MAX;
    return target < work->image->instruction_bytes && work->code[target] == OPCODE_PUSH;
}

/* Adds the line, and returns how many bytes follow the call. */
static size_t add_trap(struct disassembly *work, const char *text, const uint8_t *data)
{
    static const char *const kinds[] = {
        [TRAP_EXIT] = "exit",
        [TRAP_ENTRY] = "stack check",
        [TRAP_PROMOTE] = "promotion",
        [TRAP_POLL] = "poll",
        [TRAP_NEW] = "new",
        [TRAP_NEW_ARRAY] = "new array",
        [TRAP_INITIALIZE] = "initialise",
        [TRAP_MONITOR_ENTER] = "monitor",
        [TRAP_NULL_POINTER] = "null",
        [TRAP_BAD_INDEX] = "bad index",
        [TRAP_BAD_CAST] = "bad cast",
        [TRAP_DIVISION_BY_ZERO] = "division by zero",
    };
    uint32_t offset = 0;
    memcpy(&offset, data, TRAP_OFFSET_BYTES);
    struct trap_record record;
    const uint8_t *cursor = trap_record_read(image_maps(work->image) + offset, &record);
    bool exits = record.kind == TRAP_EXIT;
    view_add(work->view, work->reading, reading_point(work->reading, record.point).place, "%s  ; %s%s%s", text,
             kinds[record.kind], exits ? " " : "",
             exits ? exit_reason_text(record.detail >> EXIT_REASON_SHIFT, false) : "");
    size_t size_bytes = TRAP_OFFSET_BYTES;
    for (uint32_t i = 0; i < record.value_count; i++) {
        map_read(&cursor);
        enum location_kind kind = location_read(&cursor).kind;
        size_bytes += kind == LOCATION_WORD || kind == LOCATION_SYMBOL ? sizeof(uint32_t) : 0;
    }
    return size_bytes;
}

static const char *relocated_name(const struct disassembly *work, uint32_t offset, size_t size_bytes)
{
    for (size_t at = offset; at < offset + size_bytes; at++) {
        const struct relocation *relocation = work->relocations[at];
        if (relocation && relocation->kind >= RELOCATE_BINDING)
            return relocation->kind == RELOCATE_WORD ? "validity word" : work->reading->bindings[relocation->index];
    }
    return NULL;
}

/* Scalar code uses the same registers, but moves them whole only to the stack and from its constants. */
static bool works_on_vectors(const cs_insn *instruction)
{
    const char *operands = instruction->op_str;
    return strstr(instruction->mnemonic, "padd") ||
           (strstr(operands, "mmword ptr") && !strstr(operands, "[rip") && !strstr(operands, "[rsp"));
}

/* A vectorised loop is one block that jumps back to its start. */
static void look_for_vector_loop(struct disassembly *work, const cs_insn *instruction, uint32_t offset)
{
    /* A new array is zeroed by stores that come straight after their register is cleared. */
    work->is_zeroing =
        strstr(instruction->mnemonic, "xorps") || (work->is_zeroing && strstr(instruction->mnemonic, "movups"));
    if (!work->is_zeroing && works_on_vectors(instruction)) {
        work->last_vector.offset = offset;
        work->last_vector.place = work->place;
        work->last_vector.width_bytes =
            MAX(work->last_vector.width_bytes, strstr(instruction->op_str, "ymm") ? 32 : 16);
    }
    if (instruction->mnemonic[0] != 'j' && !words_include("call ret", instruction->mnemonic))
        return;
    uint64_t target = jump_target(work, instruction);
    if (work->last_vector.width_bytes && target >= work->straight_from && target <= work->last_vector.offset) {
        json_t *loop = describe_place(work->reading, work->last_vector.place);
        json_object_set_new(loop, "vector_bytes", json_integer(work->last_vector.width_bytes));
        json_array_append_new(work->vectorized, loop);
    }
    work->last_vector.width_bytes = 0;
    work->straight_from = offset + instruction->size;
}

/* Returns how many bytes it took. */
static size_t add_instruction(struct disassembly *work, const cs_insn *instruction, uint32_t offset)
{
    follow_marks(work, offset);
    look_for_vector_loop(work, instruction, offset);
    AUTO_FREE char *text =
        checked_format("0x%04lx  %-7s %s", instruction->address, instruction->mnemonic, instruction->op_str);
    if (is_trap(work, instruction))
        return instruction->size + add_trap(work, text, work->code + offset + instruction->size);
    const char *name = relocated_name(work, offset, instruction->size);
    view_add(work->view, work->reading, work->place, name ? "%s  ; %s" : "%s", text, name);
    return instruction->size;
}

static void disassemble(struct disassembly *work, void *library, csh capstone)
{
    __typeof__(cs_disasm_iter) *next = CAPSTONE(library, cs_disasm_iter);
    cs_insn *instruction = CAPSTONE(library, cs_malloc)(capstone);
    for (uint32_t offset = 0; offset < work->image->instruction_bytes;) {
        uint64_t address = work->reading->specimen->address + offset;
        if (next(capstone, &(const uint8_t *){work->code + offset}, &(size_t){work->image->instruction_bytes - offset},
                 &(uint64_t){address}, instruction))
            offset += (uint32_t)add_instruction(work, instruction, offset);
        else
            view_add(work->view, work->reading, NO_PLACE, "0x%04lx  .byte   0x%02x", address, work->code[offset++]);
    }
    CAPSTONE(library, cs_free)(instruction, 1);
}

json_t *assembly_view(const struct reading *reading, json_t *vectorized)
{
    const struct image *image = reading->specimen->image;
    AUTO_FREE uint8_t *code = checked_copy(image_code(image), image->code_bytes);
    AUTO_FREE const struct relocation **by_offset = checked_calloc(image->code_bytes, sizeof *by_offset);
    const struct relocation *relocations = image_relocations(image);
    for (const struct relocation *at = relocations; at < relocations + image->relocation_count; at++) {
        by_offset[at->offset] = at;
        if (at->kind == RELOCATE_WORD && !reading->specimen->address)
            code[at->offset] = WORD_OPEN;
    }
    struct disassembly work = {
        reading, image, code, by_offset, reading->notes, NO_PLACE, .view = json_array(), .vectorized = vectorized};
    void *library = dlopen(CAPSTONE_FILE_OF(CS_API_MAJOR), RTLD_LAZY);
    csh capstone;
    if (library && CAPSTONE(library, cs_open)(CS_ARCH_X86, CS_MODE_64, &capstone) == CS_ERR_OK) {
        disassemble(&work, library, capstone);
        CAPSTONE(library, cs_close)(&capstone);
    } else {
        view_add(work.view, reading, NO_PLACE, "No disassembly: %s is not installed.", CAPSTONE_FILE_OF(CS_API_MAJOR));
    }
    return work.view;
}
