/* runtime/inspect/hprof_file.h: the framing of an HPROF file: big-endian numbers, records and heap segments. */
#pragma once

#include "runtime/base/base.h"

enum hprof_record {
    HPROF_UTF8 = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_FRAME = 0x04,
    HPROF_TRACE = 0x05,
    HPROF_HEAP_SEGMENT = 0x1C,
    HPROF_HEAP_END = 0x2C,
};

enum hprof_item {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_MONITOR = 0x07,
    HPROF_ROOT_THREAD = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
};

enum { HPROF_ID_BYTES = 8 };

struct hprof;

/* Creates the file and writes its header. NULL, with errno set, on failure. */
struct hprof *hprof_open(const char *path, int gzip_level);
/* False, with errno set, if any write failed. */
MUST_CHECK bool hprof_close(struct hprof *file);

/* Each starts something of exactly body_bytes, which the caller then writes. Items are gathered into segments. */
void hprof_start_record(struct hprof *file, enum hprof_record tag, size_t body_bytes);
void hprof_start_item(struct hprof *file, enum hprof_item tag, size_t body_bytes);

/* The low size_bytes of the value. */
void hprof_number(struct hprof *file, uint64_t value, size_t size_bytes);
void hprof_bytes(struct hprof *file, const void *bytes, size_t size_bytes);

static inline void hprof_u4(struct hprof *file, uint64_t value) { hprof_number(file, value, 4); }
static inline void hprof_id(struct hprof *file, const void *address)
{
    hprof_number(file, (uintptr_t)address, HPROF_ID_BYTES);
}
