#include "sim/report.h"

#include <stdlib.h>

ws_report *report_create(ws_error *error)
{
    ws_report *report = calloc(1, sizeof *report);
    if (report && (report->fields = json_object()))
        return report;
    free(report);
    error_out_of_memory(error);
    return NULL;
}

void report_set(ws_report *report, const char *key, json_t *value)
{
    json_object_set_new(report->fields, key, value);
}

ws_status ws_report_status(const ws_report *report)
{
    return findings_have_error(&report->findings) ? WS_KERNEL_FAULT : WS_OK;
}

json_t *report_document(const ws_report *report)
{
    json_t *document = json_pack("{sb}", "ok", ws_report_status(report) == WS_OK);

    json_object_update(document, report->fields);
    json_object_set_new(document, "findings", findings_json(&report->findings));
    if (report->printed.length)
        json_object_set_new(document, "printed", json_text(text_view(&report->printed)));
    if (report->findings.dropped)
        json_object_set_new(document, "findings_dropped", json_integer((json_int_t)report->findings.dropped));
    return document;
}

char *ws_report_json(const ws_report *report)
{
    return json_take(report_document(report));
}

void ws_report_free(ws_report *report)
{
    if (!report)
        return;
    findings_free(&report->findings);
    text_free(&report->printed);
    json_decref(report->fields);
    free(report);
}
