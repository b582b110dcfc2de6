/* runtime/base/json_text.h: text from class files and from users, in JSON. */
#pragma once

#include "runtime/base/base.h"

#include <jansson.h>

/* A JSON string, or NULL for NULL. Names may hold anything, so control characters other than newline and tab are
 * written as \xNN, as are all bytes above ASCII unless the text is valid UTF-8. */
json_t *json_text(const char *text);

/* Times in JSON are milliseconds. */
static inline double to_millis(int64_t nanos) { return (double)nanos / NANOS_PER_MILLI; }

static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
