#include "jit/ir/exit_history.h"

#include "jit/ir/facts.h"
#include "runtime/base/containers.h"

#include <pthread.h>

const struct exit_reason_info exit_reason_info[EXIT_REASON_COUNT] = {
#define AS_INFO(name, action, meaning) {#name, meaning, EXIT_ACTION_##action},
    EXIT_REASONS(AS_INFO)
#undef AS_INFO
};

/* The record at this bci counts the others of its code and reason. */
enum { WHOLE_CODE = 0x10000 };

/* Records outlive their classes, so a program that generates code without end starts afresh here. A forgotten exit
 * costs one more compilation. */
enum { MOST_RECORDS = 1 << 17 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t key;
    unsigned value;
} * records;

static uint64_t key_for(uint64_t identity, uint32_t bci, enum exit_reason reason)
{
    return identity + (uint64_t)bci * EXIT_REASON_COUNT + reason;
}

void exit_history_record(const struct code *code, uint32_t bci, enum exit_reason reason)
{
    uint64_t identity = code_identity(code);
    uint64_t key = key_for(identity, bci, reason), total_key = key_for(identity, WHOLE_CODE, reason);
    pthread_mutex_lock(&lock);
    if (hmlen(records) >= MOST_RECORDS)
        hmfree(records);
    if (!hmget(records, key)) {
        unsigned total = hmget(records, total_key) + 1;
        hmput(records, key, 1);
        hmput(records, total_key, total);
    }
    pthread_mutex_unlock(&lock);
}

static unsigned look_up(const struct code *code, uint32_t bci, enum exit_reason reason)
{
    uint64_t key = key_for(code_identity(code), bci, reason);
    pthread_mutex_lock(&lock);
    unsigned count = hmget(records, key);
    pthread_mutex_unlock(&lock);
    return count;
}

bool exit_history_has(const struct code *code, uint32_t bci, enum exit_reason reason)
{
    return look_up(code, bci, reason) != 0;
}

unsigned exit_history_count(const struct code *code, enum exit_reason reason)
{
    return look_up(code, WHOLE_CODE, reason);
}
