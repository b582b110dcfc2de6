#include "jit/job.h"

#include "runtime/base/containers.h"

static const struct {
    const char *name;
    enum job_effect effects;
} operations[] = {
#define AS_ROW(name, effects) {#name, effects},
    JOB_OPERATIONS(AS_ROW)
#undef AS_ROW
};

enum job_effect job_effects(enum job_operation operation) { return operations[operation].effects; }

const char *job_operation_name(enum job_operation operation) { return operations[operation].name; }

const char *lanes_mnemonic(enum job_operation operation, enum job_type type)
{
    static const char *const mnemonics[][JOB_DOUBLE - JOB_INT + 1] = {
        [JOB_ADD] = {"vpaddd", "vpaddq", "vaddps", "vaddpd"},
        [JOB_SUB] = {"vpsubd", "vpsubq", "vsubps", "vsubpd"},
        [JOB_MUL] = {"vpmulld", NULL, "vmulps", "vmulpd"},
        [JOB_DIV] = {NULL, NULL, "vdivps", "vdivpd"},
        [JOB_AND] = {"vpand", "vpand", "vandps", "vandpd"},
        [JOB_OR] = {"vpor", "vpor"},
        [JOB_XOR] = {"vpxor", "vpxor"},
        [JOB_SHL] = {"vpsllvd", "vpsllvq"},
        [JOB_SHR] = {"vpsravd"},
        [JOB_USHR] = {"vpsrlvd", "vpsrlvq"},
        [JOB_MIN] = {"vpminsd"},
        [JOB_MAX] = {"vpmaxsd"},
        [JOB_ABS] = {"vpabsd"},
        [JOB_SQRT] = {NULL, NULL, "vsqrtps", "vsqrtpd"},
    };
    return operation < COUNT_OF(mnemonics) && type >= JOB_INT && type <= JOB_DOUBLE
               ? mnemonics[operation][type - JOB_INT]
               : NULL;
}

const char *lanes_conversion_mnemonic(enum job_type from, enum job_type to)
{
    if (from == JOB_INT)
        return to == JOB_LONG ? "vpmovsxdq" : to == JOB_FLOAT ? "vcvtdq2ps" : "vcvtdq2pd";
    return from == JOB_FLOAT && to == JOB_DOUBLE ? "vcvtps2pd" : NULL;
}

void job_free(struct job *job)
{
    arrfree(job->blocks);
    arrfree(job->instructions);
    arrfree(job->operands);
    arrfree(job->scopes);
    arrfree(job->sites);
    arrfree(job->states);
    arrfree(job->virtuals);
    arrfree(job->entries);
    arrfree(job->places);
    arrfree(job->notes);
}

uint32_t job_add_block(struct job *job, bool cold)
{
    arrput(job->blocks, ((struct job_block){(uint32_t)arrlen(job->instructions), 0, cold}));
    return (uint32_t)arrlen(job->blocks) - 1;
}

uint32_t job_add(struct job *job, struct job_instruction instruction, const uint32_t *operands, size_t operand_count)
{
    instruction.first_operand = (uint32_t)arrlen(job->operands);
    instruction.operand_count = (uint32_t)operand_count;
    for (size_t i = 0; i < operand_count; i++)
        arrput(job->operands, operands[i]);
    arrput(job->instructions, instruction);
    arrlast(job->blocks).instruction_count++;
    return (uint32_t)arrlen(job->instructions) - 1;
}

bool job_operand_is_value(const struct job *job, const struct job_instruction *instruction, uint32_t position)
{
    switch (instruction->operation) {
    case JOB_PHI: return position % 2 == 1;
    case JOB_JUMP: return false;
    case JOB_BRANCH: return position < 2;
    case JOB_SWITCH: return position == 0;
    default: return job->operands[instruction->first_operand + position] != JOB_NONE;
    }
}

bool add_once(uint32_t **list, uint32_t item)
{
    for (ptrdiff_t i = 0; i < arrlen(*list); i++)
        if ((*list)[i] == item)
            return false;
    arrput(*list, item);
    return true;
}

static void collect_entries(const struct job *job, uint32_t first, uint32_t count, uint32_t **values,
                            uint32_t **virtuals)
{
    for (uint32_t i = first; i < first + count; i++) {
        uint32_t source = job->entries[i].source;
        if (source & JOB_VIRTUAL)
            add_once(virtuals, source & ~JOB_VIRTUAL);
        else if (!is_rematerialized(&job->instructions[source]))
            add_once(values, source);
    }
}

uint32_t *state_values(const struct job *job, uint32_t state)
{
    uint32_t *values = NULL, *virtuals = NULL;
    for (; state != JOB_NONE; state = job->states[state].caller)
        collect_entries(job, job->states[state].first_entry, job->states[state].entry_count, &values, &virtuals);
    for (ptrdiff_t i = 0; i < arrlen(virtuals); i++) {
        const struct job_virtual *virtual = &job->virtuals[virtuals[i]];
        collect_entries(job, virtual->first_entry, virtual->entry_count, &values, &virtuals);
    }
    arrfree(virtuals);
    return values;
}

uint32_t exit_spill_count(const struct job *job, const struct job_instruction *instruction)
{
    if (!(job_effects(instruction->operation) & JOB_EXITS))
        return 0;
    uint32_t *values = state_values(job, instruction->site);
    uint32_t count = (uint32_t)arrlen(values);
    arrfree(values);
    return count > EXIT_OPERANDS ? count - EXIT_OPERANDS : 0;
}
