#include "api/call.h"

const Function graph_functions[] = {{0}};
