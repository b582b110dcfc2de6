/* runtime/model/intrinsic_kernels.h: the rows of intrinsics.h that are only there for speed: the class library's loops
 * over strings, arrays and big numbers, and its mathematics. Their functions are in runtime/jdk/intrinsics.
 * jit/passes/build_intrinsics.c names ranges of these rows, so a new one goes beside those that it is like. */
#pragma once

#define STRING_CLASS "java/lang/String"
#define LATIN1_CLASS "java/lang/StringLatin1"
#define UTF16_CLASS "java/lang/StringUTF16"
#define CODING_CLASS "java/lang/StringCoding"
#define ARRAYS_CLASS "java/util/Arrays"
#define BIG_CLASS "java/math/BigInteger"
#define BIG_TYPE "L" BIG_CLASS ";"
#define DIGESTS "sun/security/provider/"
#define CIPHERS "com/sun/crypto/provider/"

/* clang-format off */
#define STRING_KERNELS(X) \
    X(latin1_equals, LATIN1_CLASS, "equals", "([B[B)Z", LEAF) \
    X(latin1_compareTo, LATIN1_CLASS, "compareTo", "([B[B)I", LEAF) \
    X(latin1_compareToUTF16, LATIN1_CLASS, "compareToUTF16", "([B[B)I", LEAF) \
    X(latin1_compareToCI, LATIN1_CLASS, "compareToCI", "([B[B)I", LEAF) \
    X(latin1_regionMatchesCI, LATIN1_CLASS, "regionMatchesCI", "([BI[BII)Z", LEAF) \
    X(latin1_hashCode, LATIN1_CLASS, "hashCode", "([B)I", LEAF) \
    X(latin1_indexOf, LATIN1_CLASS, "indexOf", "([BI[BII)I", CALL) \
    X(latin1_indexOfChar, LATIN1_CLASS, "indexOfChar", "([BIII)I", LEAF) \
    X(latin1_lastIndexOfChar, LATIN1_CLASS, "lastIndexOf", "([BII)I", LEAF) \
    X(latin1_inflateToChars, LATIN1_CLASS, "inflate", "([BI[CII)V", CALL) \
    X(latin1_inflateToBytes, LATIN1_CLASS, "inflate", "([BI[BII)V", CALL) \
    X(utf16_equals, UTF16_CLASS, "equals", "([B[B)Z", LEAF) \
    X(utf16_compareTo, UTF16_CLASS, "compareTo", "([B[B)I", LEAF) \
    X(utf16_hashCode, UTF16_CLASS, "hashCode", "([B)I", LEAF) \
    X(utf16_indexOf, UTF16_CLASS, "indexOfUnsafe", "([BI[BII)I", CALL) \
    X(utf16_indexOfLatin1, UTF16_CLASS, "indexOfLatin1Unsafe", "([BI[BII)I", CALL) \
    X(utf16_indexOfChar, UTF16_CLASS, "indexOfCharUnsafe", "([BIII)I", LEAF) \
    X(utf16_compressChars, UTF16_CLASS, "compress", "([CI[BII)I", CALL) \
    X(utf16_compressBytes, UTF16_CLASS, "compress", "([BI[BII)I", CALL) \
    X(utf16_getChars, UTF16_CLASS, "getChars", "([BII[CI)V", CALL) \
    X(coding_hasNegatives, CODING_CLASS, "hasNegatives", "([BII)Z", CALL) \
    X(coding_encodeISO, CODING_CLASS, "implEncodeISOArray", "([BI[BII)I", CALL) \
    X(coding_encodeAscii, CODING_CLASS, "implEncodeAsciiArray", "([CI[BII)I", CALL) \
    X(charset_encodeISO, "sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", CALL) \
    X(string_toLowerCase, STRING_CLASS, "toLowerCase", "(Ljava/util/Locale;)" STRING_TYPE, SHORTCUT) \
    X(string_toUpperCase, STRING_CLASS, "toUpperCase", "(Ljava/util/Locale;)" STRING_TYPE, SHORTCUT) \
    X(string_replaceChar, STRING_CLASS, "replace", "(CC)" STRING_TYPE, SHORTCUT) \
    X(string_replace, STRING_CLASS, "replace", "(Ljava/lang/CharSequence;Ljava/lang/CharSequence;)" STRING_TYPE, SHORTCUT) \
    X(string_split, STRING_CLASS, "split", "(" STRING_TYPE "I)[" STRING_TYPE, SHORTCUT) \
    X(builder_appendChars, "java/lang/AbstractStringBuilder", "appendChars", "([CII)V", SHORTCUT) \
    X(decimal_parseDouble, "jdk/internal/math/FloatingDecimal", "parseDouble", "(" STRING_TYPE ")D", SHORTCUT)

