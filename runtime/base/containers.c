#define STB_DS_IMPLEMENTATION
#include "runtime/base/containers.h"
