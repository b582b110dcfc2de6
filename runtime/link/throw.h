/* runtime/link/throw.h: raising exceptions. Each may collect, and returns false for its caller to pass on. */
#pragma once

#include "runtime/model/handle.h"
#include "runtime/model/klass.h"

#define EXC_ABSTRACT_METHOD "java/lang/AbstractMethodError"
#define EXC_ARITHMETIC "java/lang/ArithmeticException"
#define EXC_ARRAY_INDEX "java/lang/ArrayIndexOutOfBoundsException"
#define EXC_ARRAY_STORE "java/lang/ArrayStoreException"
#define EXC_CLASS_CAST "java/lang/ClassCastException"
#define EXC_CLASS_CIRCULARITY "java/lang/ClassCircularityError"
#define EXC_CLASS_FORMAT "java/lang/ClassFormatError"
#define EXC_CLASS_NOT_FOUND "java/lang/ClassNotFoundException"
#define EXC_CLONE_NOT_SUPPORTED "java/lang/CloneNotSupportedException"
#define EXC_ILLEGAL_ACCESS "java/lang/IllegalAccessError"
#define EXC_ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"
#define EXC_ILLEGAL_MONITOR_STATE "java/lang/IllegalMonitorStateException"
#define EXC_ILLEGAL_STATE "java/lang/IllegalStateException"
#define EXC_INCOMPATIBLE_CLASS_CHANGE "java/lang/IncompatibleClassChangeError"
#define EXC_INDEX "java/lang/IndexOutOfBoundsException"
#define EXC_IN_INITIALIZER "java/lang/ExceptionInInitializerError"
#define EXC_INSTANTIATION "java/lang/InstantiationException"
#define EXC_INSTANTIATION_ERROR "java/lang/InstantiationError"
#define EXC_INTERNAL "java/lang/InternalError"
#define EXC_INTERRUPTED "java/lang/InterruptedException"
#define EXC_LINKAGE "java/lang/LinkageError"
#define EXC_NEGATIVE_ARRAY_SIZE "java/lang/NegativeArraySizeException"
#define EXC_NO_CLASS_DEF "java/lang/NoClassDefFoundError"
#define EXC_NO_SUCH_FIELD "java/lang/NoSuchFieldError"
#define EXC_NO_SUCH_METHOD "java/lang/NoSuchMethodError"
#define EXC_NULL_POINTER "java/lang/NullPointerException"
#define EXC_OUT_OF_MEMORY "java/lang/OutOfMemoryError"
#define EXC_SECURITY "java/lang/SecurityException"
#define EXC_UNSATISFIED_LINK "java/lang/UnsatisfiedLinkError"
#define EXC_UNSUPPORTED_CLASS_VERSION "java/lang/UnsupportedClassVersionError"
#define EXC_UNSUPPORTED_OPERATION "java/lang/UnsupportedOperationException"
#define EXC_VERIFY "java/lang/VerifyError"

/* class_name is a boot class. Any pending exception is replaced. */
bool throw_new(struct thread *self, const char *class_name, const char *format, ...) PRINTF_LIKE(3);
bool throw_plain(struct thread *self, const char *class_name);
/* The pending exception becomes the cause of a new one. message may be NULL. */
bool throw_wrapping(struct thread *self, const char *class_name, const char *message);

/* These work with no heap and no stack to spare. */
bool throw_out_of_memory(struct thread *self, const char *message);
bool throw_stack_overflow(struct thread *self);

/* What bytecodes throw, in HotSpot's words. */
static inline bool throw_null_pointer(struct thread *self) { return throw_plain(self, EXC_NULL_POINTER); }
static inline bool throw_division_by_zero(struct thread *self) { return throw_new(self, EXC_ARITHMETIC, "/ by zero"); }
bool throw_array_index(struct thread *self, int32_t index, int32_t length);
bool throw_class_cast(struct thread *self, const struct klass *from, const struct klass *to);
bool throw_array_store(struct thread *self, const struct klass *value_class);
/* receiver_class may be NULL. */
bool throw_abstract_method(struct thread *self, const struct method *method, const struct klass *receiver_class);

static inline ref_t exception_take(struct thread *self)
{
    ref_t exception = self->exception;
    self->exception = 0;
    return exception;
}

/* Whether an exception of this boot class, or a subclass, is pending. Never collects. */
bool exception_is(const struct thread *self, const char *class_name);

/* The bci of the handler for the pending exception, which stays pending, or -1. Failing to resolve a catch type
 * replaces the exception. */
int exception_find_handler(struct thread *self, const struct code *code, uint32_t bci);

/* Makes the errors that must exist before they are needed. Once, while booting. */
MUST_CHECK bool exceptions_preallocate(struct thread *self);
