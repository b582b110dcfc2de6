/* runtime/model/class_writer.c: writing a class file back out, byte for byte as it was read. */
#include "runtime/base/text.h"
#include "runtime/model/class_file.h"

static void write_number(FILE *out, uint32_t value, unsigned size_bytes)
{
    while (size_bytes--)
        (void)fputc((int)(value >> 8 * size_bytes & 0xFF), out);
}

static void write_entry(FILE *out, const struct constant_pool *pool, unsigned index)
{
    uint32_t entry = pool->entries[index];
    enum constant_tag tag = pool->tags[index];
    if (tag != CONSTANT_UNUSED)
        write_number(out, tag, 1);
    switch (tag) {
    case CONSTANT_UTF8:
        write_number(out, pool_utf8(pool, index)->length, 2);
        (void)fwrite(pool_utf8(pool, index)->text, 1, pool_utf8(pool, index)->length, out);
        break;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: write_number(out, entry, 2); break;
    case CONSTANT_METHOD_HANDLE: write_number(out, entry, 3); break;
    default: write_number(out, entry, 4); /* the second half of a long or a double too */
    }
}

uint8_t *class_file_write(const struct klass *klass, size_t *size_bytes)
{
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    write_number(out, CLASS_FILE_MAGIC, 4);
    write_number(out, klass->minor_version, 2);
    write_number(out, klass->major_version, 2);
    write_number(out, klass->pool->count, 2);
    for (unsigned index = 1; index < klass->pool->count; index++)
        write_entry(out, klass->pool, index);
    (void)fwrite(klass->body, 1, klass->body_bytes, out);
    uint8_t *bytes = (uint8_t *)text_stream_close(&stream);
    *size_bytes = stream.length;
    return bytes;
}
