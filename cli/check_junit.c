/* A sweep as JUnit XML: a suite for each launch file, and a case for each wave width. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/check.h"

/* XML cannot hold most control characters, even escaped. */
static void text_escaped(struct text *xml, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr("<>&\"\n\t", *at))
            text_printf(xml, "&#%d;", *at);
        else
            text_printf(xml, "%c", *at < ' ' ? '?' : *at);
    }
}

static void text_attribute(struct text *xml, const char *name, const char *value)
{
    text_printf(xml, " %s=\"", name);
    text_escaped(xml, value);
    text_printf(xml, "\"");
}

static bool fails_at(const json_t *finding, long long wave)
{
    const json_t *width;
    size_t index;

    json_array_foreach(json_object_get(finding, "waves"), index, width)
        if (json_integer_value(width) == wave)
            return !strcmp(string_at(finding, "severity"), "error");
    return false;
}

/* Readers expect one failure in a case, so its body lists all the findings. */
static void text_failure(struct text *xml, const json_t *report, long long wave)
{
    const json_t *finding, *first = NULL;
    struct text body = {0};
    size_t index;

    json_array_foreach(json_object_get(report, "findings"), index, finding) {
        if (!fails_at(finding, wave))
            continue;
        first = first ? first : finding;
        text_printf(&body, "%s:%lld: %s: %s\n  replay: %s\n", string_at(finding, "file"),
                    integer_at(finding, "line"), string_at(finding, "kind"), string_at(finding, "message"),
                    string_at(finding, "replay"));
    }
    if (first) {
        text_printf(xml, "<failure");
        text_attribute(xml, "type", string_at(first, "kind"));
        text_attribute(xml, "message", string_at(first, "message"));
        text_printf(xml, ">");
        text_escaped(xml, text_view(&body));
        text_printf(xml, "</failure>");
    }
    text_free(&body);
}

static void begin_case(struct text *xml, const json_t *report, long long wave)
{
    text_printf(xml, "    <testcase");
    text_attribute(xml, "classname", string_at(report, "launch"));
    text_printf(xml, wave ? " name=\"wave%lld\">" : " name=\"launch\">", wave);
}

static void text_suite(struct text *xml, const json_t *report)
{
    const json_t *widths = json_object_get(report, "widths"), *width;
    bool is_unusable = *string_at(report, "error");
    size_t index, failures = 0;

    json_array_foreach(widths, index, width)
        failures += !json_is_true(json_object_get(width, "ok"));
    text_printf(xml, "  <testsuite");
    text_attribute(xml, "name", string_at(report, "launch"));
    text_printf(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\">\n",
                json_array_size(widths) + is_unusable, failures, is_unusable);
    json_array_foreach(widths, index, width) {
        begin_case(xml, report, integer_at(width, "wave"));
        text_failure(xml, report, integer_at(width, "wave"));
        text_printf(xml, "</testcase>\n");
    }
    if (is_unusable) {
        begin_case(xml, report, 0);
        text_printf(xml, "<error");
        text_attribute(xml, "message", string_at(report, "error"));
        text_printf(xml, "/></testcase>\n");
    }
    text_printf(xml, "  </testsuite>\n");
}

bool write_junit(const char *path, const json_t *reports, ws_error *error)
{
    struct text xml = {0};
    const json_t *report;
    size_t index;

    text_printf(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"wavestep check\">\n");
    json_array_foreach(reports, index, report)
        text_suite(&xml, report);
    text_printf(&xml, "</testsuites>\n");
    char *text = text_take(&xml);
    bool written = text ? file_write(path, text, strlen(text), error) : error_out_of_memory(error);
    free(text);
    return written;
}
