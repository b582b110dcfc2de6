/* runtime/base/base.h: what every file may assume: fixed-width types, attributes, and ways to stop. */
#pragma once

#include <assert.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)

enum { CACHE_LINE_BYTES = 64, PAGE_BYTES = 4096 };
enum { NANOS_PER_MILLI = 1000 * 1000, NANOS_PER_SECOND = 1000 * NANOS_PER_MILLI };

/* Marks a global that is saved and restored together with metaspace and the booted heap. It may hold numbers, heap
 * references and metaspace addresses, never an address from malloc, libjvm or pthreads. Every global that points
 * into metaspace must be SAVED. */
#define SAVED __attribute__((section("dewar_saved")))

#define load_acquire(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define load_relaxed(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define store_release(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define store_relaxed(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define compare_and_swap(place, expected, value) __sync_bool_compare_and_swap(place, expected, value)

/* alignment is a power of two. */
static inline size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

/* Class files are big-endian. */
static inline uint16_t read_u16(const uint8_t *bytes) { return (uint16_t)(bytes[0] << 8 | bytes[1]); }
static inline uint32_t read_u32(const uint8_t *bytes) { return (uint32_t)read_u16(bytes) << 16 | read_u16(bytes + 2); }

/* A broken invariant: reports on standard error and aborts. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* The machine lacks something that the VM cannot do without. That is no fault of the VM's, so there is no crash report:
 * one line on standard error, and status 1. */
_Noreturn void cannot_continue(const char *format, ...) PRINTF_LIKE(1);

/* vfprintf(), or the "vfprintf" hook of a program that embeds the VM. Errors, warnings and the log go through it. */
extern int (*vm_vfprintf)(FILE *file, const char *format, va_list arguments);
int vm_fprintf(FILE *file, const char *format, ...) PRINTF_LIKE(2);

/* One line on standard error. */
void warning(const char *format, ...) PRINTF_LIKE(1);

/* The C heap, for memory that the VM cannot go on without: these never return NULL. */
void *checked_calloc(size_t count, size_t size_bytes) __attribute__((returns_nonnull));
void *checked_realloc(void *memory, size_t size_bytes) __attribute__((returns_nonnull));
void *checked_copy(const void *memory, size_t size_bytes) __attribute__((returns_nonnull));
char *checked_strdup(const char *text) __attribute__((returns_nonnull));
char *checked_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));
char *checked_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* A local pointer that is freed when it goes out of scope. */
void free_indirect(void *pointer_address);
#define AUTO_FREE __attribute__((cleanup(free_indirect)))

static inline int64_t timespec_nanos(struct timespec time) { return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec; }
/* -1 if there is no such clock. */
int64_t clock_nanos(clockid_t clock);
static inline int64_t monotonic_nanos(void) { return clock_nanos(CLOCK_MONOTONIC); }
