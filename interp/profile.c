#include "interp/profile.h"

#include "interp/class_table.h"
#include "interp/counting.h"
#include "interp/interp.h"
#include "interp/slow_paths.h"
#include "interp/stitch.h"
#include "interp/translate.h"
#include "runtime/base/flags.h"
#include "runtime/model/bytecode.h"

#include <sys/param.h>

/* Countdowns lengthen with the total, which keeps both their cost and their error small. */
enum { SHORTEST_COUNTDOWN = 32, LONGEST_COUNTDOWN = 1024, COUNTDOWN_SHARE = 4 };

static uint64_t hot_interval(void) { return (uint64_t)MAX(flags.CompileThreshold, 1); }

static void set_countdown(struct op *op, uint64_t wanted, uint64_t until_hot)
{
    op->b = (uint16_t)MIN(MIN(MAX(wanted, SHORTEST_COUNTDOWN), LONGEST_COUNTDOWN), until_hot);
    op->turns_left = op->b - 1;
}

void countdown_start(struct op *op) { set_countdown(op, 0, hot_interval()); }

void countdown_shorten(struct op *op) { set_countdown(op, 0, 1); }

bool countdown_report(struct translation *translation, struct op *op, bool is_loop)
{
    struct notes *notes = translation_notes(translation);
    /* What the build ran before saving a snapshot must not make a method hot in every program. */
    if (!flags.SaveSnapshot)
        *(is_loop ? &notes->loop_iterations : &notes->calls) += op->b;
    uint64_t total = notes->calls + notes->loop_iterations, since_hot = total - load_relaxed(&notes->total_when_hot);
    bool is_hot = since_hot >= hot_interval();
    if (is_hot)
        notes->total_when_hot = total;
    set_countdown(op, total / COUNTDOWN_SHARE, hot_interval() - (is_hot ? 0 : since_hot));
    if (interp_hooks.warming)
        interp_hooks.warming(translation_code(translation));
    stitch_if_due(translation, op, total);
    return is_hot;
}

static bool has_bit(const uint8_t *bits, uint32_t index) { return bits[index / 8] >> index % 8 & 1; }

static void set_bit(uint8_t *bits, uint32_t index)
{
    if (!has_bit(bits, index))
        __atomic_fetch_or(&bits[index / 8], 1 << index % 8, __ATOMIC_RELAXED);
}

void count_exception(struct translation *translation, uint32_t bci, int target)
{
    if (!flags.UseCompiler)
        return;
    const struct code *code = translation_code(translation);
    struct notes *notes = translation_notes(translation);
    if (!load_acquire(&notes->exceptions)) {
        void *bits = meta_alloc(code_arena(code), (code->length + code->handler_count) / 8U + 1);
        compare_and_swap(&notes->exceptions, 0, low_from(bits));
    }
    set_bit(low_address(notes->exceptions), bci);
    for (unsigned i = 0; target >= 0 && i < code->handler_count; i++) {
        struct exception_handler row = code_handler(code, i);
        if (row.target == target && row.start <= bci && bci < row.end)
            set_bit(low_address(notes->exceptions), code->length + i);
    }
}

static const struct translation *translated(const struct code *code)
{
    return low_address(load_acquire(&code->translation));
}

static struct notes notes_of(const struct code *code)
{
    const struct notes *notes = translated(code) ? low_address(load_acquire(&translated(code)->notes)) : NULL;
    return notes ? *notes : (struct notes){0};
}

static const struct op *site_of(const struct code *code, uint32_t bci)
{
    return translated(code) && flags.UseCompiler ? translation_site(translated(code), bci) : NULL;
}

bool profile_has_run(const struct code *code) { return translated(code) || code_is_trivial(code); }

uint64_t profile_calls(const struct code *code)
{
    if (!translated(code) || !flags.UseCompiler)
        return 0;
    const struct op *counter = translation_op(translated(code), 0);
    return notes_of(code).calls + (uint64_t)MAX(counter->b - 1 - counter->turns_left, 0);
}

void profile_report_at_next_call(const struct code *code)
{
    if (!translated(code))
        return;
    struct op *counter = translation_op(translated(code), 0);
    counter->b = (uint16_t)MAX(counter->b - counter->turns_left, 1);
    counter->turns_left = 0;
}

void profile_report_at_first_call(struct code *code)
{
    translation_of(code);
    profile_report_at_next_call(code);
}

uint64_t profile_loop_iterations(const struct code *code) { return notes_of(code).loop_iterations; }

struct branch_profile profile_branch(const struct code *code, uint32_t bci)
{
    const struct op *op = site_of(code, bci);
    if (!op)
        return (struct branch_profile){0};
    return (struct branch_profile){edge_count(op->edge_counts[EDGE_TAKEN]),
                                   edge_count(op->edge_counts[EDGE_NOT_TAKEN])};
}

uint32_t profile_switch(const struct code *code, uint32_t bci, uint32_t case_index)
{
    const struct op *op = site_of(code, bci);
    return op ? switch_cases(op)[case_index].count : 0;
}

/* Keeps the classes in falling order of count. */
static void rank_class(struct type_profile *profile, struct klass *klass, uint32_t count)
{
    for (unsigned i = 0; i < PROFILE_TYPES && klass; i++) {
        if (profile->classes[i] && profile->counts[i] >= count)
            continue;
        struct klass *displaced = profile->classes[i];
        uint32_t displaced_count = profile->counts[i];
        profile->classes[i] = klass;
        profile->counts[i] = count;
        klass = displaced;
        count = displaced_count;
    }
    if (klass)
        profile->others += MIN(count, UINT32_MAX - profile->others);
}

struct type_profile profile_types(const struct code *code, uint32_t bci)
{
    struct type_profile profile = {0};
    const struct op *op = site_of(code, bci);
    bool is_call = opcode_has(code->bytes[bci], BC_INVOKES);
    if (!op || op->x & APPENDIX_TAG)
        return profile;
    struct class_row one;
    struct class_rows met = class_table_rows(op, is_call, &one);
    for (const struct class_row *row = met.rows; row < met.rows + met.count; row++)
        rank_class(&profile, low_address(load_acquire(&row->klass)), row->count);
    profile.saw_null = !is_call && op->c;
    return profile;
}

static bool exception_bit(const struct code *code, uint32_t index)
{
    low_t bits = notes_of(code).exceptions;
    return bits && has_bit(low_address(bits), index);
}

bool profile_threw(const struct code *code, uint32_t bci) { return exception_bit(code, bci); }

bool profile_caught(const struct code *code, unsigned handler_index)
{
    return exception_bit(code, code->length + handler_index);
}
