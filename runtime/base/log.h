/* runtime/base/log.h: -Xlog and -verbose, in HotSpot's syntax and line format.
 * Any thread may log, in any state, also while the world is stopped. Nothing here collects or throws. */
#pragma once

#include "runtime/base/base.h"

#include <stdio.h>

/* clang-format off */
/*    topic, its tags */
#define LOG_TOPICS(X) \
    X(GC, "gc") \
    X(GC_INIT, "gc,init") \
    X(GC_START, "gc,start") \
    X(GC_TASK, "gc,task") \
    X(GC_PHASES, "gc,phases") \
    X(GC_HEAP, "gc,heap") \
    X(GC_HEAP_EXIT, "gc,heap,exit") \
    X(GC_METASPACE, "gc,metaspace") \
    X(GC_CPU, "gc,cpu") \
    X(GC_AGE, "gc,age") \
    X(GC_TLAB, "gc,tlab") \
    X(GC_PROMOTION, "gc,promotion") \
    X(GC_REF, "gc,ref") \
    X(GC_ERGO, "gc,ergo") \
    X(CLASS_LOAD, "class,load") \
    X(CLASS_UNLOAD, "class,unload") \
    X(CLASS_INIT, "class,init") \
    X(MODULE_LOAD, "module,load") \
    X(JNI_RESOLVE, "jni,resolve") \
    X(EXCEPTIONS, "exceptions") \
    X(SAFEPOINT, "safepoint") \
    X(JIT, "jit") \
    X(JIT_COMPILATION, "jit,compilation") \
    X(CODECACHE, "codecache") \
    X(CDS, "cds") \
    X(OS_CONTAINER, "os,container") \
    X(STARTUPTIME, "startuptime")
/* clang-format on */

enum log_topic {
#define AS_ENUM(topic, tags) LOG_##topic,
    LOG_TOPICS(AS_ENUM)
#undef AS_ENUM
        LOG_TOPIC_COUNT
};

enum log_level { LEVEL_OFF, LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG, LEVEL_TRACE };

/* The most detailed level that any output wants of each topic. */
extern uint8_t log_levels[LOG_TOPIC_COUNT];

static inline bool log_enabled(enum log_topic topic, enum log_level level)
{
    return unlikely(load_relaxed(&log_levels[topic]) >= level);
}

/* One line, without its newline. */
void log_write(enum log_topic topic, enum log_level level, const char *format, ...) PRINTF_LIKE(3);

/* These evaluate their arguments only if the line is wanted. */
#define log_at(topic, level, ...) (log_enabled(topic, level) ? log_write(topic, level, __VA_ARGS__) : (void)0)
#define log_info(topic, ...) log_at(topic, LEVEL_INFO, __VA_ARGS__)
#define log_debug(topic, ...) log_at(topic, LEVEL_DEBUG, __VA_ARGS__)

/* Applies what follows "-Xlog:", such as "gc*=debug:file=gc.log:uptime". Returns NULL, or what is wrong with it, which
 * the caller frees. */
MUST_CHECK char *log_configure(const char *specification);

/* Turns one topic on or off on standard output, as -verbose and the management beans do. */
void log_set_verbose(enum log_topic topic, bool on);

void log_print_help(FILE *out);
