#include "jit/cache/tools/cache_command.h"

#include "runtime/base/text.h"

int main(int count, char **arguments)
{
    if (count > 1 && text_equals(arguments[1], "cache"))
        return cache_command(count - 2, arguments + 2);
    fputs("Usage: dewar cache [--help]\n", stderr);
    return 2;
}
