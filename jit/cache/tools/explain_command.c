#include "jit/cache/tools/explain_command.h"

#include "jit/cache/tools/contents.h"
#include "jit/cache/tools/survey.h"
#include "runtime/base/text.h"

#include <unistd.h>

struct explanation {
    struct survey survey; /* first, so that it leads back here */
    const char *method;
    unsigned own_count;
    struct inlining_list inlinings;
};

static void explain_body(struct survey *survey, const json_t *body)
{
    struct explanation *explanation = (struct explanation *)survey;
    const char *name = json_text_at(body, "name");
    if (strstr(name, explanation->method)) {
        explanation->own_count++;
        printf("%s\n  %s has %lld bytes of %s optimised code in the cache, for %s.\n", name,
               json_object_get(body, "loop_bci") ? "One of its loops" : "It", json_integer_at(body, "size"),
               text_equals(json_text_at(body, "tier"), tier_name(TIER_HOT)) ? "fully" : "lightly",
               json_text_at(body, "program"));
        return;
    }
    const json_t *inlined;
    size_t index;
    json_array_foreach(json_object_get(body, "inlined"), index, inlined)
        if (strstr(json_string_value(inlined), explanation->method))
            show_inlining(&explanation->inlinings, json_string_value(inlined), name);
}

static int explain_from_cache(const char *method)
{
    struct text_stream later;
    struct explanation explanation = {.survey = {.source_path = "", .take = explain_body},
                                      .method = method,
                                      .inlinings = {.out = text_stream_open(&later), .indent = ""}};
    bool surveyed = survey_cache(&explanation.survey);
    explanation.survey.shipped = true;
    surveyed &= survey_cache(&explanation.survey);
    show_end_inlinings(&explanation.inlinings);
    AUTO_FREE char *inlinings = text_stream_close(&later);
    if (!surveyed)
        return 1;
    fputs(inlinings, stdout);
    if (!explanation.own_count && !explanation.inlinings.count)
        printf("No method with \"%s\" in its name is compiled in the cache: none became hot, or the compiler refused.\n"
               "To learn which, put the arguments of java after the method.\n",
               method);
    return 0;
}

static int explain_from_run(char **arguments)
{
    arguments[0] = home_path("bin/java");
    arguments[1] = checked_format("-XX:ExplainCompilation=%s", arguments[1]);
    execv(arguments[0], arguments);
    fprintf(stderr, "dewar: cannot run %s: %m\n", arguments[0]);
    return 1;
}

int explain_command(int count, char **arguments)
{
    return count > 2 ? explain_from_run(arguments) : explain_from_cache(arguments[1]);
}
