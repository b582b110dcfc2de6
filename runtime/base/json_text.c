#include "runtime/base/json_text.h"

#include "runtime/base/text.h"

static bool is_control(uint8_t byte) { return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F; }

static json_t *escaped(const char *text, bool ascii)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        fprintf(out, is_control(*at) || (ascii && *at > 0x7F) ? "\\x%02x" : "%c", *at);
    AUTO_FREE char *plain = text_stream_close(&stream);
    return json_string(plain);
}

json_t *json_text(const char *text)
{
    if (!text)
        return NULL;
    const char *at = text;
    while (!is_control((uint8_t)*at))
        at++;
    return (*at ? escaped(text, false) : json_string(text)) ?: escaped(text, true);
}
