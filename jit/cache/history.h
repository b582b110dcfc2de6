/* jit/cache/history.h: interp/profile.h, with what earlier runs saw added in.
 * Cached code keeps the interpreter from seeing its paths again, so a later compilation would otherwise drop them.
 * It only steers the compiler, so it makes no facts. For any THREAD_RUNNING thread; nothing polls. */
#pragma once

#include "interp/profile.h"

bool history_has_run(const struct code *code);
struct branch_profile history_branch(const struct code *code, uint32_t bci);
uint32_t history_switch(const struct code *code, uint32_t bci, uint32_t case_index);
/* The commonest class comes first. A remembered one that this run has not loaded is left out. */
struct type_profile history_types(const struct code *code, uint32_t bci);
bool history_threw(const struct code *code, uint32_t bci);
bool history_caught(const struct code *code, unsigned handler_index);

/* Whether the class is the JDK's, or one that it generated for itself. */
bool class_is_shipped(const struct klass *klass);

/* All of that and the code's exit history, as a record for the cache; an stb_ds array. NULL unless it shows a path or
 * a class that the last one did not. */
uint8_t *history_record(const struct code *code);

/* Changes when this run sees the code take a new path or meet a new class. */
uint64_t history_shape(const struct code *code);

/* While the world is stopped, when classes are unloaded. The next records are given even if nothing has changed. */
void history_forget_records(void);

/* While the world is stopped, or by the only thread that compiles: drops what was read. */
void history_forget(void);
