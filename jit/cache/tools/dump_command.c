#include "jit/cache/tools/dump_command.h"

#include "jit/cache/tools/survey.h"
#include "runtime/base/text.h"

static const char usage[] =
    "Usage: dewar dump [OPTIONS] [METHOD]\n"
    "Lists the compiled bodies in the cache, or shows every view of those with METHOD in their names.\n"
    "  --program=NAME       only this program's, as `dewar cache` names it\n"
    "  --shipped            the JDK's, which came with Dewar\n"
    "  --directory=DIR      the cache that -XX:CacheDirectory names\n"
    "  --source-path=DIRS   where the source files are\n"
    "  --json               everything, as JSON\n";

static void print_text(struct survey *survey, const json_t *body)
{
    if (survey->filter && survey->body_count > 1)
        putchar('\n');
    (survey->filter ? show_print_body : show_print_summary)(stdout, body);
}

static void print_json(struct survey *survey, const json_t *body)
{
    show_print_json(stdout, body, survey->body_count == 1);
}

int dump_command(int count, char **arguments)
{
    struct survey survey = {.take = print_text};
    const char *value;
    for (int i = 0; i < count; i++) {
        if ((value = text_after(arguments[i], "--directory="))) {
            survey.directory = value;
        } else if ((value = text_after(arguments[i], "--program="))) {
            survey.program = value;
        } else if ((value = text_after(arguments[i], "--source-path="))) {
            survey.source_path = value;
        } else if (text_equals(arguments[i], "--shipped")) {
            survey.shipped = true;
        } else if (text_equals(arguments[i], "--json")) {
            survey.take = print_json;
        } else if (*arguments[i] != '-' && !survey.filter) {
            survey.filter = arguments[i];
        } else {
            bool asked = text_equals(arguments[i], "--help");
            fputs(usage, asked ? stdout : stderr);
            return asked ? 0 : 2;
        }
    }
    if (!survey_cache(&survey))
        return 1;
    if (survey.take == print_json)
        show_end_json(stdout, !survey.body_count);
    if (!survey.body_count)
        fputs("dewar: the cache has no such body from this build\n", stderr);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "dewar: cannot write the dump: %m\n");
        return 1;
    }
    return !survey.body_count;
}
