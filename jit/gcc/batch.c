#include "jit/gcc/batch.h"

#include "jit/gcc/assembly.h"
#include "jit/gcc/emit.h"
#include "jit/gcc/object.h"
#include "runtime/base/text.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What Java's rules, the traps and the loader depend on; and integers stay out of vector registers. */
static const char required_options[] =
    "-fno-pic -fno-pie -mno-red-zone -ffixed-r15 -ffunction-sections -fdata-sections -fasynchronous-unwind-tables "
    "-maccumulate-outgoing-args -fcf-protection=none -fno-stack-protector -fomit-frame-pointer -ffp-contract=off "
    "-fno-math-errno -fno-trapping-math -fno-delete-null-pointer-checks -fno-tree-loop-distribute-patterns "
    "-fno-ipa-ra -fno-ipa-icf -fno-ipa-modref -fno-ipa-pure-const -fno-ipa-reference -fno-ipa-cp -fno-ipa-sra "
    "-fno-ipa-stack-alignment -fno-partial-inlining -fno-inline -fno-reorder-blocks-and-partition "
    "-fno-optimize-sibling-calls -fno-finite-loops -fno-aggressive-loop-optimizations "
    "-fno-isolate-erroneous-paths-dereference -fno-allow-store-data-races -mno-stv -w";

/* The compiler before us has done what most of GCC's tree passes would. */
static const char warm_options[] =
    "-O1 -fwrapv -fno-tree-pta -fno-tree-loop-optimize -fno-tree-dominator-opts -fno-tree-fre -fno-tree-dse "
    "-fno-tree-sra -fno-tree-ch -fno-tree-reassoc -fno-tree-slsr -fno-tree-bit-ccp -fno-tree-copy-prop "
    "-fno-tree-phiprop -fno-ssa-backprop -fno-thread-jumps -fno-dse -fno-move-loop-invariants "
    "-fno-tree-builtin-call-dce -fno-ssa-phiopt "
    "-fno-ipa-profile -fno-ipa-reference-addressable -fira-region=one -fpeephole2 -falign-functions=16";

#define HOT_OPTIONS                                                                                                   \
    "-O2 -fno-tree-vectorize -fno-tree-pre -fno-gcse -fno-tree-vrp -fno-thread-jumps -fno-tree-pta -fira-region=one " \
    "-fno-tree-tail-merge -fno-rerun-cse-after-loop -fno-code-hoisting -falign-functions=32 -fno-schedule-insns2"
static const char hot_options[] = HOT_OPTIONS " -fno-expensive-optimizations";
/* Placing vzeroupper, which code with wide vectors owes to the SSE code after it, counts as expensive. */
static const char lane_options[] = HOT_OPTIONS;

#define LOOP_OPTIONS                                                                                    \
    "-O3 -funroll-loops --param=max-unroll-times=4 --param=min-vect-loop-bound=2 -falign-functions=32 " \
    "-fno-schedule-insns2"
/* Packed with its neighbours, an element that a loop has just stored by itself is slow to load. */
#define ELEMENT_LOOP_OPTIONS LOOP_OPTIONS " -fno-tree-slp-vectorize"
/* By stores_elements and fuses. Given the instruction, the vectoriser fuses products in spite of -ffp-contract. */
static const char *const loop_options[2][2] = {
    {LOOP_OPTIONS " -mno-fma", LOOP_OPTIONS},
    {ELEMENT_LOOP_OPTIONS " -mno-fma", ELEMENT_LOOP_OPTIONS},
};

/* What in a job decides GCC's options. */
struct contents {
    bool fuses, stores_elements, has_lanes;
};

static struct contents survey(const struct job *job)
{
    struct contents found = {0};
    for (const struct job_instruction *at = job->instructions; at < job->instructions + arrlen(job->instructions);
         at++) {
        found.fuses |= at->operation == JOB_FMA;
        found.stores_elements |= at->operation == JOB_STORE && job->operands[at->first_operand + 1] != JOB_NONE;
        found.has_lanes |= at->type == JOB_LANES;
    }
    return found;
}

