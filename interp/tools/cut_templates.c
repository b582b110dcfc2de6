/* cut_templates OBJECT OUTPUT: cuts each function of templates.c into instructions, and writes the tables of
 * template.h. A function that needs anything but a hole, such as a constant in memory, gets no template. */
#include "interp/template.h"

#include <capstone/capstone.h>
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char *const operation_names[] = {
#define OP(name, ...) #name,
#include "interp/operations.def"
};

static const char *const hole_names[HOLE_PIECE] = {
#define AS_NAME(symbol) [HOLE_##symbol] = #symbol,
    NUMBER_HOLES(AS_NAME) PLACE_HOLES(AS_NAME)};

static const char *const variant_prefixes[VARIANT_COUNT] = {"plain_", "to_entry_", "not_null_", "not_null_to_entry_"};

enum { RM_SIB = 4, SIB_ABSOLUTE = 0x25 };

struct object {
    const uint8_t *text;
    const Elf64_Sym *symbols;
    const Elf64_Rela *relocations;
    const char *names;
    size_t symbol_count, relocation_count;
    csh disassembler;
};

struct cutting {
    struct piece pieces[MOST_PIECES];
    bool is_needed[MOST_PIECES];
    unsigned count;
    bool spoils_copies[MOST_PIECES];
};

static struct object open_object(const char *path)
{
    int file = open(path, O_RDONLY);
    struct stat status;
    const uint8_t *bytes =
        file >= 0 && !fstat(file, &status) ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        err(1, "%s", path);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    const char *section_names = (const char *)bytes + sections[header->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (strcmp(section_names + section->sh_name, ".rela.text") != 0)
            continue;
        const Elf64_Shdr *symbols = &sections[section->sh_link];
        struct object object = {.text = bytes + sections[section->sh_info].sh_offset,
                                .symbols = (const Elf64_Sym *)(bytes + symbols->sh_offset),
                                .relocations = (const Elf64_Rela *)(bytes + section->sh_offset),
                                .names = (const char *)bytes + sections[symbols->sh_link].sh_offset,
                                .symbol_count = symbols->sh_size / sizeof(Elf64_Sym),
                                .relocation_count = section->sh_size / sizeof(Elf64_Rela)};
        if (cs_open(CS_ARCH_X86, CS_MODE_64, &object.disassembler) ||
            cs_option(object.disassembler, CS_OPT_DETAIL, CS_OPT_ON))
            errx(1, "Capstone does not know x86-64");
        return object;
    }
    errx(1, "%s has no relocations", path);
}

static const Elf64_Sym *find_function(const struct object *object, const char *prefix, const char *name)
{
    for (const Elf64_Sym *symbol = object->symbols; symbol < object->symbols + object->symbol_count; symbol++) {
        const char *candidate = object->names + symbol->st_name;
        if (strncmp(candidate, prefix, strlen(prefix)) == 0 && strcmp(candidate + strlen(prefix), name) == 0)
            return symbol;
    }
    return NULL;
}

static enum hole hole_named(const char *name)
{
    for (enum hole hole = HOLE_NONE + 1; hole < HOLE_PIECE; hole++)
        if (strcmp(hole_names[hole], name) == 0)
            return hole;
    return HOLE_NONE;
}

/* An operation lies too far from stitched code for a distance, but low enough for an absolute address. */
static void make_absolute(struct piece *piece, struct patch *patch)
{
    uint8_t *modrm = &piece->bytes[patch->at - 1];
    memmove(modrm + 2, modrm + 1, piece->length++ - patch->at);
    modrm[0] = (uint8_t)((modrm[0] & ~RM_MASK) | RM_SIB);
    modrm[1] = SIB_ABSOLUTE;
    patch->at++;
}

