/* jit/cache/tools/dump_command.h: `dewar dump` and `dewar explain`, which show the bodies in the cache on disk.
 * Each returns the exit status. */
#pragma once

/* The arguments follow "dump". */
int dump_command(int count, char **arguments);

int explain_command(const char *method);
