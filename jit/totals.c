#include "jit/totals.h"

struct jit_totals jit_totals;
