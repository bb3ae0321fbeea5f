#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "sim/options.h"

enum { MAX_RANGE_LENGTH = 48 };

bool trace_wants_group(const struct trace_options *options, uint64_t group)
{
    for (size_t i = 0; i < options->group_range_count; i++)
        if (group >= options->groups[i].first && group <= options->groups[i].last)
            return true;
    return !options->group_range_count;
}

/* "5", "5-9", or "5-" for no end. */
static bool parse_range(const char *text, size_t length, struct range *range)
{
    char copy[MAX_RANGE_LENGTH] = {0};
    if (length >= sizeof copy)
        return false;

    char *dash = strchr(memcpy(copy, text, length), '-');
    if (dash)
        *dash = '\0';
    if (!text_to_unsigned(copy, &range->first))
        return false;
    range->last = dash ? UINT64_MAX : range->first;
    return (!dash || !dash[1] || text_to_unsigned(dash + 1, &range->last)) && range->first <= range->last;
}

static bool set_groups(ws_options *options, const char *text, ws_error *error)
{
    size_t count = 1;
    for (const char *at = text; *at; at++)
        count += *at == ',';
    struct range *ranges = ARENA_NEW(&options->arena, struct range, count);
    if (!ranges)
        return error_out_of_memory(error);

    const char *item = text;
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(item, ",");
        if (!parse_range(item, length, &ranges[i]))
            return error_set(error, WS_BAD_INPUT, "'%s' is not a list of workgroups such as 0-3,8", text);
        item += length + 1;
    }
    options->trace.groups = ranges;
    options->trace.group_range_count = count;
    return true;
}

static bool set_cycles(ws_options *options, const char *text, ws_error *error)
{
    struct range range;
    if (!parse_range(text, strlen(text), &range) || range.first == range.last)
        return error_set(error, WS_BAD_INPUT, "'%s' is not a range of cycles such as 1000-5000 or 1000-",
                         text);
    options->trace.start_cycle = range.first;
    options->trace.end_cycle = range.last;
    return true;
}

static bool set_file(ws_options *options, const char *text, ws_error *error)
{
    if (!path_has_extension(text, ".json") && !path_has_extension(text, ".csv"))
        return error_set(error, WS_BAD_INPUT, "'%s' must end in .json (for Perfetto) or .csv", text);
    options->trace.file = option_string(options, text, error);
    return options->trace.file;
}

/* Insisting on the extension keeps `--html a.yaml b.yaml` from overwriting a launch file. */
static bool set_html(ws_options *options, const char *text, ws_error *error)
{
    if (!path_has_extension(text, ".html") && !path_has_extension(text, ".htm"))
        return error_set(error, WS_BAD_INPUT, "'%s' must end in .html", text);
    options->trace.html = option_string(options, text, error);
    return options->trace.html;
}

const struct option trace_option_table[] = {
    {"trace", set_file}, {"trace-groups", set_groups}, {"trace-cycles", set_cycles}, {"html", set_html}, {0},
};
