/* JNI's strings. Only the critical form holds up collection, and only for a string that is not Latin-1. */
#include "gc/heap.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <stdlib.h>
#include <sys/param.h>

static jstring new_string(JNIEnv *env, const jchar *units, jsize length)
{
    VM_ENTRY(env);
    return jni_result(self, length < 0 ? throw_new(self, EXC_NEGATIVE_ARRAY_SIZE, "%d", length)
                                       : string_from_utf16(self, units, length));
}

static jstring new_string_utf(JNIEnv *env, const char *text)
{
    VM_ENTRY(env);
    return text ? jni_result(self, string_new(self, text)) : NULL;
}

static jsize get_length(JNIEnv *env, jstring string)
{
    VM_ENTRY(env);
    return string_length(jni_ref(string));
}

static size_t utf8_length(ref_t string) { return string_utf8_length(string, 0, string_length(string)); }

static jsize get_utf_length(JNIEnv *env, jstring string)
{
    VM_ENTRY(env);
    size_t length = utf8_length(jni_ref(string));
    return (jsize)MIN(length, INT32_MAX - 1);
}

static const jchar *get_chars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    VM_ENTRY(env);
    jsize length = string_length(jni_ref(string));
    jchar *units = malloc(((size_t)length + 1) * sizeof *units);
    if (units) {
        string_write_utf16(jni_ref(string), 0, length, units);
        units[length] = 0;
        jni_say_copied(is_copy, true);
    }
    return units;
}

static const char *get_utf_chars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    VM_ENTRY(env);
    char *text = malloc(utf8_length(jni_ref(string)) + 1);
    if (text) {
        string_write_utf8(jni_ref(string), 0, string_length(jni_ref(string)), text);
        jni_say_copied(is_copy, true);
    }
    return text;
}

static void release_chars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *units) { free((void *)units); }

static void release_utf_chars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) { free((void *)text); }

static const jchar *get_critical(JNIEnv *env, jstring string, jboolean *is_copy)
{
    {
        VM_ENTRY(env);
        if (string_own_utf16(jni_ref(string))) {
            heap_enter_critical(self);
            jni_say_copied(is_copy, false);
            return string_own_utf16(jni_ref(string));
        }
    }
    return get_chars(env, string, is_copy);
}

static void release_critical(JNIEnv *env, jstring string, const jchar *units)
{
    VM_ENTRY(env);
    if (string_own_utf16(jni_ref(string)))
        heap_exit_critical(self);
    else
        free((void *)units);
}

static bool check_region(struct thread *self, jstring string, jsize start, jsize count)
{
    return (start >= 0 && count >= 0 && start <= string_length(jni_ref(string)) - count) ||
           throw_plain(self, "java/lang/StringIndexOutOfBoundsException");
}

static void get_region(JNIEnv *env, jstring string, jsize start, jsize count, jchar *buffer)
{
    VM_ENTRY(env);
    if (check_region(self, string, start, count))
        string_write_utf16(jni_ref(string), start, count, buffer);
}

static void get_utf_region(JNIEnv *env, jstring string, jsize start, jsize count, char *buffer)
{
    VM_ENTRY(env);
    if (check_region(self, string, start, count) && buffer)
        string_write_utf8(jni_ref(string), start, count, buffer);
}

void jni_install_strings(jni_table *table)
{
    table->NewString = new_string;
    table->NewStringUTF = new_string_utf;
    table->GetStringLength = get_length;
    table->GetStringUTFLength = get_utf_length;
    table->GetStringChars = get_chars;
    table->GetStringCritical = get_critical;
    table->ReleaseStringChars = release_chars;
    table->ReleaseStringCritical = release_critical;
    table->GetStringUTFChars = get_utf_chars;
    table->ReleaseStringUTFChars = release_utf_chars;
    table->GetStringRegion = get_region;
    table->GetStringUTFRegion = get_utf_region;
}
