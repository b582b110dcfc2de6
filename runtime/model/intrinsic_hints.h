/* runtime/model/intrinsic_hints.h: the rows of intrinsics.h for methods whose bytecode serves everywhere but in
 * compiled code, where they are an instruction or two. */
#pragma once

/* clang-format off */
#define MATH_HINTS(X, Type, type) \
    X(math_min##Type, "java/lang/Math", "min", "(" type type ")" type, HINT) \
    X(math_max##Type, "java/lang/Math", "max", "(" type type ")" type, HINT) \
    X(math_abs##Type, "java/lang/Math", "abs", "(" type ")" type, HINT)
#define BIT_HINTS(X, id, class, type) \
    X(id##_bitCount, class, "bitCount", "(" type ")I", HINT) \
    X(id##_leadingZeros, class, "numberOfLeadingZeros", "(" type ")I", HINT) \
    X(id##_trailingZeros, class, "numberOfTrailingZeros", "(" type ")I", HINT) \
    X(id##_reverseBytes, class, "reverseBytes", "(" type ")" type, HINT) \
    X(id##_compare, class, "compare", "(" type type ")I", HINT) \
    X(id##_rotateLeft, class, "rotateLeft", "(" type "I)" type, HINT)
#define BOX_HINT(X, id, class, type) X(id##_valueOf, class, "valueOf", "(" type ")L" class ";", HINT)
#define UNALIGNED_HINTS(X, Type, type) \
    X(unsafe_get##Type##Unaligned, UNSAFE_CLASS, "get" #Type "Unaligned", "(" OBJECT_TYPE "J)" type, HINT) \
    X(unsafe_put##Type##Unaligned, UNSAFE_CLASS, "put" #Type "Unaligned", "(" OBJECT_TYPE "J" type ")V", HINT)
#define ORDERED_HINTS(X, Type, type) \
    X(unsafe_put##Type##Release, UNSAFE_CLASS, "put" #Type "Release", "(" OBJECT_TYPE "J" type ")V", HINT) \
    X(unsafe_put##Type##Opaque, UNSAFE_CLASS, "put" #Type "Opaque", "(" OBJECT_TYPE "J" type ")V", HINT) \
    X(unsafe_getAndSet##Type, UNSAFE_CLASS, "getAndSet" #Type, "(" OBJECT_TYPE "J" type ")" type, HINT)

#define INTRINSIC_HINTS(X) \
    MATH_HINTS(X, Int, "I") MATH_HINTS(X, Long, "J") MATH_HINTS(X, Float, "F") MATH_HINTS(X, Double, "D") \
    X(math_roundFloat, "java/lang/Math", "round", "(F)I", HINT) \
    X(math_roundDouble, "java/lang/Math", "round", "(D)J", HINT) \
    X(math_multiplyExact, "java/lang/Math", "multiplyExact", "(JJ)J", HINT) \
    X(math_floorModInt, "java/lang/Math", "floorMod", "(II)I", HINT) \
    X(math_floorModLong, "java/lang/Math", "floorMod", "(JJ)J", HINT) \
    X(math_multiplyHigh, "java/lang/Math", "multiplyHigh", "(JJ)J", HINT) \
    BIT_HINTS(X, integer, "java/lang/Integer", "I") BIT_HINTS(X, long, "java/lang/Long", "J") \
    BOX_HINT(X, integer, "java/lang/Integer", "I") BOX_HINT(X, long, "java/lang/Long", "J") \
    BOX_HINT(X, short, "java/lang/Short", "S") BOX_HINT(X, character, "java/lang/Character", "C") \
    X(preconditions_checkIndex, "jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I", HINT) \
    X(utf16_getChar, "java/lang/StringUTF16", "getChar", "([BI)C", HINT) \
    X(utf16_putChar, "java/lang/StringUTF16", "putChar", "([BII)V", HINT) \
    X(string_charAt, STRING_CLASS, "charAt", "(I)C", HINT) \
    X(string_startsWith, STRING_CLASS, "startsWith", "(" STRING_TYPE "I)Z", HINT) \
    X(string_regionMatches, STRING_CLASS, "regionMatches", "(I" STRING_TYPE "II)Z", HINT) \
    X(builder_appendChar, "java/lang/StringBuilder", "append", "(C)Ljava/lang/StringBuilder;", HINT) \
    X(builder_appendString, "java/lang/StringBuilder", "append", "(" STRING_TYPE ")Ljava/lang/StringBuilder;", HINT) \
    X(unsafe_allocateUninitializedArray, UNSAFE_CLASS, "allocateUninitializedArray0", "(Ljava/lang/Class;I)" OBJECT_TYPE, HINT) \
    X(handles_isCompileConstant, "java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(" OBJECT_TYPE ")Z", HINT) \
    X(handles_profileBoolean, "java/lang/invoke/MethodHandleImpl", "profileBoolean", "(Z[I)Z", HINT) \
    UNALIGNED_HINTS(X, Char, "C") UNALIGNED_HINTS(X, Short, "S") UNALIGNED_HINTS(X, Int, "I") UNALIGNED_HINTS(X, Long, "J") \
    ORDERED_HINTS(X, Int, "I") ORDERED_HINTS(X, Long, "J") ORDERED_HINTS(X, Reference, OBJECT_TYPE) \
    X(unsafe_getAndAddInt, UNSAFE_CLASS, "getAndAddInt", "(" OBJECT_TYPE "JI)I", HINT) \
    X(unsafe_getAndAddLong, UNSAFE_CLASS, "getAndAddLong", "(" OBJECT_TYPE "JJ)J", HINT)
/* clang-format on */
