#include "jit/totals.h"

#include "runtime/model/klass.h"

#include <string.h>

struct jit_totals jit_totals;

/* The name's last byte is never written, so a reader always finds its end. */
void compilation_total_add(struct compilation_total *total, const struct code *code, bool is_loop)
{
    char *last = total->method + TOTALS_NAME_BYTES - 1;
    char *at = stpncpy(total->method, code->method->holder->name->text, TOTALS_NAME_BYTES - 2);
    *at++ = ' ';
    stpncpy(at, code->method->name->text, (size_t)(last - at));
    total->bytecode_bytes = code->length;
    total->is_loop = is_loop;
    store_relaxed(&total->count, total->count + 1);
}
