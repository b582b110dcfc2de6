#include "runtime/jdk/inspect_hooks.h"

struct inspect_hooks inspect_hooks;