static bool find_patches(const struct object *object, const cs_insn *instruction, struct piece *piece)
{
    struct patch *patch = piece->patches;
    for (size_t i = 0; i < object->relocation_count; i++) {
        const Elf64_Rela *relocation = &object->relocations[i];
        uint64_t at = relocation->r_offset - instruction->address;
        if (at >= instruction->size)
            continue;
        unsigned type = ELF64_R_TYPE(relocation->r_info);
        bool is_distance = type == R_X86_64_PC32 || type == R_X86_64_PLT32;
        enum hole hole = hole_named(object->names + object->symbols[ELF64_R_SYM(relocation->r_info)].st_name);
        int64_t addend = relocation->r_addend + (is_distance ? (int64_t)(instruction->size - at) : 0);
        if (!hole || (hole_is_place(hole) && !is_distance) || addend != (int16_t)addend ||
            (type == R_X86_64_64) != (hole == HOLE_hole_fixed_wide))
            return false;
        *patch = (struct patch){(uint8_t)hole, (uint8_t)(at + piece->length - instruction->size), (int16_t)addend};
        if (is_distance && !hole_is_place(hole))
            make_absolute(piece, patch);
        patch++;
    }
    const cs_x86 *details = &instruction->detail->x86;
    uint8_t modrm_at = details->encoding.modrm_offset;
    if (modrm_at && (details->modrm & MOD_MASK) == MOD_DISPLACEMENT_32 &&
        piece->patches[0].at == modrm_at + 1 + ((details->modrm & RM_MASK) == RM_SIB))
        piece->modrm_at = modrm_at;
    return true;
}

/* A jump within the function becomes one of four bytes, to a piece. */
static bool widen_jump(const cs_insn *instructions, size_t count, const cs_insn *jump, struct piece *piece)
{
    size_t target = 0;
    while (target < count && instructions[target].address != (uint64_t)jump->detail->x86.operands[0].imm)
        target++;
    uint8_t condition = (jump->bytes[0] == 0x0F ? jump->bytes[1] : jump->bytes[0]) & 0xF;
    *piece = piece->kind == PIECE_JUMP
                 ? (struct piece){.bytes = {0xE9}, .length = 5, .kind = PIECE_JUMP}
                 : (struct piece){.bytes = {0x0F, 0x80 | condition}, .length = 6, .kind = PIECE_BRANCH};
    piece->patches[0] = (struct patch){HOLE_PIECE, (uint8_t)(piece->length - 4), (int16_t)target};
    return target < count;
}

/* GCC may have moved the frame's register, by whole slots, and made up for it in the addend. */
static bool accesses_operand(const struct piece *piece)
{
    return piece->modrm_at && (piece->bytes[piece->modrm_at] & RM_MASK) != RM_SIB && !piece->patches[1].hole &&
           hole_is_operand(piece->patches[0].hole) && piece->patches[0].addend % 8 == 0;
}

static bool reads_operand(const cs_insn *instruction, const struct piece *piece)
{
    const cs_x86 *details = &instruction->detail->x86;
    if (!accesses_operand(piece))
        return false;
    switch (instruction->id) {
    case X86_INS_CMP:
    case X86_INS_IDIV: return details->operands[0].size >= sizeof(int32_t);
    case X86_INS_MOV:
    case X86_INS_MOVZX:
    case X86_INS_MOVSX:
    case X86_INS_MOVSXD:
    case X86_INS_ADD:
    case X86_INS_SUB:
    case X86_INS_IMUL:
    case X86_INS_AND:
    case X86_INS_OR:
    case X86_INS_XOR: return details->operands[0].type == X86_OP_REG && details->operands[0].size >= sizeof(int32_t);
    default: return false;
    }
}

static bool names_a_copy_register(const char *operands)
{
    return strstr(operands, "r8") || strstr(operands, "r9") || strstr(operands, "r10") || strstr(operands, "r11");
}

