/* jit/cache/tools/dump_command.h: `dewar dump`, which shows the bodies in the cache on disk. */
#pragma once

/* The arguments follow "dump". Returns the exit status. */
int dump_command(int count, char **arguments);
