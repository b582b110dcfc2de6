/* Unsafe's loads, stores, atomics and fences. The class library has checked their arguments, or means not to. */
#include "gc/barrier.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/vm_entry.h"

#define AS_IS(value) (value)
#define AS_BOOLEAN(value) ((value) != 0)

/* A float or a double travels as its bits. On x86-64 every load is an acquire. */
#define LOAD(id, stored, passed, normalize)                                     \
    INTRINSIC(passed, id, UNUSED ref_t unsafe, ref_t base, int64_t offset)      \
    {                                                                           \
        return normalize(load_acquire((stored *)unsafe_address(base, offset))); \
    }
#define STORE(id, stored, passed, order)                                                \
    INTRINSIC(void, id, UNUSED ref_t unsafe, ref_t base, int64_t offset, passed value)  \
    {                                                                                   \
        __atomic_store_n((stored *)unsafe_address(base, offset), (stored)value, order); \
    }
#define LOADS(Type, ...) LOAD(unsafe_get##Type, __VA_ARGS__) LOAD(unsafe_get##Type##Volatile, __VA_ARGS__)
#define ACCESSES(Type, stored, passed, normalize)             \
    LOADS(Type, stored, passed, normalize)                    \
    STORE(unsafe_put##Type, stored, passed, __ATOMIC_RELEASE) \
    STORE(unsafe_put##Type##Volatile, stored, passed, __ATOMIC_SEQ_CST)

ACCESSES(Boolean, uint8_t, int32_t, AS_BOOLEAN)
ACCESSES(Byte, int8_t, int32_t, AS_IS)
ACCESSES(Char, uint16_t, int32_t, AS_IS)
ACCESSES(Short, int16_t, int32_t, AS_IS)
ACCESSES(Int, int32_t, int32_t, AS_IS)
ACCESSES(Long, int64_t, int64_t, AS_IS)
ACCESSES(Float, int32_t, int32_t, AS_IS)
ACCESSES(Double, int64_t, int64_t, AS_IS)
LOADS(Reference, ref_t, ref_t, AS_IS)

static inline void mark_reference(ref_t base, int64_t offset)
{
    if (likely(base))
        card_mark(unsafe_address(base, offset));
}
static inline void mark_nothing(UNUSED ref_t base, UNUSED int64_t offset) {}

INTRINSIC(void, unsafe_putReference, UNUSED ref_t unsafe, ref_t base, int64_t offset, ref_t value)
{
    store_release((ref_t *)unsafe_address(base, offset), value);
    mark_reference(base, offset);
}

INTRINSIC(void, unsafe_putReferenceVolatile, UNUSED ref_t unsafe, ref_t base, int64_t offset, ref_t value)
{
    __atomic_store_n((ref_t *)unsafe_address(base, offset), value, __ATOMIC_SEQ_CST);
    mark_reference(base, offset);
}

#define ATOMICS(Type, type, mark)                                                                                    \
    INTRINSIC(type, unsafe_compareAndExchange##Type, UNUSED ref_t unsafe, ref_t base, int64_t offset, type expected, \
              type value)                                                                                            \
    {                                                                                                                \
        type witness = __sync_val_compare_and_swap((type *)unsafe_address(base, offset), expected, value);           \
        mark(base, offset);                                                                                          \
        return witness;                                                                                              \
    }                                                                                                                \
    INTRINSIC(int32_t, unsafe_compareAndSet##Type, ref_t unsafe, ref_t base, int64_t offset, type expected,          \
              type value)                                                                                            \
    {                                                                                                                \
        return intrinsic_unsafe_compareAndExchange##Type(method, unsafe, base, offset, expected, value) == expected; \
    }

ATOMICS(Int, int32_t, mark_nothing)
ATOMICS(Long, int64_t, mark_nothing)
ATOMICS(Reference, ref_t, mark_reference)

INTRINSIC(void, unsafe_loadFence) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
INTRINSIC(void, unsafe_storeFence) { __atomic_thread_fence(__ATOMIC_RELEASE); }
INTRINSIC(void, unsafe_fullFence) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

INTRINSIC(void, unsafe_copyMemory, UNUSED ref_t unsafe, ref_t from, int64_t from_offset, ref_t to, int64_t to_offset,
          int64_t size_bytes)
{
    memmove(unsafe_address(to, to_offset), unsafe_address(from, from_offset), size_bytes);
}

INTRINSIC(void, unsafe_setMemory, UNUSED ref_t unsafe, ref_t base, int64_t offset, int64_t size_bytes, int32_t value)
{
    memset(unsafe_address(base, offset), value, size_bytes);
}

#define SWAP_EACH(bits, data, size_bytes)                                                           \
    for (uint##bits##_t *at = (data); at < (uint##bits##_t *)((char *)(data) + (size_bytes)); at++) \
    *at = __builtin_bswap##bits(*at)

JNIEXPORT void Java_jdk_internal_misc_Unsafe_copySwapMemory0(JNIEnv *env, UNUSED jobject unsafe, jobject from,
                                                             jlong from_offset, jobject to, jlong to_offset,
                                                             jlong size_bytes, jlong element_bytes)
{
    VM_ENTRY(env);
    void *target =
        memmove(unsafe_address(jni_ref(to), to_offset), unsafe_address(jni_ref(from), from_offset), size_bytes);
    switch (element_bytes) {
    case sizeof(uint16_t): SWAP_EACH(16, target, size_bytes); break;
    case sizeof(uint32_t): SWAP_EACH(32, target, size_bytes); break;
    default: SWAP_EACH(64, target, size_bytes); break;
    }
}
