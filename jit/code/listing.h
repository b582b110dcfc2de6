/* jit/code/listing.h: methods and bodies as text. The caller frees each result. Nothing here polls. */
#pragma once

#include "jit/code/body.h"

/* "java.lang.String.indexOf(II)I" */
char *listing_name(const struct code *code);
char *listing_bytecode(const struct code *code);
/* Says so instead if Capstone is not installed. */
char *listing_assembly(const struct body *body);

/* A JSON string, or NULL for NULL. Names from class files may hold anything, so control characters other than newline
 * and tab are written as \xNN, as are all bytes above ASCII unless the text is valid UTF-8. */
json_t *json_text(const char *text);
