/* Findings as SARIF 2.1.0, which code hosts show beside the source. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/check.h"

static json_t *uri_json(const char *path)
{
    struct text uri = {0};

    while (!strncmp(path, "./", 2))
        path += 2;
    text_printf(&uri, "%s", *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(&uri, (*at < 0x80 && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *string = json_string(text_view(&uri));
    text_free(&uri);
    return string;
}

static json_t *message_json(const char *text)
{
    return json_pack("{ss}", "text", text);
}

static json_t *location_json(const json_t *place)
{
    json_t *physical = json_pack("{s{so}}", "artifactLocation", "uri", uri_json(string_at(place, "file")));
    json_t *location = json_pack("{so}", "physicalLocation", physical);

    if (integer_at(place, "line"))
        json_object_set_new(physical, "region",
                            json_pack("{sI}", "startLine", (json_int_t)integer_at(place, "line")));
    if (integer_at(place, "column"))
        json_object_set(json_object_get(physical, "region"), "startColumn", json_object_get(place, "column"));
    if (*string_at(place, "label"))
        json_object_set_new(location, "message", message_json(string_at(place, "label")));
    return location;
}

/* A result's related places have to differ, which their numbers see to. */
static void add_related(json_t *related, const json_t *place, const char *text)
{
    json_t *location = location_json(place);

    json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(related)));
    if (text)
        json_object_set_new(location, "message", message_json(text));
    json_array_append_new(related, location);
}

/* One result for a fault, with its other findings among the related places. */
static json_t *result_json(const json_t *report, size_t position)
{
    const json_t *findings = json_object_get(report, "findings"),
                 *finding = json_array_get(findings, position), *place;
    const char *hint = string_at(finding, "hint");
    json_t *related = json_array();
    size_t index;

    json_array_foreach(json_object_get(finding, "related"), index, place)
        add_related(related, place, NULL);
    json_array_foreach(findings, index, place)
        if (index != position && finding_leader(findings, index) == position)
            add_related(related, place, string_at(place, "message"));
    json_t *result = json_pack(
        "{sssss{so}s[o]sosIs{sssO*sO*}}", "ruleId", string_at(finding, "kind"), "level",
        strcmp(string_at(finding, "severity"), "warning") ? "error" : "warning", "message", "text",
        json_sprintf("%s%s%s", string_at(finding, "message"), *hint ? "\nHint: " : "", hint), "locations",
        location_json(finding), "relatedLocations", related, "occurrenceCount",
        (json_int_t)integer_at(finding, "count"), "properties", "launch", string_at(report, "launch"),
        "waves", json_object_get(finding, "waves"), "replay", json_object_get(finding, "replay"));
    if (*string_at(finding, "suppressed_by"))
        json_object_set_new(
            result, "suppressions",
            json_pack("[{ssss}]", "kind", "external", "justification", string_at(finding, "suppressed_by")));
    return result;
}

bool write_sarif(const char *path, const json_t *reports, ws_error *error)
{
    json_t *results = json_array(), *failures = json_array(), *rules = json_array(), *kinds = json_object();
    const json_t *report, *finding;
    size_t i, j;

    json_array_foreach(reports, i, report) {
        if (*string_at(report, "error"))
            json_array_append_new(failures, json_pack("{ssso}", "level", "error", "message",
                                                      message_json(string_at(report, "error"))));
        json_array_foreach(json_object_get(report, "findings"), j, finding) {
            const char *kind = string_at(finding, "kind");
            if (finding_leader(json_object_get(report, "findings"), j) != j)
                continue;
            json_array_append_new(results, result_json(report, j));
            if (!json_object_get(kinds, kind))
                json_array_append_new(rules, json_pack("{ss}", "id", kind));
            json_object_set_new(kinds, kind, json_true());
        }
    }
    json_decref(kinds);
    bool succeeded = !json_array_size(failures);
    char *text = json_take(json_pack("{sss[{s{s{ssssso}}s[{sbso}]so}]}", "version", "2.1.0", "runs", "tool",
                                     "driver", "name", "wavestep", "version", WS_VERSION, "rules", rules,
                                     "invocations", "executionSuccessful", succeeded,
                                     "toolExecutionNotifications", failures, "results", results));
    bool written = text ? file_write(path, text, strlen(text), error) : error_out_of_memory(error);
    free(text);
    return written;
}
