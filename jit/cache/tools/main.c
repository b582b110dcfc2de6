#include "jit/cache/tools/cache_command.h"

#include "runtime/base/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

/* The arguments are "explain", the method, and then those of java. */
static int explain(char **arguments)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    arguments[0] = checked_format("%s/java", self ? dirname(self) : ".");
    arguments[1] = checked_format("-XX:ExplainCompilation=%s", arguments[1]);
    execv(arguments[0], arguments);
    fprintf(stderr, "dewar: cannot run %s: %m\n", arguments[0]);
    return 1;
}

int main(int count, char **arguments)
{
    if (count > 1 && text_equals(arguments[1], "cache"))
        return cache_command(count - 2, arguments + 2);
    if (count > 3 && text_equals(arguments[1], "explain"))
        return explain(arguments + 1);
    bool asked = count == 2 && text_equals(arguments[1], "--help");
    fputs("Usage: dewar cache [--directory=DIR] [show|clear] [PROGRAM]\n"
          "       dewar explain METHOD JAVA-ARGUMENTS...\n"
          "The first shows or clears the compiled code that is kept between runs. The second runs a program, and then\n"
          "says why each method with METHOD in its name (such as String.indexOf) was or was not compiled.\n",
          asked ? stdout : stderr);
    return asked ? 0 : 2;
}