const char *batch_options(const struct order *order)
{
    struct contents contents = survey(&order->job);
    if (order->terms.vectorizes)
        return loop_options[contents.stores_elements][contents.fuses];
    return order->job.tier != TIER_HOT ? warm_options : contents.has_lanes ? lane_options : hot_options;
}

static void add_options(gcc_jit_context *context, const char *options)
{
    char *cursor = checked_strdup(options);
    for (char *option; (option = strsep(&cursor, " "));)
        gcc_jit_context_add_command_line_option(context, option);
}

/* A file that needs no cleaning up, and that a child can open by name. */
struct scratch {
    int descriptor;
    char *path;
};

static struct scratch scratch_new(void)
{
    int descriptor = memfd_create("dewar", 0);
    if (descriptor < 0)
        fatal("memfd_create: %m");
    return (struct scratch){descriptor, checked_format("/proc/self/fd/%d", descriptor)};
}

static FILE *scratch_open(struct scratch scratch, const char *mode)
{
    FILE *file = fopen(scratch.path, mode);
    if (!file)
        fatal("%s: %m", scratch.path);
    return file;
}

static const uint8_t *assemble(struct scratch source, size_t *size_bytes)
{
    struct scratch object = scratch_new();
    pid_t assembler;
    int status, error = posix_spawn(&assembler, ASSEMBLER_PATH, NULL, NULL,
                                    (char *[]){"as", "--64", "-o", object.path, source.path, NULL}, environ);
    if (error)
        fatal("cannot run as: %s", strerror(error));
    if (waitpid(assembler, &status, 0) < 0 || status)
        fatal("as failed");
    *size_bytes = (size_t)lseek(object.descriptor, 0, SEEK_END);
    const uint8_t *file = mmap(NULL, *size_bytes, PROT_READ, MAP_PRIVATE, object.descriptor, 0);
    if (file == MAP_FAILED)
        fatal("mmap: %m");
    return file;
}

