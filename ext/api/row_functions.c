#include "api/call.h"

const Function row_functions[] = {{0}};
