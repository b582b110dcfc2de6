/* jdk.internal.perf.Perf: the class library's own counters, and other VMs' files of them, as jps and jstat read. */
#include "runtime/jdk/perf.h"

#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PERF(result, name, ...) \
    JNIEXPORT result Java_jdk_internal_perf_Perf_##name(UNUSED JNIEnv *env, UNUSED jobject perf, ##__VA_ARGS__)

enum { LAST_VARIABILITY = 3, LAST_UNIT = 6, MODE_READ_ONLY = 0 };

PERF(void, registerNatives) {}
PERF(jlong, highResCounter) { return os_uptime_nanos(); }
PERF(jlong, highResFrequency) { return NANOS_PER_SECOND; }

static bool check_counter(struct thread *self, jstring name, jint variability, jint units)
{
    if (!jni_ref(name))
        return throw_null_pointer(self);
    return (variability > 0 && variability <= LAST_VARIABILITY && units > 0 && units <= LAST_UNIT) ||
           throw_plain(self, EXC_ILLEGAL_ARGUMENT);
}

static struct java_counter *counters SAVED;

const struct java_counter *java_counters_first(void) { return load_acquire(&counters); }

static void *counter_new(JNIEnv *env, jstring name, jint variability, jint units, const void *value,
                         uint32_t vector_bytes)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    VM_ENTRY(env);
    if (!check_counter(self, name, variability, units))
        return NULL;
    AUTO_FREE char *text = string_to_utf8(jni_ref(name));
    size_t value_bytes = vector_bytes ?: sizeof(jlong);
    pthread_mutex_lock(&lock);
    struct java_counter **link = &counters, *counter = NULL;
    while (*link && !text_equals((*link)->name, text))
        link = &(*link)->next;
    if (!*link) {
        counter = meta_alloc(meta_arena_permanent(), sizeof *counter + value_bytes + strlen(text) + 1);
        *counter = (struct java_counter){NULL, mempcpy(counter->value, value, value_bytes), vector_bytes,
                                         (uint8_t)units, (uint8_t)variability};
        memcpy((char *)counter->name, text, strlen(text) + 1);
        store_release(link, counter);
    }
    pthread_mutex_unlock(&lock);
    if (!counter)
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "%s name already exists", vector_bytes ? "PerfByteArray" : "PerfLong");
    return counter ? counter->value : NULL;
}

PERF(jobject, createLong, jstring name, jint variability, jint units, jlong value)
{
    void *counter = counter_new(env, name, variability, units, &value, 0);
    return counter ? (*env)->NewDirectByteBuffer(env, counter, sizeof value) : NULL;
}

PERF(jobject, createByteArray, jstring name, jint variability, jint units, jbyteArray value, jint max_length)
{
    jsize length = value ? (*env)->GetArrayLength(env, value) : 0;
    uint32_t size_bytes = (uint32_t)(max_length > length ? max_length : length) + 1;
    AUTO_FREE jbyte *bytes = checked_calloc(size_bytes, 1);
    if (value)
        (*env)->GetByteArrayRegion(env, value, 0, length, bytes);
    void *counter = counter_new(env, value ? name : NULL, variability, units, bytes, size_bytes);
    return counter ? (*env)->NewDirectByteBuffer(env, counter, size_bytes) : NULL;
}

/* The newest file for this process, of the given user's or of anyone's. The caller frees it. */
static char *find_counter_file(const char *user, int process)
{
    if (user)
        return strchr(user, '/') ? NULL : checked_format(P_tmpdir "/hsperfdata_%s/%d", user, process);
    AUTO_FREE char *pattern = checked_format(P_tmpdir "/hsperfdata_*/%d", process);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    const char *newest = NULL;
    time_t newest_time = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_ctime >= newest_time) {
            newest = found.gl_pathv[i];
            newest_time = status.st_ctime;
        }
    }
    char *path = newest ? checked_strdup(newest) : NULL;
    globfree(&found);
    return path;
}

/* NULL, with errno set, on failure. */
static void *map_counter_file(const char *path, size_t *size_bytes)
{
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    *size_bytes = fstat(file, &status) == 0 ? status.st_size : 0;
    void *memory = mmap(NULL, *size_bytes, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *attach(JNIEnv *env, jstring user, jint process, jint mode, size_t *size_bytes)
{
    VM_ENTRY(env);
    if (mode != MODE_READ_ONLY) {
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "Unsupported access mode");
        return NULL;
    }
    AUTO_FREE char *user_name = jni_ref(user) ? string_to_utf8(jni_ref(user)) : NULL;
    AUTO_FREE char *path = find_counter_file(user_name, process ? process : getpid());
    void *memory = path ? map_counter_file(path, size_bytes) : NULL;
    if (memory)
        return memory;
    if (!path || errno == ENOENT)
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "Process not found");
    else
        throw_new(self, errno == EACCES ? EXC_ILLEGAL_ARGUMENT : "java/io/IOException", "%m");
    return NULL;
}

PERF(jobject, attach, jstring user, jint process, jint mode)
{
    size_t size_bytes = 0;
    void *memory = attach(env, user, process, mode, &size_bytes);
    return memory ? (*env)->NewDirectByteBuffer(env, memory, (jlong)size_bytes) : NULL;
}

PERF(void, detach, jobject buffer)
{
    munmap((*env)->GetDirectBufferAddress(env, buffer), (*env)->GetDirectBufferCapacity(env, buffer));
}
