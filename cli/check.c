/* wavestep check */
#include "cli/check.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "wavestep.h"

/* Adds one word to a command, quoted for a shell where it has to be. */
static void text_word(struct text *text, const char *word)
{
    bool is_plain =
        *word &&
        !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@")];

    text_printf(text, is_plain ? " " : " '");
    for (const char *at = word; *at; at++)
        text_printf(text, *at == '\'' ? "'\\''" : "%c", *at);
    text_printf(text, "%s", is_plain ? "" : "'");
}

static void begin_command(struct text *text, const struct invocation *invocation, const char *command,
                          const char *launch)
{
    static const char *const passed_on[] = {"device", "step-limit"};

    text->length = 0;
    text_printf(text, "wavestep %s", command);
    text_word(text, launch);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const char *value = flag_value(invocation, passed_on[i]);
        if (value) {
            text_printf(text, " --%s", passed_on[i]);
            text_word(text, value);
        }
    }
}

static void add_commands(const struct invocation *invocation, const char *launch, json_t *finding)
{
    const char *kind = string_at(finding, "kind");
    long long wave = integer_at(finding, "wave"), schedule = integer_at(finding, "schedule");
    bool is_traced = !strcmp(kind, "reduction"), needs_two_runs = strstr(kind, "-dependent");
    struct text text = {0};

    if (strcmp(string_at(finding, "severity"), "error") != 0)
        return;
    begin_command(&text, invocation, is_traced ? "check" : "run", launch);
    if (is_traced)
        text_printf(&text, " --waves %lld --schedules %lld", wave, schedule + 1);
    else
        text_printf(&text, " --wave %lld --schedule %lld --mode checked", wave, schedule);
    json_object_set_new(finding, "replay", json_text(text_view(&text)));

    begin_command(&text, invocation, "debug", launch);
    text_printf(&text, " --wave %lld --schedule %lld", wave, schedule);
    if (!is_traced && !needs_two_runs)
        text_printf(&text,
                    integer_at(finding, "line") && integer_at(finding, "spirv_word") ? " --finding %s:%lld"
                                                                                     : " --finding %s",
                    kind, integer_at(finding, "line"));
    /* One line can race with several others. */
    long long other_line = integer_at(json_array_get(json_object_get(finding, "related"), 0), "line");
    if (!strcmp(kind, "data-race") && integer_at(finding, "line") && other_line)
        text_printf(&text, ":%lld", other_line);
    json_object_set_new(finding, "debug", json_text(text_view(&text)));
    text_free(&text);
}

/* The launch file's report. NULL, with the error set, where it could not be checked. */
static json_t *check_launch(const struct invocation *invocation, const char *path, ws_error *error)
{
    start_progress(invocation->options);
    ws_launch *launch = ws_launch_open(path, error);
    ws_report *report = launch ? ws_launch_check(launch, invocation->options, error) : NULL;
    char *text = report ? ws_report_json(report) : NULL;
    json_t *document = text ? json_loads(text, 0, NULL) : NULL, *finding;
    size_t index;

    stop_progress();
    if (report && !document)
        error_out_of_memory(error);
    json_array_foreach(json_object_get(document, "findings"), index, finding)
        add_commands(invocation, path, finding);
    free(text);
    ws_report_free(report);
    ws_launch_free(launch);
    return document;
}

static void print_accuracy(const json_t *claim)
{
    const json_t *bound = json_object_get(claim, "error_bound"),
                 *observed = json_object_get(claim, "observed_error");
    bool by_width = json_is_true(json_object_get(claim, "bits_vary_with_width"));
    bool by_schedule = json_is_true(json_object_get(claim, "bits_vary_with_schedule"));

    if (!observed)
        return;
    printf("    ");
    if (json_is_number(bound))
        printf("depth %lld bounds the rounding error by %.3g; ", integer_at(claim, "depth"),
               json_number_value(bound));
    if (json_is_number(observed))
        printf("%.3g observed against the exact result; ", json_number_value(observed));
    printf("the bits %s\n", by_width && by_schedule ? "change with the width and with the schedule"
                            : by_width              ? "change with the width"
                            : by_schedule           ? "change with the schedule"
                                                    : "are the same in every run");
}

