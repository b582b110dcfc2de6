#include "jit/show/reading.h"

#include "jit/ir/exit_history.h"
#include "jit/worker_digest.h"
#include "runtime/base/containers.h"

const char *exit_reason_text(unsigned reason, bool in_words)
{
#define AS_TEXTS(name, action, meaning) {#name, meaning},
    static const char *const texts[][2] = {EXIT_REASONS(AS_TEXTS)};
#undef AS_TEXTS
    return reason < COUNT_OF(texts) ? texts[reason][in_words] : "?";
}

/* -1 if it is not known. */
static int reading_line(const struct reading *reading, uint32_t place)
{
    if (place == NO_PLACE)
        return -1;
    const struct line_start *lines = reading->scopes[reading->scopes[place_scope(place)].first].lines;
    size_t low = 0;
    for (size_t high = arrlenu(lines); low < high;) {
        size_t middle = (low + high) / 2;
        if (lines[middle].bci <= place_bci(place))
            low = middle + 1;
        else
            high = middle;
    }
    return low ? lines[low - 1].number : -1;
}

static json_t *known(int number) { return number < 0 ? NULL : json_integer(number); }

void view_add(json_t *view, const struct reading *reading, uint32_t place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = checked_vformat(format, arguments);
    va_end(arguments);
    json_array_append_new(view, place == NO_PLACE ? json_pack("[o]", json_text(text))
                                                  : json_pack("[o, i, i, o*]", json_text(text), place_scope(place),
                                                              place_bci(place), known(reading_line(reading, place))));
}

void view_add_line(json_t *view, uint32_t scope, int line, const char *text)
{
    json_array_append_new(view, json_pack("[o, i, n, i]", json_text(text), scope, line));
}

json_t *describe_place(const struct reading *reading, uint32_t place)
{
    if (place == NO_PLACE)
        return json_object();
    return json_pack("{s:o, s:i, s:o*}", "method", json_text(reading->scopes[place_scope(place)].method), "bci",
                     place_bci(place), "line", known(reading_line(reading, place)));
}

static struct point point_in_scope(const struct reading *reading, uint32_t scope_offset, uint32_t bci)
{
    const uint8_t *cursor = image_maps(reading->specimen->image) + scope_offset;
    struct point point = {reading->bindings[map_read32(&cursor)], bci, place_at(0, bci)};
    uint32_t caller_offset = map_read32(&cursor);
    if (!caller_offset)
        return point;
    uint32_t call = point.place = point_in_scope(reading, caller_offset, map_read32(&cursor)).place;
    for (uint32_t scope = place_scope(call) + 1; scope < arrlenu(reading->scopes) && point.place == call; scope++)
        if (reading->scopes[scope].call == call && text_equals(reading->scopes[scope].method, point.method))
            point.place = place_at(scope, bci);
    return point;
}

struct point reading_point(const struct reading *reading, uint32_t offset)
{
    const uint8_t *cursor = image_maps(reading->specimen->image) + offset;
    uint32_t scope_offset = map_read32(&cursor);
    return point_in_scope(reading, scope_offset, map_read32(&cursor));
}

static void add_scope(struct reading *reading, struct note note)
{
    uint32_t first = 0;
    while (first < arrlenu(reading->scopes) && !text_equals(reading->scopes[first].method, note.text))
        first++;
    arrput(reading->scopes, ((struct shown_scope){.method = note.text, .call = note.place, .first = first}));
}

/* Returns whether this build made them. */
static bool read_notes(struct reading *reading, char *text)
{
    bool is_ours = false;
    for (struct note note; note_next(&text, &note);) {
        arrput(reading->notes, note);
        is_ours |= note.kind == NOTE_MAKER && text_equals(note.text, worker_digest);
    }
    for (const struct note *note = reading->notes; is_ours && note < reading->notes + arrlen(reading->notes); note++) {
        if (note->kind == NOTE_SCOPE)
            add_scope(reading, *note);
        else if (note->kind == NOTE_BINDING || note->kind == NOTE_INLINED)
            arrput(reading->bindings, note->text);
        else if (note->kind == NOTE_FILE)
            reading->scopes[place_scope(note->place)].file = note->text;
        else if (note->kind == NOTE_LINE)
            arrput(reading->scopes[place_scope(note->place)].lines,
                   ((struct line_start){place_bci(note->place), (int)strtol(note->text, NULL, 10)}));
    }
    return is_ours;
}

#define FOR_EACH_NOTE(note, reading) \
    for (const struct note *note = (reading)->notes; note < (reading)->notes + arrlen((reading)->notes); note++)

