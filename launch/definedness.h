#ifndef LAUNCH_DEFINEDNESS_H
#define LAUNCH_DEFINEDNESS_H

#include "launch/launch.h"

/* Fails through the launch's guard. */
void definedness_parse(ws_launch *launch, struct argument *argument);
void definedness_reset(ws_launch *launch);

#endif
