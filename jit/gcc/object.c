#include "jit/gcc/object.h"

#include "jit/channel.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <elf.h>

enum { MAX_ALIGNMENT = 4096, MAX_CODE_BYTES = 16 * MB };

struct linker {
    const uint8_t *file;
    size_t size_bytes;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    size_t name_bytes;
    struct {
        uint32_t key, value;
    } * placed; /* section -> offset in the code, in the order of placing */
    struct extract extract;
};

static void require(bool holds)
{
    if (!holds)
        fatal("the object file is damaged");
}

static const void *piece(const struct linker *linker, size_t offset, size_t size_bytes, size_t alignment)
{
    require(offset <= linker->size_bytes && size_bytes <= linker->size_bytes - offset && offset % alignment == 0);
    return linker->file + offset;
}

static const Elf64_Shdr *section_at(const struct linker *linker, size_t index)
{
    require(index < linker->section_count);
    return &linker->sections[index];
}

#define CONTENTS(type, linker, section) \
    ((const type *)piece(linker, (section)->sh_offset, (section)->sh_size, _Alignof(type)))

static const char *name_of(const struct linker *linker, const Elf64_Sym *symbol)
{
    require(symbol->st_name < linker->name_bytes);
    return linker->names + symbol->st_name;
}

static uint32_t place_section(struct linker *linker, uint32_t index)
{
    if (hmgeti(linker->placed, index) < 0) {
        const Elf64_Shdr *section = section_at(linker, index);
        require(section->sh_addralign <= MAX_ALIGNMENT && arrlenu(linker->extract.code) <= MAX_CODE_BYTES);
        if (section->sh_type != SHT_PROGBITS || section->sh_flags & SHF_WRITE)
            fatal("compiled code uses writable data");
        while (section->sh_addralign && arrlenu(linker->extract.code) % section->sh_addralign)
            arrput(linker->extract.code, 0);
        if (section->sh_addralign > linker->extract.alignment)
            linker->extract.alignment = (uint32_t)section->sh_addralign;
        uint32_t offset = (uint32_t)arrlen(linker->extract.code);
        hmput(linker->placed, index, offset);
        bytes_append(&linker->extract.code, CONTENTS(uint8_t, linker, section), section->sh_size);
    }
    return hmget(linker->placed, index);
}

static struct relocation import_named(const char *name)
{
    static const char *const prefixes[] = {
        [RELOCATE_BODY] = "body",        [RELOCATE_VALUES] = "values", [RELOCATE_BINDING] = "binding",
        [RELOCATE_HASH] = "hash",        [RELOCATE_HOLDER] = "holder", [RELOCATE_ITABLE] = "itable",
        [RELOCATE_ABSENT] = "absent",    [RELOCATE_WORD] = "word",     [RELOCATE_COPY] = "copy",
        [RELOCATE_CALL] = CALLEE_PREFIX,
    };
    for (size_t kind = RELOCATE_BODY; kind < COUNT_OF(prefixes); kind++) {
        const char *number = text_after(name, prefixes[kind]);
        if (number)
            return (struct relocation){.kind = (uint8_t)kind, .index = (uint16_t)strtoul(number, NULL, 10)};
    }
    fatal("compiled code calls %s", name);
}

