/* Descriptions as text. */
#include "jit/show/show.h"

#include "runtime/base/text.h"

enum { PLACE_COLUMN = 64, SHOWN_INLININGS = 5 };

static void print_whereabouts(FILE *out, const json_t *place)
{
    if (json_text_at(place, "method"))
        fprintf(out, ", in %s at %lld", json_text_at(place, "method"), json_integer_at(place, "bci"));
    if (json_object_get(place, "line"))
        fprintf(out, " (line %lld)", json_integer_at(place, "line"));
    fputc('\n', out);
}

void show_print_summary(FILE *out, const json_t *body)
{
    const json_t *item;
    size_t index;
    fprintf(out, "%lld %s", json_integer_at(body, "id"), json_text_at(body, "name"));
    if (json_object_get(body, "loop_bci"))
        fprintf(out, " from the loop at %lld", json_integer_at(body, "loop_bci"));
    fprintf(out, "\n    %s, %s, %lld bytes, compiled in %.1f ms, ", json_text_at(body, "tier"),
            json_text_at(body, "origin"), json_integer_at(body, "size"),
            json_real_value(json_object_get(body, "compile_ms")));
    if (json_text_at(body, "state"))
        fprintf(out, "%s\n", json_text_at(body, "state"));
    else
        fprintf(out, "for %s\n", json_text_at(body, "program"));
    json_array_foreach(json_object_get(body, "inlined"), index, item)
        fprintf(out, "    inlined %s\n", json_string_value(item));
    json_array_foreach(json_object_get(body, "vectorized"), index, item) {
        fprintf(out, "    vectorised a loop by %lld bytes", json_integer_at(item, "vector_bytes"));
        print_whereabouts(out, item);
    }
    json_array_foreach(json_object_get(body, "exits"), index, item) {
        fprintf(out, "    exited %lld times for %s", json_integer_at(item, "count"), json_text_at(item, "reason"));
        print_whereabouts(out, item);
    }
}

static json_int_t integer_in(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

/* Without its package and its descriptor. */
static void print_short_name(FILE *out, const char *method)
{
    const char *end = method + strcspn(method, "("), *start = end;
    for (int dots = 0; start > method && (dots += start[-1] == '.') < 2;)
        start--;
    fprintf(out, "%.*s", (int)(end - start), start);
}

/* "Loops.twice@2 line 6, from @12": the last is the bytecode of the body's own method that it was inlined at. */
static void print_place(FILE *out, const json_t *scopes, const json_t *line)
{
    const json_t *scope = json_array_get(scopes, integer_in(line, LINE_SCOPE)), *call = NULL;
    print_short_name(out, json_text_at(scope, "method"));
    fprintf(out, "@%lld", integer_in(line, LINE_BCI));
    if (json_array_get(line, LINE_NUMBER))
        fprintf(out, " line %lld", integer_in(line, LINE_NUMBER));
    for (; json_object_get(scope, "call"); scope = json_array_get(scopes, integer_in(call, 0)))
        call = json_object_get(scope, "call");
    if (call)
        fprintf(out, ", from @%lld", integer_in(call, 1));
}

static void print_view(FILE *out, const json_t *body, const json_t *view, bool with_places)
{
    const json_t *line;
    size_t index;
    json_array_foreach(view, index, line) {
        const char *text = json_string_value(json_array_get(line, LINE_TEXT));
        if (with_places && json_array_get(line, LINE_SCOPE)) {
            fprintf(out, "%-*s ; ", PLACE_COLUMN, text);
            print_place(out, json_object_get(body, "scopes"), line);
        } else {
            fputs(text, out);
        }
        fputc('\n', out);
    }
}

void show_print_body(FILE *out, const json_t *body)
{
    static const char unasked[] = "Kept only for what is compiled under -XX:DumpCodeCache or -XX:HtmlReport.\n";
    static const struct {
        const char *key, *title, *if_empty;
        bool with_places;
    } views[] = {
        {"source", "Source", "Not found on the source path.\n", false},
        {"bytecode", "Bytecode", "", false},
        {"inlining", "Inlining", "", false},
        {"ir", "IR", unasked, true},
        {"c", "libgccjit", unasked, true},
        {"assembly", "Assembly", "", true},
    };
    show_print_summary(out, body);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const json_t *view = json_object_get(json_object_get(body, "views"), views[i].key);
        fprintf(out, "\n== %s ==\n%s", views[i].title, json_array_size(view) ? "" : views[i].if_empty);
        print_view(out, body, view, views[i].with_places);
    }
    fputs("\n== Facts ==\n", out);
    const json_t *fact;
    size_t index;
    json_array_foreach(json_object_get(body, "facts"), index, fact)
        fprintf(out, "%s\n", json_string_value(fact));
}

void show_print_json(FILE *out, const json_t *body, bool is_first)
{
    fputs(is_first ? "[\n" : ",\n", out);
    json_dumpf(body, out, JSON_REAL_PRECISION(6));
}

void show_end_json(FILE *out, bool is_empty) { fputs(is_empty ? "[]\n" : "\n]\n", out); }

void show_inlining(struct inlining_list *list, const char *subject, const char *body_name)
{
    if (list->count++ < SHOWN_INLININGS)
        fprintf(list->out, "%s%s is inlined in %s.\n", list->indent, subject, body_name);
}

void show_end_inlinings(const struct inlining_list *list)
{
    if (list->count > SHOWN_INLININGS)
        fprintf(list->out, "%sIt is inlined in %u more bodies.\n", list->indent, list->count - SHOWN_INLININGS);
}
