/* jit/ir/observed.h: what a method has been seen to do. It only steers the compiler, so it makes no facts. */
#pragma once

#include "interp/profile.h"

bool observed_running(const struct code *code);
struct branch_profile observed_branch(const struct code *code, uint32_t bci);
uint32_t observed_switch(const struct code *code, uint32_t bci, uint32_t case_index);
/* The commonest class comes first. */
struct type_profile observed_types(const struct code *code, uint32_t bci);
bool observed_throw(const struct code *code, uint32_t bci);
bool observed_catch(const struct code *code, unsigned handler_index);
