#include "jit/gcc/maps.h"

#include "jit/channel.h"
#include "runtime/base/containers.h"

#include <string.h>
#include <xxhash.h>

void maps_init(struct maps *maps, const struct job *job)
{
    *maps = (struct maps){
        .job = job,
        .scope_records = checked_calloc(arrlenu(job->scopes) + 1, sizeof(uint32_t)),
        .state_records = checked_calloc(arrlenu(job->states) + 1, sizeof(uint32_t)),
        .value_numbers = checked_calloc(arrlenu(job->instructions), sizeof(uint32_t)),
    };
    arrput(maps->stream, 0);
}

void map_write(uint8_t **record, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        arrput(*record, (uint8_t)(number | 0x80));
    arrput(*record, (uint8_t)number);
}

uint32_t maps_add(struct maps *maps, uint8_t *record)
{
    size_t length = arrlenu(record);
    uint64_t hash = XXH3_64bits(record, length);
    uint32_t offset = hmget(maps->by_hash, hash);
    if (!offset || offset + length > arrlenu(maps->stream) || memcmp(maps->stream + offset, record, length) != 0) {
        offset = (uint32_t)arrlen(maps->stream);
        bytes_append(&maps->stream, record, length);
        hmput(maps->by_hash, hash, offset);
    }
    arrfree(record);
    return offset;
}

static uint32_t scope_record(struct maps *maps, uint32_t index)
{
    if (index == JOB_NONE)
        return 0;
    if (!maps->scope_records[index]) {
        const struct job_scope *scope = &maps->job->scopes[index];
        uint8_t *record = NULL;
        map_write(&record, scope->code);
        map_write(&record, scope_record(maps, scope->caller));
        map_write(&record, scope->caller == JOB_NONE ? 0 : scope->caller_bci);
        maps->scope_records[index] = maps_add(maps, record);
    }
    return maps->scope_records[index];
}

static uint8_t *start_point(struct maps *maps, uint32_t scope, uint32_t bci, const uint8_t *roots, uint32_t monitors)
{
    uint8_t *record = NULL;
    map_write(&record, scope_record(maps, scope));
    map_write(&record, bci);
    map_write(&record, arrlenu(roots));
    bytes_append(&record, roots, arrlenu(roots));
    map_write(&record, (uint32_t)(monitors + 1));
    return record;
}

uint32_t maps_point(struct maps *maps, uint32_t site, const uint8_t *roots)
{
    const struct job_site *at = &maps->job->sites[site];
    return maps_add(maps, start_point(maps, at->scope, at->bci, roots, at->monitors));
}

uint32_t maps_entry_point(struct maps *maps) { return maps_add(maps, start_point(maps, 0, 0, NULL, JOB_NONE)); }

uint32_t maps_value(struct maps *maps, uint32_t value)
{
    if (!maps->value_numbers[value])
        maps->value_numbers[value] = ++maps->value_count;
    return maps->value_numbers[value] - 1;
}

static void write_source(struct maps *maps, uint8_t **record, uint32_t source)
{
    if (source & JOB_VIRTUAL) {
        map_write(record, SOURCE_VIRTUAL | JOB_REF << 2);
        map_write(record, source & ~JOB_VIRTUAL);
        return;
    }
    const struct job_instruction *instruction = &maps->job->instructions[source];
    unsigned type = (unsigned)instruction->type << 2;
    if (instruction->operation == JOB_CONSTANT) {
        map_write(record, SOURCE_CONSTANT | type);
        bool wide = instruction->type == JOB_LONG || instruction->type == JOB_DOUBLE;
        map_write(record, wide ? (uint64_t)instruction->number : (uint32_t)instruction->number);
    } else if (instruction->operation == JOB_BINDING) {
        map_write(record, SOURCE_BINDING | type);
        map_write(record, instruction->index);
    } else {
        map_write(record, SOURCE_VALUE | type);
        map_write(record, maps_value(maps, source));
    }
}

uint32_t maps_state(struct maps *maps, uint32_t index)
{
    if (index == JOB_NONE)
        return 0;
    if (!maps->state_records[index]) {
        const struct job_state *state = &maps->job->states[index];
        uint8_t *record = start_point(maps, state->scope, state->bci, NULL, JOB_NONE);
        map_write(&record, maps_state(maps, state->caller));
        map_write(&record, state->stack_slots);
        map_write(&record, state->entry_count);
        for (uint32_t i = 0; i < state->entry_count; i++) {
            const struct job_entry *entry = &maps->job->entries[state->first_entry + i];
            map_write(&record, entry->place + 1U);
            write_source(maps, &record, entry->source);
        }
        maps->state_records[index] = maps_add(maps, record);
    }
    return maps->state_records[index];
}

static uint32_t virtual_record(struct maps *maps, const struct job_virtual *virtual)
{
    uint8_t *record = NULL;
    map_write(&record, virtual->klass);
    map_write(&record, virtual->length);
    map_write(&record, virtual->box);
    map_write(&record, virtual->entry_count);
    for (uint32_t i = 0; i < virtual->entry_count; i++) {
        const struct job_entry *entry = &maps->job->entries[virtual->first_entry + i];
        map_write(&record, entry->place);
        map_write(&record, entry->memory);
        write_source(maps, &record, entry->source);
    }
    return maps_add(maps, record);
}

uint32_t maps_finish(struct maps *maps)
{
    uint32_t *offsets = NULL;
    for (ptrdiff_t i = 0; i < arrlen(maps->job->virtuals); i++) {
        uint32_t offset = virtual_record(maps, &maps->job->virtuals[i]);
        arrput(offsets, offset);
    }
    uint32_t table = bytes_pad(&maps->stream, sizeof(uint32_t));
    bytes_append(&maps->stream, offsets, arrlenu(offsets) * sizeof *offsets);
    arrfree(offsets);
    return table;
}
