#include "sim/options.h"

const struct option timing_option_table[] = {{0}};