#define ARRAY_FILLS(X, Type, element) \
    X(arrays_fill##Type, ARRAYS_CLASS, "fill", "([" element element ")V", CALL) \
    X(arrays_fill##Type##Range, ARRAYS_CLASS, "fill", "([" element "II" element ")V", CALL)
#define ARRAY_COPIES(X, Type, element) \
    X(arrays_copyOf##Type, ARRAYS_CLASS, "copyOf", "([" element "I)[" element, CALL) \
    X(arrays_copyOf##Type##Range, ARRAYS_CLASS, "copyOfRange", "([" element "II)[" element, CALL)
#define ARRAY_HASH_ROW(X, Type, element) X(arrays_hash##Type, ARRAYS_CLASS, "hashCode", "([" element ")I", CALL)
#define ARRAY_SORT_ROW(X, Type, parameters) X(arrays_sort##Type, "java/util/DualPivotQuicksort", "sort", "([" parameters ")V", CALL)
#define ARRAY_KERNELS(X) \
    ARRAY_SORT_ROW(X, Char, "CII") ARRAY_SORT_ROW(X, Int, "IIII") ARRAY_SORT_ROW(X, Long, "JIII") \
    ARRAY_SORT_ROW(X, Float, "FIII") ARRAY_SORT_ROW(X, Double, "DIII") \
    ARRAY_HASH_ROW(X, Byte, "B") ARRAY_HASH_ROW(X, Char, "C") ARRAY_HASH_ROW(X, Int, "I") \
    X(arrays_mismatch, "jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(" OBJECT_TYPE "J" OBJECT_TYPE "JII)I", LEAF) \
    ARRAY_FILLS(X, Boolean, "Z") ARRAY_FILLS(X, Byte, "B") ARRAY_FILLS(X, Char, "C") ARRAY_FILLS(X, Short, "S") \
    ARRAY_FILLS(X, Int, "I") ARRAY_FILLS(X, Long, "J") ARRAY_FILLS(X, Float, "F") ARRAY_FILLS(X, Double, "D") \
    ARRAY_FILLS(X, Reference, OBJECT_TYPE) \
    ARRAY_COPIES(X, Byte, "B") ARRAY_COPIES(X, Char, "C") ARRAY_COPIES(X, Int, "I") ARRAY_COPIES(X, Long, "J") \
    ARRAY_COPIES(X, Reference, OBJECT_TYPE)

#define MATH_UNARY(X, name) X(math_##name, "java/lang/Math", #name, "(D)D", PURE)
#define STRICT_MATH(X, name, parameters) X(strictMath_##name, "java/lang/StrictMath", #name, "(" parameters ")D", PURE)
#define MATH_KERNELS(X) \
    MATH_UNARY(X, sin) MATH_UNARY(X, cos) MATH_UNARY(X, tan) MATH_UNARY(X, exp) MATH_UNARY(X, log) \
    MATH_UNARY(X, log10) MATH_UNARY(X, floor) MATH_UNARY(X, ceil) MATH_UNARY(X, rint) \
    X(math_pow, "java/lang/Math", "pow", "(DD)D", PURE) \
    X(math_fmaDouble, "java/lang/Math", "fma", "(DDD)D", PURE) \
    X(math_fmaFloat, "java/lang/Math", "fma", "(FFF)F", PURE) \
    STRICT_MATH(X, sin, "D") STRICT_MATH(X, cos, "D") STRICT_MATH(X, tan, "D") STRICT_MATH(X, asin, "D") \
    STRICT_MATH(X, acos, "D") STRICT_MATH(X, atan, "D") STRICT_MATH(X, log, "D") STRICT_MATH(X, log10, "D") \
    STRICT_MATH(X, sinh, "D") STRICT_MATH(X, cosh, "D") STRICT_MATH(X, tanh, "D") STRICT_MATH(X, expm1, "D") \
    STRICT_MATH(X, log1p, "D") STRICT_MATH(X, atan2, "DD") STRICT_MATH(X, IEEEremainder, "DD")

#define CHECKSUM_KERNELS(X) \
    X(crc32_update, "java/util/zip/CRC32", "update", "(II)I", PURE) \
    X(crc32_updateBytes, "java/util/zip/CRC32", "updateBytes0", "(I[BII)I", CALL) \
    X(crc32_updateBuffer, "java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", CALL) \
    X(crc32c_updateBytes, "java/util/zip/CRC32C", "updateBytes", "(I[BII)I", CALL) \
    X(crc32c_updateBuffer, "java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)I", CALL) \
    X(adler32_updateBytes, "java/util/zip/Adler32", "updateBytes", "(I[BII)I", CALL) \
    X(adler32_updateBuffer, "java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", CALL) \
    X(base64_encodeBlock, "java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", CALL) \
    X(base64_decodeBlock, "java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", CALL)

#define CRYPTO_KERNELS(X) \
    X(digest_md5, DIGESTS "MD5", "implCompress0", "([BI)V", CALL) \
    X(digest_sha1, DIGESTS "SHA", "implCompress0", "([BI)V", CALL) \
    X(digest_sha256, DIGESTS "SHA2", "implCompress0", "([BI)V", CALL) \
    X(digest_sha512, DIGESTS "SHA5", "implCompress0", "([BI)V", CALL) \
    X(digest_sha3, DIGESTS "SHA3", "implCompress0", "([BI)V", CALL) \
    X(digest_blocks, DIGESTS "DigestBase", "implCompressMultiBlock0", "([BII)I", CALL) \
    X(aes_encryptBlock, CIPHERS "AESCrypt", "implEncryptBlock", "([BI[BI)V", CALL) \
    X(aes_decryptBlock, CIPHERS "AESCrypt", "implDecryptBlock", "([BI[BI)V", CALL) \
    X(ecb_encrypt, CIPHERS "ElectronicCodeBook", "implECBEncrypt", "([BII[BI)I", CALL) \
    X(ecb_decrypt, CIPHERS "ElectronicCodeBook", "implECBDecrypt", "([BII[BI)I", CALL) \
    X(chaining_encrypt, CIPHERS "CipherBlockChaining", "implEncrypt", "([BII[BI)I", CALL) \
    X(chaining_decrypt, CIPHERS "CipherBlockChaining", "implDecrypt", "([BII[BI)I", CALL) \
    X(counter_crypt, CIPHERS "CounterMode", "implCrypt", "([BII[BI)I", CALL) \
    X(ghash_processBlocks, CIPHERS "GHASH", "processBlocks", "([BII[J[J)V", CALL)

#define BIG_INTEGER_KERNELS(X) \
    X(big_multiplyToLen, BIG_CLASS, "implMultiplyToLen", "([II[II[I)[I", CALL) \
    X(big_squareToLen, BIG_CLASS, "implSquareToLen", "([II[II)[I", CALL) \
    X(big_multiplyKaratsuba, BIG_CLASS, "multiplyKaratsuba", "(" BIG_TYPE BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_multiplyToomCook3, BIG_CLASS, "multiplyToomCook3", "(" BIG_TYPE BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_squareKaratsuba, BIG_CLASS, "squareKaratsuba", "()" BIG_TYPE, CALL) \
    X(big_squareToomCook3, BIG_CLASS, "squareToomCook3", "()" BIG_TYPE, CALL) \
    X(big_divide, BIG_CLASS, "divide", "(" BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_remainder, BIG_CLASS, "remainder", "(" BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_divideAndRemainder, BIG_CLASS, "divideAndRemainder", "(" BIG_TYPE ")[" BIG_TYPE, CALL) \
    X(big_gcd, BIG_CLASS, "gcd", "(" BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_oddModPow, BIG_CLASS, "oddModPow", "(" BIG_TYPE BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_modInverse, BIG_CLASS, "modInverse", "(" BIG_TYPE ")" BIG_TYPE, CALL) \
    X(big_sqrt, BIG_CLASS, "sqrt", "()" BIG_TYPE, CALL) \
    X(big_toString, BIG_CLASS, "toString", "(I)Ljava/lang/String;", CALL)

#define INTRINSIC_KERNELS(X) \
    STRING_KERNELS(X) ARRAY_KERNELS(X) MATH_KERNELS(X) CHECKSUM_KERNELS(X) CRYPTO_KERNELS(X) BIG_INTEGER_KERNELS(X)
/* clang-format on */
