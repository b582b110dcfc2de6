#include "runtime/inspect/hprof_file.h"

#include "runtime/base/os.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum { BUFFER_BYTES = MB, RECORD_HEADER_BYTES = 9 };

struct hprof {
    FILE *stream;
    int gzip_level;
    int error;
    size_t used_bytes;
    bool in_segment; /* the buffer starts with a segment whose length is not filled in yet */
    uint8_t buffer[BUFFER_BYTES + sizeof(uint64_t)];
};

/* Each buffer is a gzip member of its own, and names the largest size: readers of HotSpot's dumps seek by those. */
static bool write_compressed(struct hprof *file)
{
    enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    AUTO_FREE char *comment = checked_format("HPROF BLOCKSIZE=%d", BUFFER_BYTES);
    gz_header header = {.comment = (Bytef *)comment};
    z_stream zip = {.next_in = file->buffer, .avail_in = (uInt)file->used_bytes};
    if (deflateInit2(&zip, file->gzip_level, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        cannot_continue("out of native memory");
    deflateSetHeader(&zip, &header);
    zip.avail_out = (uInt)deflateBound(&zip, file->used_bytes);
    AUTO_FREE Bytef *member = zip.next_out = checked_realloc(NULL, zip.avail_out);
    bool written = deflate(&zip, Z_FINISH) == Z_STREAM_END && fwrite(member, zip.total_out, 1, file->stream) == 1;
    deflateEnd(&zip);
    return written;
}

static void flush(struct hprof *file)
{
    if (file->in_segment) {
        uint32_t length = htobe32((uint32_t)(file->used_bytes - RECORD_HEADER_BYTES));
        memcpy(file->buffer + RECORD_HEADER_BYTES - sizeof length, &length, sizeof length);
    }
    if (file->used_bytes && !file->error &&
        !(file->gzip_level ? write_compressed(file) : fwrite(file->buffer, file->used_bytes, 1, file->stream) == 1))
        file->error = errno ?: EIO;
    file->used_bytes = 0;
    file->in_segment = false;
}

void hprof_number(struct hprof *file, uint64_t value, size_t size_bytes)
{
    if (file->used_bytes + size_bytes > BUFFER_BYTES)
        flush(file);
    uint64_t big_endian = htobe64(value << (64 - 8 * size_bytes));
    memcpy(file->buffer + file->used_bytes, &big_endian, sizeof big_endian);
    file->used_bytes += size_bytes;
}

void hprof_bytes(struct hprof *file, const void *bytes, size_t size_bytes)
{
    for (size_t done = 0, step; done < size_bytes; done += step) {
        if (file->used_bytes == BUFFER_BYTES)
            flush(file);
        step = MIN(size_bytes - done, BUFFER_BYTES - file->used_bytes);
        memcpy(file->buffer + file->used_bytes, (const char *)bytes + done, step);
        file->used_bytes += step;
    }
}

void hprof_start_record(struct hprof *file, enum hprof_record tag, size_t body_bytes)
{
    if (file->in_segment)
        flush(file);
    hprof_number(file, tag, 1);
    hprof_u4(file, 0);
    hprof_u4(file, body_bytes);
}

void hprof_start_item(struct hprof *file, enum hprof_item tag, size_t body_bytes)
{
    if (!file->in_segment || file->used_bytes + 1 + body_bytes > BUFFER_BYTES) {
        flush(file);
        hprof_start_record(file, HPROF_HEAP_SEGMENT, 1 + body_bytes);
        /* An item too large for the buffer is a segment by itself, whose length is known. */
        file->in_segment = file->used_bytes + 1 + body_bytes <= BUFFER_BYTES;
    }
    hprof_number(file, tag, 1);
}

struct hprof *hprof_open(const char *path, int gzip_level)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return NULL;
    struct hprof *file = checked_calloc(1, sizeof *file);
    file->stream = fdopen(descriptor, "w");
    file->gzip_level = gzip_level;
    if (!file->stream)
        cannot_continue("out of native memory");
    static const char format[] = "JAVA PROFILE 1.0.2";
    hprof_bytes(file, format, sizeof format);
    hprof_u4(file, HPROF_ID_BYTES);
    hprof_number(file, os_start_time_millis() + os_uptime_nanos() / NANOS_PER_MILLI, 8);
    return file;
}

bool hprof_close(struct hprof *file)
{
    flush(file);
    int error = fclose(file->stream) == 0 ? file->error : file->error ?: errno;
    free(file);
    errno = error;
    return !error;
}
