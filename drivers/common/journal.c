#include "drivers/common/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "drivers/common/session.h"
#include "drivers/common/settings.h"

static pthread_mutex_t counts_lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *counts;

json_int_t journal_count(const char *topic, const char *name)
{
    struct text key = {0};

    text_printf(&key, "%s %s", topic, name);
    pthread_mutex_lock(&counts_lock);
    if (!counts)
        counts = json_object();
    json_int_t earlier = json_integer_value(json_object_get(counts, text_view(&key)));
    json_object_set_new_nocheck(counts, text_view(&key), json_integer(earlier + 1));
    pthread_mutex_unlock(&counts_lock);
    text_free(&key);
    return earlier;
}

/* Takes over the record. False where no `exec` is listening. */
static bool append(json_t *record)
{
    const char *path = getenv(JOURNAL_VARIABLE);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    char *line = file >= 0 ? json_dumps(record, JSON_COMPACT) : NULL;
    size_t length = line ? strlen(line) + 1 : 0;

    if (line)
        line[length - 1] = '\n';
    bool written = line && write(file, line, length) == (ssize_t)length;
    if (file >= 0)
        close(file);
    free(line);
    json_decref(record);
    return written;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void text_place(struct text *text, const json_t *place)
{
    json_int_t line = json_integer_value(json_object_get(place, "line"));

    if (place)
        text_printf(text, line ? "%s:%lld" : "%s (word %lld)", text_at(place, "file"),
                    line ? line : json_integer_value(json_object_get(place, "spirv_word")));
}

/* A finding is its kind and its two places, in either order. */
static json_t *note_finding(const char *kernel, json_t *finding)
{
    struct text here = {0}, there = {0}, key = {0};
    const json_t *related = json_array_get(json_object_get(finding, "related"), 0);

    text_place(&here, finding);
    text_place(&there, related);
    bool in_order = strcmp(text_view(&here), text_view(&there)) < 0;
    text_printf(&key, "%s %s %s %s", text_at(finding, "severity"), text_at(finding, "kind"),
                text_view(in_order ? &here : &there), text_view(in_order ? &there : &here));
    json_t *result = json_text(text_view(&key));

    if (!journal_count("finding", text_view(&key)) &&
        !append(json_pack("{sOsOso}", "finding", finding, "key", result, "kernel", json_text(kernel)))) {
        fprintf(stderr, "%s: %s: %s: %s (in kernel %s)\n", text_view(&here), text_at(finding, "severity"),
                text_at(finding, "kind"), text_at(finding, "message"), kernel);
        if (related)
            fprintf(stderr, "%s: note: %s\n", text_view(&there), text_at(related, "label"));
    }
    text_free(&here);
    text_free(&there);
    text_free(&key);
    return result;
}

void journal_dispatch(const char *kernel, const json_t *report, bool checked)
{
    static const char *const figures[] = {"wave", "groups", "instructions", "cycles", "ok"};
    json_t *keys = json_array(), *finding;
    size_t index;

    json_array_foreach(json_object_get(report, "findings"), index, finding)
        json_array_append_new(keys, note_finding(kernel, finding));
    json_t *record = json_pack("{sosbso}", "kernel", json_text(kernel), "checked", checked, "keys", keys);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set(record, figures[i], json_object_get(report, figures[i]));
    append(record);
}

void session_say(ws_status status, const char *format, ...)
{
    char message[sizeof(ws_error)];
    int used = snprintf(message, sizeof message, "%s: ",
                        status == WS_OK              ? "note"
                        : status == WS_UNIMPLEMENTED ? "not implemented"
                                                     : "error");
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    va_end(arguments);
    if (!journal_count("message", message) && !append(json_pack("{so}", "message", json_text(message))))
        fprintf(stderr, "wavestep: %s\n", message);
}