static json_t *texts_of(const struct reading *reading, enum note_kind kind)
{
    json_t *texts = json_array();
    FOR_EACH_NOTE(note, reading)
        if (note->kind == kind)
            json_array_append_new(texts, json_text(note->text));
    return texts;
}

static json_t *plain_view(const struct reading *reading, enum note_kind kind)
{
    json_t *view = json_array();
    FOR_EACH_NOTE(note, reading)
        if (note->kind == kind)
            view_add(view, reading, note->place, "%s", note->text);
    return view;
}

static json_t *bytecode_view(const struct reading *reading)
{
    json_t *view = json_array();
    uint32_t last_scope = 0;
    FOR_EACH_NOTE(note, reading) {
        if (note->kind != NOTE_LINE && note->kind != NOTE_BYTECODE)
            continue;
        if (place_scope(note->place) != last_scope) {
            last_scope = place_scope(note->place);
            view_add(view, reading, NO_PLACE, "inlined %s", reading->scopes[last_scope].method);
        }
        AUTO_FREE char *heading = note->kind == NOTE_LINE ? checked_format("line %s", note->text) : NULL;
        if (heading)
            view_add_line(view, last_scope, reading_line(reading, note->place), heading);
        else
            view_add(view, reading, note->place, "%6u: %s", place_bci(note->place), note->text);
    }
    return view;
}

static json_t *describe_scopes(const struct reading *reading)
{
    json_t *scopes = json_array();
    for (const struct shown_scope *scope = reading->scopes; scope < reading->scopes + arrlen(reading->scopes);
         scope++) {
        json_t *call = scope->call == NO_PLACE
                           ? NULL
                           : json_pack("[i, i, o*]", place_scope(scope->call), place_bci(scope->call),
                                       known(reading_line(reading, scope->call)));
        json_array_append_new(scopes, json_pack("{s:o, s:o*}", "method", json_text(scope->method), "call", call));
    }
    return scopes;
}

static json_t *describe_exits(const struct reading *reading)
{
    const struct exit_tally *tallies = reading->specimen->exits;
    json_t *exits = json_array();
    for (const struct exit_tally *tally = tallies; tally < tallies + arrlen(tallies); tally++) {
        struct point at = reading_point(reading, tally->state);
        bool is_own_place = text_equals(reading->scopes[place_scope(at.place)].method, at.method);
        if (tally->count)
            json_array_append_new(
                exits, json_pack("{s:s, s:I, s:o, s:i, s:o*}", "reason", exit_reason_text(tally->reason, true), "count",
                                 (json_int_t)tally->count, "method", json_text(at.method), "bci", at.bci, "line",
                                 is_own_place ? known(reading_line(reading, at.place)) : NULL));
    }
    return exits;
}

static json_t *describe(const struct reading *reading)
{
    const struct image *image = reading->specimen->image;
    json_t *vectorized = json_array();
    json_t *views =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "source", source_view(reading), "bytecode", bytecode_view(reading),
                  "inlining", plain_view(reading, NOTE_CALL), "ir", plain_view(reading, NOTE_IR), "c",
                  plain_view(reading, NOTE_C), "assembly", assembly_view(reading, vectorized));
    return json_pack("{s:o, s:o*, s:s, s:i, s:f, s:o, s:o, s:o, s:o, s:o, s:o}", "name",
                     json_text(reading->scopes[0].method), "loop_bci",
                     image->loop_bci == JOB_NONE ? NULL : json_integer(image->loop_bci), "tier", tier_name(image->tier),
                     "size", image->code_bytes, "compile_ms", image->compile_micros / 1000.0, "inlined",
                     texts_of(reading, NOTE_INLINED), "vectorized", vectorized, "exits", describe_exits(reading),
                     "facts", texts_of(reading, NOTE_FACT), "scopes", describe_scopes(reading), "views", views);
}

json_t *show_describe(const struct specimen *specimen, const char *filter)
{
    AUTO_FREE char *text = notes_inflate(image_notes(specimen->image), specimen->image->note_bytes);
    struct reading reading = {.specimen = specimen};
    bool wanted = text && read_notes(&reading, text) && (!filter || strstr(reading.scopes[0].method, filter));
    json_t *body = wanted ? describe(&reading) : NULL;
    for (ptrdiff_t i = 0; i < arrlen(reading.scopes); i++)
        arrfree(reading.scopes[i].lines);
    arrfree(reading.scopes);
    arrfree(reading.bindings);
    arrfree(reading.notes);
    return body;
}
