/* The `print` opcode. */
#ifndef SIM_PRINTF_H
#define SIM_PRINTF_H

#include "isa/inst.h"

inst_handler run_print;

#endif
