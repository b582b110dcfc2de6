#include "runtime/inspect/stack_text.h"

#include "runtime/base/text.h"
#include "runtime/link/backtrace.h"
#include "runtime/link/describe.h"
#include "runtime/link/module.h"
#include "runtime/model/well_known.h"

enum { MOST_CAUSES = 16 };

void class_print_module(FILE *out, const struct klass *klass, const char *before, const char *after)
{
    const struct module *module = class_module(klass);
    if (module && module->name)
        fprintf(out, "%s%s%s%s%s", before, module->name->text, module->version ? "@" : "",
                module->version ? module->version->text : "", after);
}

void activation_print(FILE *out, struct activation activation)
{
    const struct klass *klass = activation.method->holder;
    AUTO_FREE char *class_name = class_external_name(klass);
    fprintf(out, "%s.%s(", class_name, activation.method->name->text);
    class_print_module(out, klass, "", "/");
    int line = activation.code ? line_for_bci(activation.code, activation.bci) : -1;
    if (!activation.code)
        fputs("Native Method)", out);
    else if (!klass->source_file)
        fputs("Unknown Source)", out);
    else if (line < 0)
        fprintf(out, "%s)", klass->source_file->text);
    else
        fprintf(out, "%s:%d)", klass->source_file->text, line);
}

void throwable_print_summary(FILE *out, ref_t throwable)
{
    AUTO_FREE char *summary = describe_throwable(throwable);
    fputs(summary, out);
}

static void print_one_throwable(FILE *out, ref_t throwable)
{
    throwable_print_summary(out, throwable);
    ref_t backtrace = field_ref(throwable, offsets.Throwable_backtrace);
    for (int32_t i = 0; backtrace && i < FIELD(int32_t, throwable, offsets.Throwable_depth); i++) {
        fputs("\n\tat ", out);
        activation_print(out, backtrace_at(backtrace, i));
    }
}

char *throwable_text(ref_t throwable)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    for (int causes = 0; throwable && causes < MOST_CAUSES; causes++) {
        fputs(causes ? "\nCaused by: " : "", out);
        print_one_throwable(out, throwable);
        ref_t cause = field_ref(throwable, offsets.Throwable_cause);
        throwable = cause == throwable ? 0 : cause;
    }
    return text_stream_close(&text);
}
