/* The debugger. It is spoken to in text: the prompt's command lines, or the Debug Adapter Protocol. */
#ifndef WAVESTEP_DEBUG_H
#define WAVESTEP_DEBUG_H

#include "wavestep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ws_debugger ws_debugger;

typedef enum ws_debugger_state {
    WS_DEBUGGER_WAITING,
    WS_DEBUGGER_RUNNING, /* send it nothing to have it go on, or input such as "interrupt" */
    WS_DEBUGGER_ENDED
} ws_debugger_state;

/* Stopped at the start of a launch file's run, and taking command lines. Where `launch_path` is NULL it takes
 * the protocol's byte stream instead, whose `launch` request names the file and may change the options. */
ws_debugger *ws_debugger_open(const char *launch_path, ws_options *options, ws_error *error);
/* Takes one command line, or any piece of the stream, and returns the answer so far for the caller to free. A
 * running kernel goes on for only a few milliseconds a call. NULL for a command that is refused, after which
 * the debugger is as it was, and for a broken stream, which ends it. */
char *ws_debugger_send(ws_debugger *debugger, const char *input, size_t size, ws_error *error);
ws_debugger_state ws_debugger_state_of(const ws_debugger *debugger);
/* WS_KERNEL_FAULT where the kernel was seen to be at fault. */
ws_status ws_debugger_close(ws_debugger *debugger);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
