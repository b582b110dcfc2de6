/* tests/fuzz/classes.h: what the targets class_file and verifier share. */
#pragma once

#include "tests/fuzz/fuzz.h"

/* Parses a class file and, if that passes, writes it back, verifies it and analyses its code as the tiers would. */
void class_file_exercise(const uint8_t *bytes, size_t size_bytes);
