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
