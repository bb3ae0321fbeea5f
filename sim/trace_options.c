#include "sim/options.h"

const struct option trace_option_table[] = {{0}};