uint64_t cpu_micros(void)
{
    uint64_t micros = 0;
    for (int who = RUSAGE_CHILDREN; who <= RUSAGE_SELF; who++) {
        struct rusage usage;
        getrusage(who, &usage);
        micros +=
            (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    }
    return micros;
}

/* libgccjit dumps a whole context. A function runs from its name at the start of a line to a brace there, and its
 * locals are declared before the first empty line. */
static void note_view(struct notes *notes, const char *dump, const char *function)
{
    AUTO_FREE char *heading = checked_format("\n%s (", function);
    const char *line = strstr(dump, heading);
    line = line ? strstr(line, "\n\n") : NULL;
    for (uint32_t place = NO_PLACE; line && *++line != '}'; line = strchr(line, '\n')) {
        const char *comment = text_after(line, "  /* " PLACE_COMMENT);
        place = comment ? (uint32_t)strtoul(comment, NULL, 10) : *line == ' ' ? place : NO_PLACE;
        if (!comment && *line != '\n')
            note_add(notes, NOTE_C, place, "%.*s", (int)strcspn(line, "\n"), line);
    }
}

/* dump may be NULL. */
static uint8_t *finish_notes(const struct job *job, const struct mark *marks, const char *dump, const char *function)
{
    struct notes notes;
    fwrite(job->notes, 1, arrlenu(job->notes), text_stream_open(&notes.stream));
    for (ptrdiff_t i = 0; i < arrlen(marks); i++)
        note_add(&notes, NOTE_MACHINE, marks[i].place, "%u", marks[i].offset);
    if (dump)
        note_view(&notes, dump, function);
    return notes_deflate(&notes);
}

static uint8_t *make_image(const struct order *order, struct maps *maps, struct extract extract, const uint8_t *notes,
                           uint64_t micros)
{
    struct image image = {
        .tier = order->job.tier,
        .loop_bci = order->job.loop_bci,
        .fact_bytes = (uint32_t)arrlen(order->facts),
        .relocation_count = (uint32_t)arrlen(extract.relocations),
        .code_bytes = (uint32_t)arrlen(extract.code),
        .instruction_bytes = extract.instruction_bytes,
        .virtuals = maps_finish(maps),
        .virtual_count = (uint32_t)arrlen(order->job.virtuals),
        .compile_micros = (uint32_t)micros,
        .code_alignment = extract.alignment,
        .note_bytes = (uint32_t)arrlen(notes),
    };
    image.map_bytes = (uint32_t)arrlen(maps->stream);
    image.value_count = maps->value_count;
    uint8_t *bytes = NULL;
    bytes_append(&bytes, &image, sizeof image);
    bytes_append(&bytes, order->facts, image.fact_bytes);
    bytes_append(&bytes, maps->stream, image.map_bytes);
    bytes_append(&bytes, extract.relocations, image.relocation_count * sizeof *extract.relocations);
    bytes_append(&bytes, extract.code, image.code_bytes);
    bytes_append(&bytes, notes, image.note_bytes);
    return bytes;
}

static char *dump_context(gcc_jit_context *context)
{
    struct scratch dump = scratch_new();
    gcc_jit_context_dump_to_file(context, dump.path, false);
    return text_read_file(dump.path);
}

static struct scratch run_gcc(gcc_jit_context *context)
{
    struct scratch compiled = scratch_new();
    gcc_jit_context_compile_to_file(context, GCC_JIT_OUTPUT_KIND_ASSEMBLER, compiled.path);
    if (gcc_jit_context_get_first_error(context))
        fatal("%s", gcc_jit_context_get_first_error(context));
    return compiled;
}

static const uint8_t *compile_context(gcc_jit_context *context, struct maps *maps, size_t *size_bytes)
{
    struct scratch compiled = run_gcc(context), rewritten = scratch_new();
    FILE *first_attempt = scratch_open(compiled, "r");
    bool spoils = assembly_spoils_callers_registers(first_attempt);
    fclose(first_attempt);
    if (spoils) {
        close(compiled.descriptor);
        add_options(context, "-fno-shrink-wrap");
        compiled = run_gcc(context);
    }
    FILE *out = scratch_open(rewritten, "w");
    assembly_rewrite(scratch_open(compiled, "r"), out, maps);
    if (fclose(out))
        fatal("writing assembly: %m");
    return assemble(rewritten, size_bytes);
}

uint8_t *batch_compile(const struct order *orders, size_t count)
{
    uint64_t start_micros = cpu_micros();
    gcc_jit_context *context = gcc_jit_context_acquire();
    gcc_jit_context_set_str_option(context, GCC_JIT_STR_OPTION_PROGNAME, "libgccjit");
    bool v3 = cpu_is_v3();
    add_options(context, batch_options(orders));
    add_options(context, v3 ? "-march=x86-64-v3" : "-march=x86-64-v2");
    add_options(context, required_options);

    struct module module;
    module_init(&module, context, v3);
    /* Line numbers cost GCC time, so unless a dump is planned only the bodies of hot loops have them. */
    module.comments = orders[0].terms.explain;
    module.locates = orders[0].terms.explain || orders[0].terms.vectorizes;
    if (module.locates)
        add_options(context, "-g1 -gno-variable-location-views");
    struct maps *maps = checked_calloc(count, sizeof *maps);
    char **names = checked_calloc(count, sizeof *names);
    size_t instruction_count = 1;
    for (size_t i = 0; i < count; i++) {
        names[i] = checked_format(FUNCTION_PREFIX "%zu", i);
        maps_init(&maps[i], &orders[i].job);
        emit_function(&module, names[i], &orders[i].job, &maps[i]);
        instruction_count += arrlenu(orders[i].job.instructions);
    }
    size_t object_bytes;
    const uint8_t *object = compile_context(context, maps, &object_bytes);
    uint64_t micros = cpu_micros() - start_micros;

    const char *dump = orders[0].terms.explain ? dump_context(context) : NULL;
    uint8_t *stream = NULL;
    for (size_t i = 0; i < count; i++) {
        uint64_t share = micros * arrlenu(orders[i].job.instructions) / instruction_count;
        struct extract extract = object_extract(object, object_bytes, names[i]);
        const uint8_t *notes = finish_notes(&orders[i].job, extract.marks, dump, names[i]);
        uint8_t *payload = make_image(&orders[i], &maps[i], extract, notes, share);
        message_append(&stream, MESSAGE_BODY, i, payload, arrlenu(payload));
    }
    return stream;
}
