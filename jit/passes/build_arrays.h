/* jit/passes/build_arrays.h: the intrinsics that become steps. */
#pragma once

#include "jit/passes/builder.h"

/* Gives the result of the path that goes on; others may have finished the call. NULL if it has built nothing. */
struct node *build_array_intrinsic(struct builder *builder, const struct call *call, const struct method *method);