static bool cut(const struct object *object, const Elf64_Sym *function, struct cutting *cutting)
{
    cs_insn *instructions = NULL;
    size_t count = cs_disasm(object->disassembler, object->text + function->st_value, function->st_size,
                             function->st_value, 0, &instructions);
    bool usable =
        count && count <= MOST_PIECES &&
        instructions[count - 1].address + instructions[count - 1].size == function->st_value + function->st_size;
    for (const cs_insn *instruction = instructions; usable && instruction < instructions + count; instruction++) {
        struct piece *piece = &cutting->pieces[cutting->count++];
        bool is_direct = instruction->detail->x86.operands[0].type == X86_OP_IMM;
        piece->length = (uint8_t)instruction->size;
        memcpy(piece->bytes, instruction->bytes, piece->length);
        if (instruction->id == X86_INS_JMP)
            piece->kind = is_direct ? PIECE_JUMP : PIECE_LEAVE;
        else if (instruction->id == X86_INS_RET)
            piece->kind = PIECE_LEAVE;
        else if (instruction->id == X86_INS_CALL)
            piece->kind = PIECE_CALL;
        else if (cs_insn_group(object->disassembler, instruction, CS_GRP_JUMP))
            piece->kind = PIECE_BRANCH;
        usable = !(piece->kind == PIECE_CALL && is_direct) && find_patches(object, instruction, piece);
        piece->reads_operand = reads_operand(instruction, piece);
        cutting->spoils_copies[cutting->count - 1] = names_a_copy_register(instruction->op_str);
        if (usable && (piece->kind == PIECE_JUMP || piece->kind == PIECE_BRANCH) && !piece->patches[0].hole)
            usable = widen_jump(instructions, count, instruction, piece);
    }
    cs_free(instructions, count);
    return usable;
}

static bool ends_path(const struct piece *piece) { return piece->kind >= PIECE_JUMP; }

/* Marks what this piece leads to. A jump to a jump goes straight to that one's target. */
static void mark_needed(struct cutting *cutting, unsigned index)
{
    for (; index < cutting->count && !cutting->is_needed[index]; index++) {
        struct piece *piece = &cutting->pieces[index];
        struct patch *patch = &piece->patches[0];
        cutting->is_needed[index] = true;
        while (patch->hole == HOLE_PIECE && cutting->pieces[patch->addend].kind == PIECE_JUMP) {
            struct patch onward = cutting->pieces[patch->addend].patches[0];
            *patch = (struct patch){onward.hole, patch->at, onward.addend};
        }
        if (patch->hole == HOLE_PIECE) {
            cutting->pieces[patch->addend].is_target = true;
            mark_needed(cutting, (unsigned)patch->addend);
        }
        if (ends_path(piece))
            return;
    }
}

/* A template that always ends by handing its operation to the interpreter would gain nothing. */
static bool can_finish(const struct cutting *cutting)
{
    for (const struct piece *piece = cutting->pieces; piece < cutting->pieces + cutting->count; piece++)
        if (piece->kind == PIECE_LEAVE || piece->patches[0].hole == HOLE_hole_next ||
            piece->patches[0].hole == HOLE_hole_jump)
            return true;
    return false;
}

static unsigned needed_before(const struct cutting *cutting, unsigned index)
{
    unsigned needed = 0;
    while (index--)
        needed += cutting->is_needed[index];
    return needed;
}

static void print_piece(const struct cutting *cutting, const struct piece *piece)
{
    printf("    {{");
    for (unsigned i = 0; i < piece->length; i++)
        printf("%u,", piece->bytes[i]);
    printf("}, %u, %u, %u, %u, %u, {", piece->length, piece->kind, piece->modrm_at, piece->is_target,
           piece->reads_operand);
    for (const struct patch *patch = piece->patches; patch < piece->patches + COUNT_OF(piece->patches); patch++)
        printf("{%u, %u, %d},", patch->hole, patch->at,
               patch->hole == HOLE_PIECE ? (int)needed_before(cutting, (unsigned)patch->addend) : patch->addend);
    printf("}},\n");
}

