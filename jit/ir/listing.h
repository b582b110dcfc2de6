/* jit/ir/listing.h: methods and facts as text. Nothing here polls. */
#pragma once

#include "jit/ir/facts.h"
#include "jit/notes.h"

/* "java.lang.String.indexOf(II)I". The caller frees it. */
char *listing_name(const struct code *code);

/* Why group 0 does not hold, after facts_bind() has found so. The caller frees it. */
char *listing_obstacle(const struct facts *facts, const struct binding *bindings);

/* Notes the next scope, which was inlined at the place call. */
void listing_note_scope(struct notes *notes, const struct code *code, uint32_t call);
/* Notes a scope's source file, line numbers and bytecode. */
void listing_note_code(struct notes *notes, const struct code *code, uint32_t scope);
/* Notes the facts, the names of their bindings, and the build that they are of. */
void listing_note_facts(struct notes *notes, const struct facts *facts, const struct binding *bindings);
