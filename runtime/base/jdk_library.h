/* runtime/base/jdk_library.h: the JDK's own shared libraries. */
#pragma once

/* The dlopen handle of lib<name>.so in the JDK's lib folder. Fatal if it cannot be loaded. */
void *jdk_library_open(const char *name);

/* A function of that library. Fatal if it has none. */
void *jdk_library_function(const char *name, const char *function);
