/* runtime/boot/properties.h: the system properties that the VM hands to System.initPhase1. Written only before any Java
 * code runs. */
#pragma once

#include "runtime/base/base.h"

#define VM_NAME "Dewar 64-Bit Server VM"
#define VM_VERSION "17+1-dewar-" DEWAR_VERSION

struct property {
    char *name, *value;
};

/* An stb_ds array. A name that stands twice has its later value. */
extern struct property *properties;

/* Copies both. */
void property_set(const char *name, const char *value);
/* Sets prefix.0, or else prefix.1 and so on, which is how the module system takes options that repeat. */
void property_add_numbered(const char *prefix, const char *value);
/* NULL if it is not set. */
const char *property_get(const char *name);

/* The defaults, which options may then replace. */
void properties_set_defaults(void);
/* Those that options cannot replace, and those that follow from the flags. */
void properties_finish(void);
