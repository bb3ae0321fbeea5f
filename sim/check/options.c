#include "sim/options.h"

const struct option check_option_table[] = {{0}};
