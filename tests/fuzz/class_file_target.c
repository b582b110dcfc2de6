/* The input is a class file. */
#include "tests/fuzz/classes.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    class_file_exercise(bytes, size_bytes);
    return 0;
}
