/* jit/cache/tools/explain_command.h: `dewar explain`, which says why a method is or is not compiled. */
#pragma once

/* The arguments are "explain", the method, and any for java; NULL follows them. Returns the exit status. */
int explain_command(int count, char **arguments);