static void print_report(const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings"), *each;
    bool ok = json_is_true(json_object_get(report, "ok"));
    size_t index;

    print_findings(findings);
    printf("%s%s%s:%s %s\n", json_array_size(findings) ? "\n" : "", style(ok ? STYLE_GREEN : STYLE_RED),
           string_at(report, "launch"), style(STYLE_PLAIN), string_at(report, "summary"));
    json_array_foreach(json_object_get(report, "skipped"), index, each)
        printf("  not tried at %lld: %s\n", integer_at(each, "wave"), string_at(each, "reason"));
    json_array_foreach(json_object_get(report, "claims"), index, each) {
        if (strcmp(string_at(each, "verdict"), "wrong") != 0)
            printf("  %s\n", string_at(each, "message"));
        print_accuracy(each);
    }
    if (integer_at(report, "suppressed"))
        printf("  %lld finding%s suppressed\n", integer_at(report, "suppressed"),
               integer_at(report, "suppressed") == 1 ? "" : "s");
    if (integer_at(report, "findings_dropped"))
        printf("  %lld more findings are not shown\n", integer_at(report, "findings_dropped"));
}

/* One file that cannot be used does not keep the others from being checked. */
static int check_all(const struct invocation *invocation, json_t *reports)
{
    int status = WS_OK;

    for (char **path = invocation->operands; *path; path++) {
        ws_error error;
        json_t *report = check_launch(invocation, *path, &error);
        if (report && !invocation->json)
            print_report(report);
        fflush(stdout);
        if (!report) {
            fprintf(stderr, "wavestep: %s\n", error.message);
            report = json_pack("{sbsososis[]}", "ok", false, "launch", json_text(*path), "error",
                               json_text(error.message), "status", error.status, "findings");
            status = status == WS_BAD_INPUT ? status : (int)error.status;
        }
        status = MAX(status, json_is_true(json_object_get(report, "ok")) ? WS_OK : WS_KERNEL_FAULT);
        json_array_append_new(reports, report);
    }
    return status;
}

/* With several launch files, `findings` still lists them all, each with the name of its own. */
static json_t *joint_document(json_t *reports, int status)
{
    json_t *findings = json_array(), *report, *finding;
    size_t i, j;

    if (json_array_size(reports) == 1) {
        json_decref(findings);
        return json_incref(json_array_get(reports, 0));
    }
    json_array_foreach(reports, i, report) {
        json_array_foreach(json_object_get(report, "findings"), j, finding) {
            json_object_set(finding, "launch", json_object_get(report, "launch"));
            json_array_append(findings, finding);
        }
    }
    return json_pack("{sbsosO}", "ok", status == WS_OK, "findings", findings, "launches", reports);
}

static void print_tally(const json_t *reports)
{
    size_t index, passed = 0;
    const json_t *report;

    json_array_foreach(reports, index, report)
        passed += json_is_true(json_object_get(report, "ok"));
    if (json_array_size(reports) > 1)
        printf("\n%zu of %zu launch files pass\n", passed, json_array_size(reports));
}

static int run(const struct invocation *invocation)
{
    const char *sarif = flag_value(invocation, "sarif"), *junit = flag_value(invocation, "junit");
    ws_error error;

    if (flag_value(invocation, "html") && invocation->operand_count > 1) {
        error_set(&error, WS_BAD_INPUT, "--html makes the page of one launch file, and there are %d",
                  invocation->operand_count);
        return fail(invocation, &error);
    }
    json_t *reports = json_array();
    int status = check_all(invocation, reports);
    if ((sarif && !write_sarif(sarif, reports, &error)) || (junit && !write_junit(junit, reports, &error)))
        status = fail(invocation, &error);
    else if (invocation->json)
        status = print_document(invocation, json_take(joint_document(reports, status)), NULL, status);
    else
        print_tally(reports);
    json_decref(reports);
    return status;
}

static const struct flag flags[] = {
    FLAG_DEVICE,
    {"waves", "32,64", "the wave widths to try (default: those from 8 to 128 that the device has)", true},
    {"schedules", "N", "schedules to try at each width (default 2, or 6 with atomics or races)", true},
    {"suppress", "KIND[:WHERE]", "count findings as intended; WHERE is LINE, FILE:LINE or a variable", true},
    {"sarif", "FILE", "also write the findings as SARIF", false},
    {"junit", "FILE", "also write a JUnit test case for each launch file and width", false},
    {"html", "FILE", "write the report as one self-contained page", true},
    FLAG_STEP_LIMIT,
    FLAG_THREADS,
    FLAG_JSON,
    {0},
};

const struct command check_command = {
    "check", "LAUNCH...", "Validate launch files across wave widths and schedules, and prove their claims.",
    1,       INT_MAX,     flags,
    run};
