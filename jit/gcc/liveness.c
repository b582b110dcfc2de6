#include "jit/gcc/liveness.h"

#include <string.h>

void *liveness_alloc(struct liveness *liveness, size_t size_bytes) { return arena_alloc(&liveness->arena, size_bytes); }

static ref_set set_new(struct liveness *liveness)
{
    return liveness_alloc(liveness, liveness->words * sizeof(uint64_t));
}

ref_set set_copy(struct liveness *liveness, const uint64_t *set)
{
    return memcpy(set_new(liveness), set, liveness->words * sizeof(uint64_t));
}

uint32_t set_next(const struct liveness *liveness, const uint64_t *set, uint32_t from)
{
    for (uint32_t word = from / 64; word < liveness->words; word++) {
        uint64_t bits = word == from / 64 ? set[word] & UINT64_MAX << from % 64 : set[word];
        if (bits)
            return word * 64 + (uint32_t)__builtin_ctzl(bits);
    }
    return JOB_NONE;
}

bool operation_calls(enum job_operation operation)
{
    return (operation >= JOB_CALL && operation < JOB_CALL_LEAF) || operation == JOB_NEW_MULTI_ARRAY;
}

uint32_t phi_input(const struct job *job, const struct job_instruction *phi, uint32_t predecessor)
{
    const uint32_t *operands = &job->operands[phi->first_operand];
    for (uint32_t i = 0; i < phi->operand_count; i += 2)
        if (operands[i] == predecessor)
            return operands[i + 1];
    fatal("a phi has no input from block %u", predecessor);
}

static void find_edges(struct liveness *liveness)
{
    const struct job *job = liveness->job;
    for (uint32_t block = 0; block < arrlenu(job->blocks); block++) {
        const struct job_instruction *last =
            &job->instructions[job->blocks[block].first_instruction + job->blocks[block].instruction_count - 1];
        bool is_switch = last->operation == JOB_SWITCH;
        if (!is_switch && last->operation != JOB_JUMP && last->operation != JOB_BRANCH)
            continue;
        for (uint32_t i = 0; i < last->operand_count; i++) {
            uint32_t target = job->operands[last->first_operand + i];
            if (job_operand_is_value(job, last, i) || (is_switch && i % 2 == 0))
                continue;
            if (add_once(&liveness->blocks[block].successors, target))
                arrput(liveness->blocks[target].predecessors, block);
        }
    }
}

static void add_value(const struct liveness *liveness, ref_set set, uint32_t value)
{
    if (liveness->members[value] != JOB_NONE)
        set_add(set, liveness->members[value]);
}

static void add_operands(const struct liveness *liveness, ref_set set, const struct job_instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (job_operand_is_value(liveness->job, instruction, i))
            add_value(liveness, set, liveness->job->operands[instruction->first_operand + i]);
}

static void add_live_out(const struct liveness *liveness, ref_set live, uint32_t block)
{
    const struct job *job = liveness->job;
    for (ptrdiff_t i = 0; i < arrlen(liveness->blocks[block].successors); i++) {
        uint32_t successor = liveness->blocks[block].successors[i];
        for (size_t word = 0; word < liveness->words; word++)
            live[word] |= liveness->blocks[successor].live_in[word];
        const struct job_instruction *phi = &job->instructions[job->blocks[successor].first_instruction];
        for (; phi->operation == JOB_PHI; phi++)
            add_value(liveness, live, phi_input(job, phi, block));
    }
}

/* Returns whether the block's live_in grew. */
static bool scan_block(struct liveness *liveness, uint32_t block, ref_set live, uint32_t *const *exit_values)
{
    const struct job *job = liveness->job;
    size_t set_bytes = liveness->words * sizeof(uint64_t);
    memset(live, 0, set_bytes);
    add_live_out(liveness, live, block);
    uint32_t first = job->blocks[block].first_instruction;
    for (uint32_t value = first + job->blocks[block].instruction_count; value-- > first;) {
        const struct job_instruction *instruction = &job->instructions[value];
        memcpy(liveness->live_after[value], live, set_bytes);
        if (liveness->members[value] != JOB_NONE)
            set_remove(live, liveness->members[value]);
        if (instruction->operation != JOB_PHI)
            add_operands(liveness, live, instruction);
        if (job_effects(instruction->operation) & JOB_EXITS)
            for (ptrdiff_t i = 0; i < arrlen(exit_values[instruction->site]); i++)
                add_value(liveness, live, exit_values[instruction->site][i]);
    }
    bool grew = memcmp(liveness->blocks[block].live_in, live, set_bytes) != 0;
    memcpy(liveness->blocks[block].live_in, live, set_bytes);
    return grew;
}

static void find_live_sets(struct liveness *liveness)
{
    const struct job *job = liveness->job;
    uint32_t **exit_values = liveness_alloc(liveness, arrlenu(job->states) * sizeof *exit_values);
    for (ptrdiff_t i = 0; i < arrlen(job->instructions); i++) {
        const struct job_instruction *instruction = &job->instructions[i];
        liveness->live_after[i] = set_new(liveness);
        if (job_effects(instruction->operation) & JOB_EXITS && !exit_values[instruction->site])
            exit_values[instruction->site] = state_values(job, instruction->site);
    }
    ref_set live = set_new(liveness);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t block = (uint32_t)arrlen(job->blocks); block-- > 0;)
            changed |= scan_block(liveness, block, live, exit_values);
    }
    if (set_next(liveness, liveness->blocks[0].live_in, 0) != JOB_NONE)
        fatal("value %u is used where it is not defined",
              liveness->values[set_next(liveness, liveness->blocks[0].live_in, 0)]);
    for (ptrdiff_t i = 0; i < arrlen(job->states); i++)
        arrfree(exit_values[i]);
}