static void relocate(struct linker *linker, const Elf64_Rela *entry, uint32_t section_start, size_t section_bytes)
{
    require(ELF64_R_SYM(entry->r_info) < linker->symbol_count && entry->r_offset < section_bytes);
    const Elf64_Sym *symbol = &linker->symbols[ELF64_R_SYM(entry->r_info)];
    unsigned type = ELF64_R_TYPE(entry->r_info);
    uint32_t addend = (uint32_t)entry->r_addend;
    struct relocation relocation = {.kind = RELOCATE_CODE};
    if (symbol->st_shndx == SHN_UNDEF)
        relocation = import_named(name_of(linker, symbol));
    else
        addend += place_section(linker, symbol->st_shndx) + (uint32_t)symbol->st_value;
    relocation.offset = section_start + (uint32_t)entry->r_offset;
    relocation.relative = type == R_X86_64_PC32;
    if (relocation.relative)
        addend -= relocation.offset;

    /* Every address is below 2 GB, so the upper half of a 64-bit one stays zero. */
    if (type == R_X86_64_PC32 || type == R_X86_64_32 || type == R_X86_64_32S || type == R_X86_64_64) {
        require(entry->r_offset + sizeof addend <= section_bytes);
        memcpy(linker->extract.code + relocation.offset, &addend, sizeof addend);
    } else if (relocation.kind != RELOCATE_WORD && relocation.kind != RELOCATE_CALL) {
        fatal("relocation type %u", type);
    }
    require(relocation.kind != RELOCATE_CALL || entry->r_offset + CALL_BYTES <= section_bytes);
    if (!relocation.relative || relocation.kind != RELOCATE_CODE)
        arrput(linker->extract.relocations, relocation);
}

static void relocate_section(struct linker *linker, uint32_t index, uint32_t start)
{
    for (size_t i = 0; i < linker->section_count; i++) {
        const Elf64_Shdr *section = &linker->sections[i];
        if (section->sh_type != SHT_RELA || section->sh_info != index)
            continue;
        const Elf64_Rela *entries = CONTENTS(Elf64_Rela, linker, section);
        for (size_t entry = 0; entry < section->sh_size / sizeof *entries; entry++)
            relocate(linker, &entries[entry], start, linker->sections[index].sh_size);
    }
}

static const Elf64_Sym *find_symbol(struct linker *linker, const char *name)
{
    for (size_t i = 0; i < linker->section_count; i++) {
        const Elf64_Shdr *section = &linker->sections[i];
        if (section->sh_type == SHT_SYMTAB) {
            linker->symbols = CONTENTS(Elf64_Sym, linker, section);
            linker->symbol_count = section->sh_size / sizeof(Elf64_Sym);
            linker->names = CONTENTS(char, linker, section_at(linker, section->sh_link));
            linker->name_bytes = linker->sections[section->sh_link].sh_size;
            require(linker->name_bytes && !linker->names[linker->name_bytes - 1]);
        }
    }
    for (size_t i = 0; i < linker->symbol_count; i++)
        if (text_equals(name_of(linker, &linker->symbols[i]), name))
            return &linker->symbols[i];
    fatal("the object file has no %s", name);
}

/* The assembler lists symbols in the order in which they were defined. */
static void gather_marks(struct linker *linker, uint32_t section)
{
    for (const Elf64_Sym *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        const char *place = symbol->st_shndx == section ? text_after(name_of(linker, symbol), MARK_PREFIX) : NULL;
        if (place)
            arrput(linker->extract.marks,
                   ((struct mark){(uint32_t)symbol->st_value, (uint32_t)strtoul(place, NULL, 10)}));
    }
}

struct extract object_extract(const uint8_t *file, size_t size_bytes, const char *function)
{
    struct linker linker = {.file = file, .size_bytes = size_bytes};
    const Elf64_Ehdr *header = piece(&linker, 0, sizeof *header, 1);
    linker.section_count = header->e_shnum;
    linker.sections = piece(&linker, header->e_shoff, linker.section_count * sizeof(Elf64_Shdr), _Alignof(Elf64_Shdr));
    const Elf64_Sym *symbol = find_symbol(&linker, function);
    if (symbol->st_value)
        fatal("%s shares its section", function);
    place_section(&linker, symbol->st_shndx);
    gather_marks(&linker, symbol->st_shndx);
    linker.extract.instruction_bytes = (uint32_t)arrlen(linker.extract.code);
    for (ptrdiff_t i = 0; i < hmlen(linker.placed); i++)
        relocate_section(&linker, linker.placed[i].key, linker.placed[i].value);
    hmfree(linker.placed);
    return linker.extract;
}
