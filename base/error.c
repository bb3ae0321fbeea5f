#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(ws_error *error, ws_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool error_out_of_memory(ws_error *error)
{
    return error_set(error, WS_BAD_INPUT, "out of memory");
}

void error_prefix(ws_error *error, const char *format, ...)
{
    char prefix[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);

    size_t length = strlen(prefix);
    size_t kept = MIN(strlen(error->message), sizeof error->message - 1 - length);
    memmove(error->message + length, error->message, kept);
    memcpy(error->message, prefix, length);
    error->message[length + kept] = '\0';
}

void guard_fail(struct guard *guard, ws_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(guard->error->message, sizeof guard->error->message, format, arguments);
    va_end(arguments);
    guard->error->status = status;
    guard_leave(guard);
}

void guard_leave(struct guard *guard)
{
    longjmp(guard->jump, 1);
}
