#include "jit/gcc/assembly.h"

#include "jit/gcc/object.h"
#include "jit/notes.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <ctype.h>

/* How to find the caller's stack pointer and registers. */
struct unwind_rule {
    unsigned base, distance;
    unsigned saved_below[REGISTER_COUNT]; /* 0 if the register still holds the caller's value */
};

struct rewriter {
    FILE *out;
    struct maps *maps; /* of the current function */
    struct unwind_rule rule, *remembered;
    struct text_stream stubs; /* that follow the function */
    struct {
        char *key;
        unsigned value;
    } * stub_labels;
    unsigned label_count, trampoline;
    unsigned long alignment;
};

static unsigned dwarf_register(unsigned number)
{
    static const uint8_t numbers[] = {0, 2, 1, 3, 6, 7, 5, 4};
    return number < COUNT_OF(numbers) ? numbers[number] : number;
}

static void follow_unwind_directive(struct rewriter *rewriter, const char *directive)
{
    struct unwind_rule *rule = &rewriter->rule;
    char *end;
    long first = strtol(directive + strcspn(directive, " "), &end, 10),
         second = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    if (text_after(directive, "def_cfa_offset ")) {
        rule->distance = (unsigned)first;
    } else if (text_after(directive, "def_cfa_register ")) {
        rule->base = dwarf_register((unsigned)first);
    } else if (text_after(directive, "def_cfa ")) {
        rule->base = dwarf_register((unsigned)first);
        rule->distance = (unsigned)second;
    } else if (text_after(directive, "offset ") || text_after(directive, "restore ")) {
        rule->saved_below[dwarf_register((unsigned)first)] = (unsigned)-second;
    } else if (text_equals(directive, "remember_state")) {
        arrput(rewriter->remembered, *rule);
    } else if (text_equals(directive, "restore_state")) {
        *rule = arrpop(rewriter->remembered);
    } else if (!text_equals(directive, "startproc")) {
        fatal("cannot unwind through .cfi_%s", directive);
    }
}

static uint32_t rule_record(struct rewriter *rewriter)
{
    const struct unwind_rule *rule = &rewriter->rule;
    unsigned count = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        count += rule->saved_below[i] != 0;
    uint8_t *record = NULL;
    map_write(&record, rule->base);
    map_write(&record, rule->distance);
    map_write(&record, count);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (rule->saved_below[i]) {
            map_write(&record, i);
            map_write(&record, rule->saved_below[i]);
        }
    }
    return maps_add(rewriter->maps, record);
}

/* name starts with its percent sign, if there is a register at all. */
static unsigned general_register(const char *name)
{
    static const char names[][2] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    if (*name != '%' || text_after(name, "%rip"))
        return REGISTER_NONE;
    if (isdigit(name[2]))
        return (unsigned)strtoul(name + 2, NULL, 10);
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (memcmp(name + 2, names[i], 2) == 0)
            return i;
    fatal("unknown register %s", name);
}

static void write_memory(uint8_t **record, FILE *words, const char *operand, uint32_t extra)
{
    size_t length = strcspn(operand, "(");
    char *end;
    uint32_t displacement = (uint32_t)strtol(operand, &end, 0) + extra;
    bool symbolic = end != operand + length;
    const char *base = operand[length] ? operand + length + 1 : "", *index = strchr(base, ',');
    const char *scale = index ? strchr(index + 1, ',') : NULL;
    if (!symbolic && !index && general_register(base) == REGISTER_RSP) {
        map_write(record, LOCATION_STACK);
        map_write(record, displacement);
        return;
    }
    map_write(record, symbolic ? LOCATION_SYMBOL : LOCATION_MEMORY);
    map_write(record, general_register(base));
    map_write(record, index ? general_register(index + 1) : REGISTER_NONE);
    map_write(record, scale ? strtoul(scale + 1, NULL, 10) : 1);
    map_write(record, symbolic ? extra : displacement);
    if (symbolic)
        fprintf(words, ".long %.*s\n", (int)length, operand);
}

static void write_location(uint8_t **record, FILE *words, const char *operand, uint32_t frame_offset)
{
    const char *vector = text_after(operand, "%xmm");
    if (vector) {
        map_write(record, LOCATION_VECTOR + strtoul(vector, NULL, 10));
    } else if (*operand == '%') {
        map_write(record, LOCATION_REGISTER + general_register(operand));
    } else if (*operand != '$') {
        write_memory(record, words, operand, frame_offset == JOB_NONE ? 0 : frame_offset);
    } else if (isdigit(operand[1]) || operand[1] == '-') {
        map_write(record, LOCATION_IMMEDIATE);
        map_write(record, strtoull(operand + 1, NULL, 0));
    } else {
        map_write(record, LOCATION_WORD);
        fprintf(words, ".long %s\n", operand + 1);
    }
}

