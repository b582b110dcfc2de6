/* runtime/boot/options.h: the VM's command line. Parsing sets the flags, the properties, the log and what is here. */
#pragma once

#include "runtime/base/base.h"

#include <jni.h>

struct agent_option {
    char *library;         /* a path if is_path, else a name like "instrument" */
    const char *arguments; /* may be NULL */
    bool is_path;
};

/* The arrays are stb_ds's. */
struct options {
    char **arguments; /* as RuntimeMXBean.getInputArguments() lists them */
    struct agent_option *agents;
    const char **module_patches; /* "module=paths" */
    char *boot_path_suffix;      /* from -Xbootclasspath/a, or NULL */
    bool changes_modules;        /* an option other than -m shapes the boot layer */
    bool starts_management_agent;
    void (*exit_hook)(jint status);
    void (*abort_hook)(void);
};

extern struct options options;

/* Takes JAVA_TOOL_OPTIONS, these, then _JAVA_OPTIONS. False, having said why on standard error, if one is bad. */
MUST_CHECK bool options_parse(const JavaVMInitArgs *arguments);

/* The arguments, with spaces between. The caller frees it. */
char *options_joined(void);
