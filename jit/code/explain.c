/* Why a method is or is not compiled, in words. */
#include "jit/code/dump.h"

#include "interp/profile.h"
#include "jit/ir/exit_history.h"
#include "jit/ir/listing.h"
#include "jit/show/show.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/link/load.h"
#include "runtime/model/intrinsics.h"

static void explain_body(FILE *out, const struct body *body)
{
    static const char *const origins[] = {"in this run", "in an earlier run", "when Dewar was built"};
    fprintf(out, "runs %u bytes of %s code, compiled %s.\n", body->image->code_bytes,
            body->image->tier == TIER_HOT ? "fully optimised" : "lightly optimised", origins[body->origin]);
    for (const struct exit_tally *tally = body->exits; tally < body->exits + arrlen(body->exits); tally++) {
        struct activation at = body_activation(body, tally->state);
        AUTO_FREE char *name = listing_name(at.code);
        if (tally->count)
            fprintf(out, "    It left for the interpreter %u times at line %d of %s, because of %s.\n", tally->count,
                    line_for_bci(at.code, at.bci), name, exit_reason_info[tally->reason].meaning);
    }
}

static void explain_waiting(FILE *out, const struct body *body)
{
    AUTO_FREE char *obstacle = listing_obstacle(&body->facts, body->bindings);
    fprintf(out, "has compiled code that cannot be used yet: %s.\n", obstacle);
}

static void explain_target(FILE *out, const struct target *target)
{
    if (target->body)
        explain_body(out, target->body);
    else if (arrlen(target->waiting))
        explain_waiting(out, target->waiting[0]);
    else if (target->refusal)
        fprintf(out, "cannot be compiled: %s.\n", target->refusal);
    else if (target->request)
        fputs("is hot, and is interpreted until the compiler reaches it.\n", out);
    else if (target->supersedes)
        fputs("lost its compiled code, because something that it assumed has changed.\n", out);
    else
        fprintf(out, "is interpreted: %s.\n",
                target->was_cached ? "its cached code was made for other classes or constants"
                                   : "only its loops are hot");
    if (target->body && target->request)
        fputs("    Better code has been asked for.\n", out);
}

static bool inlines(const struct body *body, const struct code *code)
{
    for (uint32_t index = BINDING_ROOT + 1; index < body->facts.binding_count; index++)
        if (body->facts.binding_kinds[index] == BINDING_CODE &&
            (low_t)body->bindings[index].value.bits == low_from(code))
            return true;
    return false;
}

static void explain_inlinings(FILE *out, const struct code *code)
{
    struct inlining_list list = {out, "  ", 0};
    for (const struct body *body = bodies_first(); body; body = body->next) {
        if (body->state == BODY_OPEN && inlines(body, code)) {
            AUTO_FREE char *name = listing_name(body->root);
            show_inlining(&list, "It", name);
        }
    }
    show_end_inlinings(&list);
}

static void explain_code(FILE *out, const struct code *code)
{
    const struct unit *unit = unit_of(code);
    fputs("  It ", out);
    if (!flags.UseCompiler)
        fputs("is interpreted, since the compiler is off.\n", out);
    else if (code->method->intrinsic && intrinsic_effect(code->method->intrinsic) != INTRINSIC_HINT)
        fputs("is implemented by the VM itself.\n", out);
    else if (unit)
        explain_target(out, &unit->entry);
    else
        fprintf(out, "is not hot: the interpreter counted %lu calls and %lu loop iterations, and it takes %ld.\n",
                profile_calls(code), profile_loop_iterations(code), flags.CompileThreshold);
    for (const struct target *loop = unit ? unit->entry.next : NULL; loop; loop = loop->next) {
        if (loop->body || loop->request || loop->refusal) {
            fprintf(out, "  Its loop at line %d ", line_for_bci(code, loop->loop_bci));
            explain_target(out, loop);
        }
    }
    explain_inlinings(out, code);
}

void jit_explain(FILE *out, const char *filter)
{
    struct text_stream stream;
    text_stream_open(&stream);
    jit_lock();
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded) {
        for (unsigned index = 0; index < klass->method_count; index++) {
            const struct code *code = klass->methods[index].code;
            AUTO_FREE char *name = code ? listing_name(code) : NULL;
            if (name && strstr(name, filter)) {
                fprintf(stream.file, "%s\n", name);
                explain_code(stream.file, code);
            }
        }
    }
    jit_unlock();
    AUTO_FREE char *text = text_stream_close(&stream);
    if (*text)
        fputs(text, out);
    else
        fprintf(out,
                "No loaded method with bytecode has \"%s\" in its name. Names are like java.lang.String.indexOf.\n",
                filter);
}