/* The instructions that take the trap. The caller frees them. */
static char *trap_text(struct rewriter *rewriter, const struct trap_plan *plan, char *const *operands)
{
    struct text_stream words;
    text_stream_open(&words);
    uint8_t *record = NULL;
    map_write(&record, plan->kind);
    map_write(&record, plan->record);
    map_write(&record, plan->kind == TRAP_EXIT ? rule_record(rewriter) : 0);
    map_write(&record, plan->detail);
    map_write(&record, arrlenu(plan->places));
    for (ptrdiff_t i = 0; i < arrlen(plan->places); i++) {
        map_write(&record, plan->places[i].value);
        write_location(&record, words.file, operands[plan->places[i].operand], plan->places[i].frame_offset);
    }
    uint32_t offset = maps_add(rewriter->maps, record);
    if (offset >> 8 * TRAP_OFFSET_BYTES)
        fatal("the maps are too large");
    AUTO_FREE char *inline_words = text_stream_close(&words);
    return checked_format("call .Ldewar%u\n.byte %u,%u,%u\n%s", rewriter->trampoline, offset & 0xFF, offset >> 8 & 0xFF,
                          offset >> 16, inline_words);
}

static unsigned shared_stub(struct rewriter *rewriter, const char *text)
{
    if (shgeti(rewriter->stub_labels, text) < 0) {
        unsigned label = rewriter->label_count++;
        shput(rewriter->stub_labels, text, label);
        fprintf(rewriter->stubs.file, ".Ldewar%u: %s", label, text);
    }
    return shget(rewriter->stub_labels, text);
}

/* Takes the trap out of line, and comes back to the label that it returns. */
static unsigned returning_stub(struct rewriter *rewriter, const char *text, unsigned *stub)
{
    *stub = rewriter->label_count++;
    fprintf(rewriter->stubs.file, ".Ldewar%u: %sjmp .Ldewar%u\n", *stub, text, rewriter->label_count);
    return rewriter->label_count++;
}

static void jump_and_return(struct rewriter *rewriter, const char *jump, const char *text)
{
    unsigned stub, back = returning_stub(rewriter, text, &stub);
    fprintf(rewriter->out, "%s .Ldewar%u\n.Ldewar%u:\n", jump, stub, back);
}

static void rewrite_trap(struct rewriter *rewriter, char *directive)
{
    char **words = NULL;
    for (char *word; (word = strsep(&directive, " "));)
        arrput(words, word);
    if (arrlen(words) < 2)
        fatal("a trap has no plan");
    const struct trap_plan *plan = &rewriter->maps->traps[strtoul(words[0], NULL, 10)];
    AUTO_FREE char *text = trap_text(rewriter, plan, words + 2);
    if (text_equals(words[1], "-")) {
        fputs(text, rewriter->out);
    } else if (text_equals(words[1], "word")) {
        unsigned stub, back = returning_stub(rewriter, text, &stub);
        fprintf(rewriter->out, ".byte word%u\n.long .Ldewar%u - .Ldewar%u\n.Ldewar%u:\n",
                plan->detail >> EXIT_GROUP_SHIFT & EXIT_GROUP_MASK, stub, back, back);
    } else if (plan->kind != TRAP_EXIT) {
        jump_and_return(rewriter, words[1], text);
    } else {
        fprintf(rewriter->out, "%s .Ldewar%u\n", words[1], shared_stub(rewriter, text));
    }
    arrfree(words);
}

static void add_entry_check(struct rewriter *rewriter, enum trap_kind kind, const char *jump)
{
    AUTO_FREE char *text =
        trap_text(rewriter, &(struct trap_plan){.kind = kind, .record = maps_entry_point(rewriter->maps)}, NULL);
    jump_and_return(rewriter, jump, text);
}

static void begin_function(struct rewriter *rewriter, struct maps *maps)
{
    rewriter->maps = maps;
    rewriter->rule = (struct unwind_rule){.base = REGISTER_RSP, .distance = sizeof(void *)};
    rewriter->trampoline = rewriter->label_count++;
    sh_new_arena(rewriter->stub_labels);
    fprintf(text_stream_open(&rewriter->stubs), ".Ldewar%u: pushq $body\njmp *%lu\n", rewriter->trampoline,
            routine_slot(ROUTINE_TRAP));
    if (maps->job->loop_bci != JOB_NONE)
        return;
    fprintf(rewriter->out, ".long %u\n", ENTRY_CHECK);
    add_entry_check(rewriter, TRAP_ENTRY, "jae");
    if (maps->job->tier == TIER_WARM) {
        fprintf(rewriter->out, "subl $1, %zu(%%r15)\n", offsetof(struct thread, warm_turns_left));
        add_entry_check(rewriter, TRAP_PROMOTE, "js");
    }
}

