#include "api/call.h"

const Function type_functions[] = {{0}};
