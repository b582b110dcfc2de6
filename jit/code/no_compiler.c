/* Refuses every method in a build that has no compiler. */
#include "jit/passes/compile.h"

__attribute__((weak)) void compile_method(UNUSED const struct compile_request *request, struct compilation *result)
{
    *result = (struct compilation){.refusal = "this build has no compiler"};
}

__attribute__((weak)) void compilation_free(UNUSED struct compilation *result) {}
