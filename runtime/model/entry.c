#include "runtime/model/entry.h"

#include <string.h>
#include <sys/mman.h>

bool entry_stubs_init(void)
{
    return map_fixed(STUBS_START, (size_t)STUB_COUNT * STUB_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) &&
           map_fixed(NATIVE_FUNCTIONS_START, MOST_NATIVE_BINDINGS * sizeof *native_functions, PROT_READ | PROT_WRITE);
}

void entry_stub_bind(unsigned stub, const void *function)
{
    assert(stub < STUB_COUNT);
    uint8_t jump[] = {0x49, 0xBB, 0, 0, 0, 0, 0, 0, 0, 0, 0x41, 0xFF, 0xE3}; /* movabs $function, %r11; jmp *%r11 */
    memcpy(jump + STUB_FUNCTION_OFFSET, &function, sizeof function);
    memcpy(low_address(STUB_ENTRY(stub)), jump, sizeof jump);
}
