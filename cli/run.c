/* wavestep run */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cli/cli.h"
#include "cli/print_timing.h"

static const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

static void print_dispatch(const json_t *dispatch)
{
    long long groups = integer_at(dispatch, "groups"), waves = integer_at(dispatch, "waves_per_group");

    printf("%s%s%s on %s, wave%lld: %lld workgroup%s of %lld wave%s, %lld wave instructions\n",
           style(STYLE_BOLD), string_at(dispatch, "kernel"), style(STYLE_PLAIN),
           string_at(dispatch, "device"), integer_at(dispatch, "wave"), groups, plural(groups), waves,
           plural(waves), integer_at(dispatch, "instructions"));
}

static bool is_mismatched(const json_t *report, const char *name)
{
    size_t index;
    const json_t *finding;

    json_array_foreach(json_object_get(report, "findings"), index, finding)
        if (!strcmp(string_at(finding, "kind"), "mismatch") && !strcmp(string_at(finding, "variable"), name))
            return true;
    return false;
}

static void print_result(const json_t *report, const json_t *result)
{
    const json_t *first = json_object_get(result, "first"), *number;
    size_t index;

    printf("%s = [", string_at(result, "name"));
    json_array_foreach(first, index, number)
        printf("%s%s", index ? ", " : "", json_string_value(number));
    if (integer_at(result, "count") > (long long)json_array_size(first))
        printf(", ... %lld in all", integer_at(result, "count"));
    printf("]");
    if (json_is_true(json_object_get(result, "expected"))) {
        bool wrong = is_mismatched(report, string_at(result, "name"));
        printf("  %s%s%s", style(wrong ? STYLE_RED : STYLE_GREEN), wrong ? "not as expected" : "as expected",
               style(STYLE_PLAIN));
    }
    putchar('\n');
}

static void print_report(const json_t *report)
{
    const json_t *dispatches = json_object_get(report, "dispatches"), *each;
    size_t index;

    if (!dispatches)
        print_dispatch(report);
    json_array_foreach(dispatches, index, each) {
        print_dispatch(each);
        print_timing(each);
    }
    if (dispatches && json_object_get(report, "cycles"))
        printf("%s%lld cycles in all%s\n", style(STYLE_BOLD), integer_at(report, "cycles"),
               style(STYLE_PLAIN));
    fputs(string_at(report, "printed"), stdout);
    json_array_foreach(json_object_get(report, "results"), index, each)
        print_result(report, each);
    if (!dispatches)
        print_timing(report);
    print_findings(json_object_get(report, "findings"));
}

static bool request_save(ws_launch *launch, const char *request, ws_error *error)
{
    const char *equals = strchr(request, '=');
    if (!equals)
        return error_set(error, WS_BAD_INPUT, "--save takes ARG=FILE, not '%s'", request);

    char *name = strndup(request, (size_t)(equals - request));
    bool requested = name ? ws_launch_save(launch, name, equals + 1, error) : error_out_of_memory(error);
    if (!requested)
        error_prefix(error, "--save: ");
    free(name);
    return requested;
}

static int run(const struct invocation *invocation)
{
    ws_error error;
    ws_launch *launch = ws_launch_open(invocation->operands[0], &error);
    bool ready = launch;

    for (int i = 0; ready && i < invocation->setting_count; i++)
        if (!strcmp(invocation->settings[i].flag->name, "save"))
            ready = request_save(launch, invocation->settings[i].value, &error);
    start_progress(invocation->options);
    ws_report *report = ready ? ws_launch_run(launch, invocation->options, &error) : NULL;
    int status = report ? print_document(invocation, ws_report_json(report), print_report,
                                         (int)ws_report_status(report))
                        : fail(invocation, &error);
    ws_report_free(report);
    ws_launch_free(launch);
    return status;
}

static const struct flag flags[] = {
    FLAG_DEVICE,
    FLAG_WAVE,
    {"mode", "MODE", "fast (results), checked (and findings) or timed (and cycles; the default)", true},
    {"placement", "cu|wgp", "where a workgroup's waves go (default wgp, where the device has it)", true},
    {"caches", "warm|cold", "how the caches start (default warm where the buffers fit in L2)", true},
    {"dynamic-vgprs", "on|off", "let waves take registers as they need them (rdna4, wave32)", true},
    {"html", "FILE", "write the report as one self-contained page", true},
    {"trace", "FILE", "write a trace: .json for Perfetto, or .csv", true},
    {"trace-groups", "0-3,8", "record only these workgroups, in the trace and on the page", true},
    {"trace-cycles", "FROM-TO", "record only these cycles", true},
    {"save", "ARG=FILE", "write a buffer to .npy, .bin, .csv or .txt, or an image to .png; may be repeated",
     false},
    {"schedule", "SEED", "order of waves and workgroups: 0 by index (default), 1 reversed, others shuffled",
     true},
    {"optimize", "on|off", "off keeps every variable in memory, as the debugger does", true},
    {"suppress", "KIND[:WHERE]",
     "count a finding as intended, at a LINE, FILE:LINE or VARIABLE; may be repeated", true},
    {"robust", "WHAT", "out-of-bounds accesses only warn, in: off (default), buffers, images or on", true},
    FLAG_STEP_LIMIT,
    FLAG_THREADS,
    FLAG_JSON,
    {0},
};

const struct command run_command = {
    "run", "LAUNCH", "Run a launch file: its results, findings and cycles.", 1, 1, flags, run};
