#include "sim/options.h"

#include <string.h>

enum { MAX_SCHEDULES = 10000 };

/* Calls `add` for each item of a list with commas. */
static bool set_each(ws_options *options, const char *text, ws_error *error,
                     bool (*add)(ws_options *options, const char *item, ws_error *error))
{
    for (;; text++) {
        size_t length = strcspn(text, ",");
        const char *item = arena_printf(&options->arena, "%.*s", (int)length, text);
        if (!(item ? add(options, item, error) : error_out_of_memory(error)))
            return false;
        text += length;
        if (!*text)
            return true;
    }
}

static bool add_suppression(ws_options *options, const char *text, ws_error *error)
{
    return suppression_add(&options->check.suppressions, &options->arena, text, error);
}

static bool set_suppress(ws_options *options, const char *text, ws_error *error)
{
    return set_each(options, text, error, add_suppression);
}

static bool add_width(ws_options *options, const char *text, ws_error *error)
{
    ws_options single = *options;
    if (!ws_options_set(&single, "wave", text, error))
        return false;
    options->check.widths |= single.width;
    return true;
}

static bool set_waves(ws_options *options, const char *text, ws_error *error)
{
    options->check.widths = 0;
    return set_each(options, text, error, add_width);
}

static bool set_robust(ws_options *options, const char *text, ws_error *error)
{
    int choice = option_choice(text, (const char *const[]){"off", "buffers", "images", "on", NULL}, error);
    if (choice >= 0)
        options->check.robustness = (unsigned)choice;
    return choice >= 0;
}

static bool set_schedules(ws_options *options, const char *text, ws_error *error)
{
    uint64_t count = options->check.schedules;
    bool parsed = option_number(text, 1, MAX_SCHEDULES, &count, error);
    options->check.schedules = (uint32_t)count;
    return parsed;
}

const struct option check_option_table[] = {
    {"suppress", set_suppress},
    {"robust", set_robust},
    {"waves", set_waves},
    {"schedules", set_schedules},
    {0},
};
