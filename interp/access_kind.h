/* interp/access_kind.h: the position of a type within each family of loads and stores in operations.def. */
#pragma once

#include "runtime/model/descriptor.h"

enum load_kind { LOAD_BYTE, LOAD_CHAR, LOAD_SHORT, LOAD_32, LOAD_64 };
enum store_kind { STORE_BOOLEAN, STORE_8, STORE_16, STORE_32, STORE_64, STORE_REF };

static inline enum load_kind load_kind(char type)
{
    return type == 'C' ? LOAD_CHAR : type_shift(type) ? LOAD_CHAR + type_shift(type) : LOAD_BYTE;
}

static inline enum store_kind store_kind(char type)
{
    return type == 'Z' ? STORE_BOOLEAN : type == 'L' ? STORE_REF : STORE_8 + type_shift(type);
}