/* In SSA form, two values interfere only if the earlier is live where the later is defined. */
static void assign_slots(struct liveness *liveness)
{
    const struct job *job = liveness->job;
    ref_set needs_slot = set_new(liveness);
    for (uint32_t value = 0; value < arrlenu(job->instructions); value++)
        if (job_effects(job->instructions[value].operation) & JOB_COLLECTS)
            FOR_EACH_MEMBER(member, liveness, liveness->live_after[value])
    if (member != liveness->members[value])
        set_add(needs_slot, member);

    size_t member_count = arrlenu(liveness->values);
    liveness->slots =
        memset(liveness_alloc(liveness, member_count * sizeof(uint32_t)), 0xFF, member_count * sizeof(uint32_t));
    ref_set taken = set_new(liveness);
    FOR_EACH_MEMBER(member, liveness, needs_slot)
    {
        memset(taken, 0, liveness->words * sizeof(uint64_t));
        FOR_EACH_MEMBER(other, liveness, liveness->live_after[liveness->values[member]])
        if (liveness->slots[other] != JOB_NONE)
            set_add(taken, liveness->slots[other]);
        uint32_t slot = 0;
        while (set_has(taken, slot))
            slot++;
        liveness->slots[member] = slot;
        if (slot >= liveness->slot_count)
            liveness->slot_count = slot + 1;
    }
}

static bool block_calls(const struct job *job, uint32_t block)
{
    for (uint32_t i = 0; i < job->blocks[block].instruction_count && !job->blocks[block].cold; i++)
        if (operation_calls(job->instructions[job->blocks[block].first_instruction + i].operation))
            return true;
    return false;
}

static void add_to_loop(struct liveness *liveness, struct block_facts *header, uint32_t block)
{
    const struct job *job = liveness->job;
    header->loop_calls |= block_calls(job, block);
    for (uint32_t i = 0; i < job->blocks[block].instruction_count; i++) {
        const struct job_instruction *instruction = &job->instructions[job->blocks[block].first_instruction + i];
        header->loop_collects |= job_effects(instruction->operation) & JOB_COLLECTS;
        if (!job->blocks[block].cold && instruction->operation != JOB_PHI)
            add_operands(liveness, header->loop_uses, instruction);
    }
}

/* Only speed depends on this, so an irreducible loop may come out approximate. */
static void describe_loop(struct liveness *liveness, uint32_t header, uint32_t *visits)
{
    struct block_facts *facts = &liveness->blocks[header];
    facts->loop_uses = set_new(liveness);
    uint32_t *pending = NULL;
    arrput(pending, header);
    visits[header] = header;
    while (arrlen(pending)) {
        uint32_t block = arrpop(pending);
        add_to_loop(liveness, facts, block);
        for (ptrdiff_t i = 0; i < arrlen(liveness->blocks[block].predecessors); i++) {
            uint32_t predecessor = liveness->blocks[block].predecessors[i];
            if (predecessor > header && visits[predecessor] != header) {
                visits[predecessor] = header;
                arrput(pending, predecessor);
            }
        }
    }
    arrfree(pending);
}

static void describe_flow(struct liveness *liveness)
{
    uint32_t count = (uint32_t)arrlen(liveness->job->blocks);
    uint32_t *visits = liveness_alloc(liveness, count * sizeof *visits);
    for (uint32_t block = 1; block < count; block++) {
        struct block_facts *facts = &liveness->blocks[block];
        if (!facts->predecessors || facts->predecessors[0] >= block)
            fatal("block %u is unreachable or out of order", block);
        facts->is_loop = arrlast(facts->predecessors) >= block;
        if (facts->is_loop)
            describe_loop(liveness, block, visits);
    }
    for (uint32_t block = count; block-- > 0;) {
        struct block_facts *facts = &liveness->blocks[block];
        facts->calls_ahead = facts->loop_calls || block_calls(liveness->job, block);
        for (ptrdiff_t i = 0; i < arrlen(facts->successors); i++) {
            const struct block_facts *successor = &liveness->blocks[facts->successors[i]];
            facts->calls_ahead |= successor->calls_ahead || successor->loop_calls;
        }
    }
}

void liveness_compute(struct liveness *liveness, const struct job *job)
{
    *liveness = (struct liveness){.job = job};
    obstack_init(&liveness->arena);
    size_t count = arrlenu(job->instructions);
    liveness->members = liveness_alloc(liveness, count * sizeof *liveness->members);
    liveness->live_after = liveness_alloc(liveness, count * sizeof *liveness->live_after);
    for (uint32_t value = 0; value < count; value++) {
        bool tracked = job->instructions[value].type == JOB_REF && !is_rematerialized(&job->instructions[value]);
        liveness->members[value] = tracked ? (uint32_t)arrlen(liveness->values) : JOB_NONE;
        if (tracked)
            arrput(liveness->values, value);
    }
    liveness->words = arrlenu(liveness->values) / 64 + 1;
    liveness->blocks = liveness_alloc(liveness, arrlenu(job->blocks) * sizeof *liveness->blocks);
    for (ptrdiff_t block = 0; block < arrlen(job->blocks); block++)
        liveness->blocks[block].live_in = set_new(liveness);

    find_edges(liveness);
    describe_flow(liveness);
    find_live_sets(liveness);
    assign_slots(liveness);
}

void liveness_free(struct liveness *liveness)
{
    for (ptrdiff_t block = 0; block < arrlen(liveness->job->blocks); block++) {
        arrfree(liveness->blocks[block].predecessors);
        arrfree(liveness->blocks[block].successors);
    }
    arrfree(liveness->values);
    obstack_free(&liveness->arena, NULL);
}
