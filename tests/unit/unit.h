/* tests/unit/unit.h: cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The next of a seeded sequence of pseudo-random numbers. */
uint64_t unit_random(uint64_t *state);
