#include "jit/ir/listing.h"

#include "jit/worker_digest.h"
#include "runtime/base/text.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/bytecode_text.h"

#include <ctype.h>

char *listing_name(const struct code *code)
{
    const struct method *method = code->method;
    AUTO_FREE char *holder = class_external_name(method->holder);
    char *name = checked_format("%s.%s%s", holder, method->name->text, method->descriptor->text);
    for (char *at = name; *at; at++)
        *at = isascii(*at) && iscntrl(*at) ? '?' : *at;
    return name;
}

static void note_name(struct notes *notes, enum note_kind kind, uint32_t place, const struct code *code)
{
    AUTO_FREE char *name = listing_name(code);
    note_add(notes, kind, place, "%s", name);
}

char *listing_obstacle(const struct facts *facts, const struct binding *bindings)
{
    struct text_stream text;
    fputs("it needs that ", text_stream_open(&text));
    fact_print(text.file, facts, bindings[BINDING_ROOT].obstacle, bindings);
    return text_stream_close(&text);
}

void listing_note_scope(struct notes *notes, const struct code *code, uint32_t call)
{
    note_name(notes, NOTE_SCOPE, call, code);
}

void listing_note_code(struct notes *notes, const struct code *code, uint32_t scope)
{
    const struct klass *holder = code->method->holder;
    const char *slash = strrchr(holder->name->text, '/');
    if (holder->source_file)
        note_add(notes, NOTE_FILE, place_at(scope, 0), "%.*s%s", slash ? (int)(slash + 1 - holder->name->text) : 0,
                 holder->name->text, holder->source_file->text);
    int last_line = -1;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        int line = line_for_bci(code, bci);
        if (line != last_line)
            note_add(notes, NOTE_LINE, place_at(scope, bci), "%d", last_line = line);
        bytecode_print(note_begin(notes, NOTE_BYTECODE, place_at(scope, bci)), code, bci);
        note_end(notes);
    }
}

void listing_note_facts(struct notes *notes, const struct facts *facts, const struct binding *bindings)
{
    note_add(notes, NOTE_MAKER, 0, "%s", worker_digest);
    for (uint16_t index = 0; index < facts->binding_count; index++) {
        if (facts->binding_kinds[index] == BINDING_CODE && bindings[index].bound) {
            note_name(notes, index == BINDING_ROOT ? NOTE_BINDING : NOTE_INLINED, 0,
                      low_address((low_t)bindings[index].value.bits));
        } else {
            binding_print(note_begin(notes, NOTE_BINDING, 0), facts, index, bindings);
            note_end(notes);
        }
    }
    for (uint32_t index = 0; index < facts->fact_count; index++) {
        fact_print(note_begin(notes, NOTE_FACT, 0), facts, index, bindings);
        note_end(notes);
    }
}
