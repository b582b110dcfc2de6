/* jit/cache/tools/cache_command.h: `dewar cache`, which shows or clears the persistent cache. */
#pragma once

/* The arguments follow "cache". Returns the exit status. */
int cache_command(int count, char **arguments);
