#include "jit/ir/observed.h"

#include "jit/cache/history.h"

bool observed_running(const struct code *code) { return history_has_run(code); }

struct branch_profile observed_branch(const struct code *code, uint32_t bci) { return history_branch(code, bci); }

uint32_t observed_switch(const struct code *code, uint32_t bci, uint32_t case_index)
{
    return history_switch(code, bci, case_index);
}

struct type_profile observed_types(const struct code *code, uint32_t bci)
{
    struct type_profile seen = history_types(code, bci), sorted = {.others = seen.others, .saw_null = seen.saw_null};
    for (unsigned rank = 0; rank < PROFILE_TYPES; rank++) {
        unsigned best = 0;
        for (unsigned index = 1; index < PROFILE_TYPES; index++)
            if (seen.classes[index] && (!seen.classes[best] || seen.counts[index] > seen.counts[best]))
                best = index;
        sorted.classes[rank] = seen.classes[best];
        sorted.counts[rank] = seen.classes[best] ? seen.counts[best] + !seen.counts[best] : 0;
        seen.classes[best] = NULL;
    }
    return sorted;
}

bool observed_throw(const struct code *code, uint32_t bci) { return history_threw(code, bci); }

bool observed_catch(const struct code *code, unsigned handler_index) { return history_caught(code, handler_index); }
