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
