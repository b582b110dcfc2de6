#include "runtime/base/flags.h"

#define AS_DEFAULT(type, name, value, ...) .name = (value),
struct flags flags = {VM_FLAGS(AS_DEFAULT)};
