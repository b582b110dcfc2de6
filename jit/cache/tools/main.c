#include "jit/cache/tools/cache_command.h"

#include "jit/cache/tools/dump_command.h"
#include "jit/cache/tools/explain_command.h"
#include "runtime/base/text.h"

static const char usage[] =
    "Usage: dewar cache [--directory=DIR] [show|clear] [PROGRAM]\n"
    "       dewar dump [OPTIONS] [METHOD]\n"
    "       dewar explain METHOD [JAVA-ARGUMENTS...]\n"
    "cache    shows or clears the compiled code that is kept between runs\n"
    "dump     lists its bodies, or shows their bytecode, inlining and assembly; --help gives the options\n"
    "explain  says why each method with METHOD in its name (such as String.indexOf) is or is not compiled:\n"
    "         after running the program that the arguments name, or else from the cache\n";

int main(int count, char **arguments)
{
    if (count > 1 && text_equals(arguments[1], "cache"))
        return cache_command(count - 2, arguments + 2);
    if (count > 1 && text_equals(arguments[1], "dump"))
        return dump_command(count - 2, arguments + 2);
    if (count > 2 && text_equals(arguments[1], "explain") && *arguments[2] != '-')
        return explain_command(count - 1, arguments + 1);
    bool asked = count > 1 && text_equals(arguments[count - 1], "--help");
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
}