static bool moves_result(const struct piece *piece)
{
    enum { MOVE_TO_MEMORY = 0x89 };
    return accesses_operand(piece) && piece->patches[0].hole == HOLE_hole_register_a && piece->modrm_at == 2 &&
           (piece->bytes[0] & (REX_MASK | REX_W)) == (REX | REX_W) && piece->bytes[1] == MOVE_TO_MEMORY;
}

/* Adds one more piece to what the template says of itself. *has_shortcut is set once a path avoids the usual end. */
static void summarise(struct template *template, const struct piece *piece, bool *has_shortcut)
{
    bool is_usual = !template->usual_pieces;
    template->piece_count++;
    template->exits |= piece->patches[0].hole == HOLE_hole_exit;
    template->calls |= piece->kind == PIECE_CALL;
    template->names_a |=
        piece->patches[0].hole == HOLE_hole_register_a || piece->patches[1].hole == HOLE_hole_register_a;
    *has_shortcut |= piece->patches[0].hole == HOLE_hole_next && !(is_usual && ends_path(piece));
    if (!is_usual)
        return;
    if (piece->reads_operand && !template->spoils_copies)
        template->operands_read |= (uint8_t)(1 << (piece->patches[0].hole - HOLE_hole_register_a));
    if (moves_result(piece) || piece->is_target)
        template->result_piece = moves_result(piece) ? template->piece_count : 0;
    if (ends_path(piece))
        template->usual_pieces = template->piece_count;
}

static struct template print_template(const struct object *object, const Elf64_Sym *function, unsigned first_piece)
{
    struct cutting cutting = {0};
    struct template template = {.first_piece = (uint16_t)first_piece};
    if (!function || !cut(object, function, &cutting) || !can_finish(&cutting))
        return template;
    mark_needed(&cutting, 0);
    printf("    /* %s */\n", object->names + function->st_name);
    for (unsigned i = 0; i < cutting.count; i++)
        template.spoils_copies |= cutting.spoils_copies[i];
    bool has_shortcut = false;
    for (unsigned i = 0; i < cutting.count; i++) {
        if (cutting.is_needed[i]) {
            print_piece(&cutting, &cutting.pieces[i]);
            summarise(&template, &cutting.pieces[i], &has_shortcut);
            if (cutting.spoils_copies[i] && !template.usual_pieces)
                template.result_piece = 0;
        }
    }
    if (has_shortcut)
        template.result_piece = 0;
    return template;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 3)
        errx(2, "usage: cut_templates OBJECT OUTPUT");
    struct object object = open_object(arguments[1]);
    if (!freopen(arguments[2], "w", stdout))
        err(1, "%s", arguments[2]);

    static struct template table[COUNT_OF(operation_names)][VARIANT_COUNT];
    unsigned piece_count = 0;
    printf("#include \"interp/template.h\"\n\nconst struct piece template_pieces[] = {\n");
    for (size_t operation = 0; operation < COUNT_OF(operation_names); operation++) {
        for (unsigned variant = 0; variant < VARIANT_COUNT; variant++) {
            const Elf64_Sym *function = find_function(&object, variant_prefixes[variant], operation_names[operation]);
            table[operation][variant] = print_template(&object, function, piece_count);
            piece_count += table[operation][variant].piece_count;
            if (piece_count > UINT16_MAX)
                errx(1, "the templates have too many pieces");
        }
    }
    printf("};\n\nconst struct template templates[][VARIANT_COUNT] = {\n");
    for (size_t operation = 0; operation < COUNT_OF(operation_names); operation++) {
        printf("    {");
        for (const struct template *row = table[operation]; row < table[operation] + VARIANT_COUNT; row++)
            printf("{%u, %u, %u, %u, %u, %u, %u, %u, %u},", row->first_piece, row->usual_pieces, row->piece_count,
                   row->result_piece, row->operands_read, row->names_a, row->spoils_copies, row->calls, row->exits);
        printf("}, /* %s */\n", operation_names[operation]);
    }
    printf("};\n");
    return fclose(stdout) != 0;
}
