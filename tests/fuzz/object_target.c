/* The input is an object file. The worker may refuse it by name, but must not read outside it. */
#include "jit/gcc/object.h"
#include "runtime/base/containers.h"
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>

REPLACE(fatal);

static jmp_buf on_refusal;

void instead_of_fatal(UNUSED const char *format, ...) { longjmp(on_refusal, 1); }

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    if (setjmp(on_refusal))
        return 0;
    struct extract extract = object_extract(bytes, size_bytes, "subject");
    for (ptrdiff_t i = 0; i < arrlen(extract.relocations); i++)
        if (extract.relocations[i].offset + (extract.relocations[i].kind == RELOCATE_WORD ? 1UL : 4UL) >
            arrlenu(extract.code))
            real_fatal("a relocation is outside the code");
    arrfree(extract.marks);
    arrfree(extract.code);
    arrfree(extract.relocations);
    return 0;
}
