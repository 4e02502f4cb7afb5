#include "api/call.h"

const Function dynamic_functions[] = {{0}};
