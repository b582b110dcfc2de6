#include "jit/cache/tools/cache_command.h"

#include "jit/cache/tools/contents.h"
#include "jit/cache/tools/dump_command.h"
#include "runtime/base/text.h"

#include <unistd.h>

static const char usage[] =
    "Usage: dewar cache [--directory=DIR] [show|clear] [PROGRAM]\n"
    "       dewar dump [OPTIONS] [METHOD]\n"
    "       dewar explain METHOD [JAVA-ARGUMENTS...]\n"
    "cache    shows or clears the compiled code that is kept between runs\n"
    "dump     lists its bodies, or shows their bytecode, inlining and assembly; --help gives the options\n"
    "explain  says why each method with METHOD in its name (such as String.indexOf) is or is not compiled:\n"
    "         after running the program that the arguments name, or else from the cache\n";

/* The arguments are "explain", the method, and then those of java. */
static int explain_run(char **arguments)
{
    arguments[0] = home_path("bin/java");
    arguments[1] = checked_format("-XX:ExplainCompilation=%s", arguments[1]);
    execv(arguments[0], arguments);
    fprintf(stderr, "dewar: cannot run %s: %m\n", arguments[0]);
    return 1;
}

int main(int count, char **arguments)
{
    if (count > 1 && text_equals(arguments[1], "cache"))
        return cache_command(count - 2, arguments + 2);
    if (count > 1 && text_equals(arguments[1], "dump"))
        return dump_command(count - 2, arguments + 2);
    if (count > 2 && text_equals(arguments[1], "explain") && *arguments[2] != '-')
        return count > 3 ? explain_run(arguments + 1) : explain_command(arguments[2]);
    bool asked = count > 1 && text_equals(arguments[count - 1], "--help");
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
}
