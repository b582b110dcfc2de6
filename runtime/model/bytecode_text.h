/* runtime/model/bytecode_text.h: an instruction as a person reads it. */
#pragma once

#include "runtime/model/method.h"

#include <stdio.h>

/* "invokevirtual #7 Calc add:(II)I", with no newline. Names from the class file are not escaped. */
void bytecode_print(FILE *out, const struct code *code, uint32_t bci);