static void add_mark(struct rewriter *rewriter, uint32_t place)
{
    fprintf(rewriter->out, MARK_PREFIX "%u.%u:\n", place, rewriter->label_count++);
}

static void end_function(struct rewriter *rewriter)
{
    add_mark(rewriter, NO_PLACE);
    AUTO_FREE char *stubs = text_stream_close(&rewriter->stubs);
    fputs(stubs, rewriter->out);
    shfree(rewriter->stub_labels);
}

static void rewrite_call(struct rewriter *rewriter, const char *callee)
{
    static const uint8_t call[CALL_BYTES] = {CALL_THROUGH_ENTRY};
    fprintf(rewriter->out, ".reloc ., R_X86_64_NONE, " CALLEE_PREFIX "%s\n", callee);
    for (size_t i = 0; i < CALL_BYTES; i++)
        fprintf(rewriter->out, ".byte %u\n", call[i]);
}

/* GCC must take an object for a value in memory, which a collection may change. But the instruction itself can hold it,
 * since the collection changes that too. Returns whether the line was such a load. */
static bool rewrite_load(struct rewriter *rewriter, const char *line)
{
    const char *rest = text_after(line, "movl\tvalues+") ?: text_after(line, "mov values+");
    char *end = NULL;
    unsigned long offset = rest ? strtoul(rest, &end, 10) : 0;
    const char *target = rest ? text_after(end, "(%rip), %") : NULL;
    if (!target || offset % BINDING_BYTES || (*target != 'e' && target[strlen(target) - 1] != 'd'))
        return false;
    fprintf(rewriter->out, "movl $copy%lu, %%%s\n", offset / BINDING_BYTES, target);
    return true;
}

static void rewrite_line(struct rewriter *rewriter, char *line, struct maps *maps)
{
    const char *rest;
    if (text_equals(line, ".cfi_endproc")) {
        end_function(rewriter);
    } else if ((rest = text_after(line, ".cfi_"))) {
        follow_unwind_directive(rewriter, rest);
    } else if ((rest = text_after(line, ".loc "))) {
        const uint32_t *places = rewriter->maps->job->places;
        size_t position = strtoul(rest + strcspn(rest, " "), NULL, 10) - 1;
        add_mark(rewriter, position < arrlenu(places) ? places[position] : NO_PLACE);
    } else if ((rest = text_after(line, "#trap "))) {
        rewrite_trap(rewriter, line + (rest - line));
    } else if (text_after(line, ".LC")) {
        fprintf(rewriter->out, ".section .rodata%.*s,\"a\"\n.align %lu\n%s\n", (int)strcspn(line, ":"), line,
                rewriter->alignment, line);
    } else if ((rest = text_after(line, "call\t" CALLEE_PREFIX))) {
        rewrite_call(rewriter, rest);
    } else if (!rewrite_load(rewriter, line)) {
        fprintf(rewriter->out, "%s\n", line);
        if ((rest = text_after(line, ".align ")))
            rewriter->alignment = strtoul(rest, NULL, 10);
        else if ((rest = text_after(line, FUNCTION_PREFIX)))
            begin_function(rewriter, &maps[strtoul(rest, NULL, 10)]);
    }
}

/* Without its indentation and its end. It lasts until the next is read. */
static char *next_line(FILE *in)
{
    static char *line;
    static size_t capacity;
    if (getline(&line, &capacity, in) <= 0)
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    return line + strspn(line, " \t");
}

static bool names_unsaved_register(const struct unwind_rule *rule, const char *line)
{
    static const char *const kept[REGISTER_COUNT][6] = {
        [3] = {"%rbx", "%ebx", "%bx", "%bl", "%bh"},
        [5] = {"%rbp", "%ebp", "%bp"},
        [12] = {"%r12"},
        [13] = {"%r13"},
        [14] = {"%r14"},
    };
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        for (const char *const *name = kept[number]; *name && !rule->saved_below[number]; name++)
            if (strstr(line, *name))
                return true;
    return false;
}

bool assembly_spoils_callers_registers(FILE *in)
{
    struct rewriter rewriter = {0};
    bool spoils = false;
    for (const char *line, *directive; !spoils && (line = next_line(in));) {
        if (text_equals(line, ".cfi_endproc"))
            rewriter.rule = (struct unwind_rule){0};
        else if ((directive = text_after(line, ".cfi_")))
            follow_unwind_directive(&rewriter, directive);
        else
            spoils = !text_after(line, "pushq\t%") && names_unsaved_register(&rewriter.rule, line);
    }
    arrfree(rewriter.remembered);
    return spoils;
}

void assembly_rewrite(FILE *in, FILE *out, struct maps *maps)
{
    struct rewriter rewriter = {.out = out, .alignment = 1};
    for (char *line; (line = next_line(in));)
        rewrite_line(&rewriter, line, maps);
    arrfree(rewriter.remembered);
}
