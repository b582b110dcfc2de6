/* runtime/link/sites/adaptation.h: the conversions that LambdaMetafactory's specification allows between a functional
 * interface's types and those of the method behind it. Nothing here collects. */
#pragma once

#include "runtime/link/sites/assembler.h"

/* Whether a value can be converted; neither type is void. A result may also be cast, which an argument may not. */
bool type_is_adaptable(const struct klass *from, const struct klass *to, bool may_cast);

/* Converts the top of the stack, which takes at most one more slot. The types are adaptable, with a cast. */
void assemble_adaptation(struct assembler *assembler, const struct klass *from, const struct klass *to);
