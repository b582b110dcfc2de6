/* jit/gcc/assembly.h: the step between GCC and the assembler.
 *
 * GCC prints each trap as a directive with the operands that it chose. This turns those into records of the maps and
 * calls of the trampoline, using the unwind directives to say how a frame is left. It also gives each function its
 * entry checks, and each constant a section of its own, so that one function can be taken out of a batch. Line
 * numbers become the marks of object.h. */
#pragma once

#include "jit/gcc/maps.h"

#include <stdio.h>

/* Function i is named FUNCTION_PREFIX and i, and has maps[i]. */
#define FUNCTION_PREFIX "method"

/* GCC takes an exit for the end of the program, so on a way to one that passes no prologue it may use a register that
 * it has not saved. But the caller goes on, and expects to find its own value there. */
bool assembly_spoils_callers_registers(FILE *in);

void assembly_rewrite(FILE *in, FILE *out, struct maps *maps);
