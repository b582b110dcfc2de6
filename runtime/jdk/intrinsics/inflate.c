/* java.util.zip.Inflater, for a raw stream whose input is all there at the first call, as a class in a jar is.
 * libdeflate is much quicker than zlib but cannot pause, so it inflates the whole into a buffer, which later calls
 * drain. Every other stream is left to the JDK's own functions. */
#include "runtime/base/jdk_library.h"
#include "runtime/jdk/intrinsics/deflate_header.h"
#include "runtime/jdk/intrinsics/kernel.h"

#include <jni.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#define INFLATER(name) Java_java_util_zip_Inflater_##name

/* The JDK's function of the same name as the current one. */
#define WITH_ZLIB(name)                                                 \
    ({                                                                  \
        static __typeof__(INFLATER(name)) *function;                    \
        function ?: (function = jdk_library_function("zip", __func__)); \
    })

/* These bound the memory, and the work that is wasted if the stream turns out not to be whole. */
enum { LARGEST_INPUT = 64 << 10, LARGEST_RATIO = 8 };

/* Hangs from the stream's opaque, which zlib's default allocator ignores. */
struct inflated {
    size_t size_bytes, drained_bytes;
    uint8_t bytes[];
};

/* What the natives return. */
static jlong progress(size_t read_bytes, size_t written_bytes, bool finished)
{
    enum { WRITTEN_SHIFT = 31, FINISHED_SHIFT = 62 };
    return (jlong)(read_bytes | written_bytes << WRITTEN_SHIFT | (size_t)finished << FINISHED_SHIFT);
}

static void drop_inflated(z_stream *stream)
{
    free(stream->opaque);
    stream->opaque = NULL;
}

/* Gives zlib an empty last block, so that it too considers the stream over. */
static bool end_stream(z_stream *stream)
{
    uint8_t empty_block[] = {3, 0};
    stream->next_in = stream->next_out = empty_block;
    stream->avail_in = sizeof empty_block;
    stream->avail_out = 0;
    return inflate(stream, Z_SYNC_FLUSH) == Z_STREAM_END;
}

/* Returns the length of the stream, or 0 if it is left to zlib. */
static size_t inflate_whole(JNIEnv *env, z_stream *stream, jbyteArray input, jint at, jint size_bytes)
{
    /* zlib starts the checksum of a stream that has a header at 1. */
    if (stream->total_in != 0 || stream->adler != 0 || size_bytes == 0 || size_bytes > LARGEST_INPUT)
        return 0;
    AUTO_FREE jbyte *packed = checked_realloc(NULL, size_bytes);
    (*env)->GetByteArrayRegion(env, input, at, size_bytes, packed);
    /* Of other streams, libdeflate accepts some damaged ones that zlib rejects. */
    if (!deflate_is_one_strict_block((const uint8_t *)packed, (size_t)size_bytes))
        return 0;
    size_t room_bytes = (size_t)size_bytes * LARGEST_RATIO;
    struct inflated *inflated = stream->opaque = checked_realloc(NULL, sizeof *inflated + room_bytes);
    inflated->drained_bytes = 0;

    size_t read_bytes;
    struct libdeflate_decompressor *decompressor = LIBDEFLATE(libdeflate_alloc_decompressor)();
    __auto_type decompress = LIBDEFLATE(libdeflate_deflate_decompress_ex);
    bool whole = decompressor && decompress(decompressor, packed, size_bytes, inflated->bytes, room_bytes, &read_bytes,
                                            &inflated->size_bytes) == LIBDEFLATE_SUCCESS;
    LIBDEFLATE(libdeflate_free_decompressor)(decompressor);
    if (whole && end_stream(stream))
        return read_bytes;
    drop_inflated(stream);
    return 0;
}

/* The output is in the array or, if that is NULL, at the address. The stream's last byte counts as read only at the
 * end, so that the caller is not asked for more input meanwhile. */
static jlong drain(JNIEnv *env, z_stream *stream, jint input_bytes, jbyteArray output, jlong at, jint room_bytes)
{
    struct inflated *inflated = stream->opaque;
    size_t count = MIN((size_t)room_bytes, inflated->size_bytes - inflated->drained_bytes);
    const uint8_t *bytes = inflated->bytes + inflated->drained_bytes;
    if (output)
        (*env)->SetByteArrayRegion(env, output, (jint)at, (jint)count, (const jbyte *)bytes);
    else
        memcpy((void *)at, bytes, count);
    inflated->drained_bytes += count;
    bool finished = inflated->drained_bytes == inflated->size_bytes && input_bytes > 0;
    if (finished)
        drop_inflated(stream);
    return progress(finished, count, finished);
}

JNIEXPORT jlong INFLATER(inflateBytesBytes)(JNIEnv *env, jobject inflater, z_stream *stream, jbyteArray input,
                                            jint input_at, jint input_bytes, jbyteArray output, jint at,
                                            jint room_bytes)
{
    size_t read_bytes = inflate_whole(env, stream, input, input_at, input_bytes);
    if (!stream->opaque)
        return WITH_ZLIB(inflateBytesBytes)(env, inflater, stream, input, input_at, input_bytes, output, at,
                                            room_bytes);
    return progress(read_bytes ? read_bytes - 1 : 0, 0, false) +
           drain(env, stream, input_bytes, output, at, room_bytes);
}

JNIEXPORT jlong INFLATER(inflateBytesBuffer)(JNIEnv *env, jobject inflater, z_stream *stream, jbyteArray input,
                                             jint input_at, jint input_bytes, jlong output, jint room_bytes)
{
    return stream->opaque
               ? drain(env, stream, input_bytes, NULL, output, room_bytes)
               : WITH_ZLIB(inflateBytesBuffer)(env, inflater, stream, input, input_at, input_bytes, output, room_bytes);
}

JNIEXPORT jlong INFLATER(inflateBufferBytes)(JNIEnv *env, jobject inflater, z_stream *stream, jlong input,
                                             jint input_bytes, jbyteArray output, jint at, jint room_bytes)
{
    return stream->opaque
               ? drain(env, stream, input_bytes, output, at, room_bytes)
               : WITH_ZLIB(inflateBufferBytes)(env, inflater, stream, input, input_bytes, output, at, room_bytes);
}

JNIEXPORT jlong INFLATER(inflateBufferBuffer)(JNIEnv *env, jobject inflater, z_stream *stream, jlong input,
                                              jint input_bytes, jlong output, jint room_bytes)
{
    return stream->opaque
               ? drain(env, stream, input_bytes, NULL, output, room_bytes)
               : WITH_ZLIB(inflateBufferBuffer)(env, inflater, stream, input, input_bytes, output, room_bytes);
}

JNIEXPORT void INFLATER(reset)(JNIEnv *env, jclass ignored, z_stream *stream)
{
    drop_inflated(stream);
    WITH_ZLIB(reset)(env, ignored, stream);
}

JNIEXPORT void INFLATER(end)(JNIEnv *env, jclass ignored, z_stream *stream)
{
    drop_inflated(stream);
    WITH_ZLIB(end)(env, ignored, stream);
}
