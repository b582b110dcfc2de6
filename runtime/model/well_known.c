#include "runtime/model/well_known.h"

struct well_known_classes classes SAVED;
struct well_known_offsets offsets SAVED;
