/* Adds up the journal's records, which drivers/common/settings.h describes. */
#include <string.h>
#include <unistd.h>

#include "cli/exec.h"

static const char *const summed[] = {"groups", "instructions", "cycles"};

struct tally tally_start(bool quiet)
{
    return (struct tally){
        .findings = json_object(), .kernels = json_object(), .messages = json_object(), .quiet = quiet};
}

static void add_to(json_t *object, const char *key, long long amount)
{
    json_object_set_new(object, key, json_integer(integer_at(object, key) + amount));
}

static void note_finding(struct tally *tally, const json_t *record)
{
    json_t *finding = json_object_get(record, "finding");

    if (json_object_get(tally->findings, string_at(record, "key")))
        return;
    json_object_set(finding, "kernel", json_object_get(record, "kernel"));
    json_object_set(tally->findings, string_at(record, "key"), finding);
    if (tally->quiet || !strcmp(string_at(finding, "severity"), "suppressed"))
        return;
    json_t *list = json_pack("[O]", finding);
    printf("\nwavestep: in kernel %s%s%s:", style(STYLE_BOLD), string_at(record, "kernel"),
           style(STYLE_PLAIN));
    print_findings(list);
    json_decref(list);
}

static json_t *row_for(struct tally *tally, const json_t *record)
{
    struct text key = {0};

    text_printf(&key, "%lld %s", integer_at(record, "wave"), string_at(record, "kernel"));
    json_t *row = json_object_get(tally->kernels, text_view(&key));
    if (!row)
        json_object_set_new(tally->kernels, text_view(&key),
                            row = json_pack("{sssIsbs{sisisi}s{}}", "name", string_at(record, "kernel"),
                                            "wave", integer_at(record, "wave"), "checked", false, "findings",
                                            "error", 0, "warning", 0, "suppressed", 0, "keys"));
    text_free(&key);
    return row;
}

static void note_dispatch(struct tally *tally, const json_t *record)
{
    json_t *row = row_for(tally, record), *key;
    size_t index;

    tally->at_fault |= json_is_false(json_object_get(record, "ok"));
    if (json_is_true(json_object_get(record, "checked")))
        json_object_set_new(row, "checked", json_true());
    add_to(row, "dispatches", 1);
    add_to(row, "timed_dispatches", json_is_integer(json_object_get(record, "cycles")));
    for (size_t i = 0; i < COUNT_OF(summed); i++)
        if (json_is_integer(json_object_get(record, summed[i])))
            add_to(row, summed[i], integer_at(record, summed[i]));
    json_array_foreach(json_object_get(record, "keys"), index, key) {
        json_t *finding = json_object_get(tally->findings, json_string_value(key));
        json_t *keys = json_object_get(row, "keys");
        if (!finding)
            continue;
        add_to(finding, "dispatches", 1);
        if (!json_object_get(keys, json_string_value(key)))
            add_to(json_object_get(row, "findings"), string_at(finding, "severity"), 1);
        json_object_set_new(keys, json_string_value(key), json_true());
    }
}

static void note_message(struct tally *tally, json_t *message)
{
    if (!tally->quiet && !json_object_get(tally->messages, json_string_value(message)))
        printf("wavestep: %s\n", json_string_value(message));
    json_object_set(tally->messages, json_string_value(message), message);
}

static void note_line(struct tally *tally, const char *line)
{
    json_t *record = json_loads(line, 0, NULL);

    if (json_is_object(json_object_get(record, "finding")))
        note_finding(tally, record);
    else if (json_is_string(json_object_get(record, "message")))
        note_message(tally, json_object_get(record, "message"));
    else if (json_object_get(record, "kernel"))
        note_dispatch(tally, record);
    json_decref(record);
}

void tally_read(struct tally *tally, int journal)
{
    char block[1 << 16];

    for (ssize_t got; (got = read(journal, block, sizeof block)) > 0;) {
        const char *next = block, *end = block + got;
        for (const char *stop; (stop = memchr(next, '\n', (size_t)(end - next))); next = stop + 1) {
            text_append(&tally->partial_line, next, (size_t)(stop - next));
            note_line(tally, text_view(&tally->partial_line));
            text_free(&tally->partial_line);
        }
        text_append(&tally->partial_line, next, (size_t)(end - next));
    }
    fflush(stdout);
}

static void print_verdict(const json_t *row)
{
    static const struct {
        const char *severity, *plural;
        enum style style;
    } kinds[] = {{"error", "s", STYLE_RED}, {"warning", "s", STYLE_YELLOW}, {"suppressed", "", STYLE_DIM}};
    const char *separator = "";

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        long long count = integer_at(json_object_get(row, "findings"), kinds[i].severity);
        if (!count)
            continue;
        printf("%s%s%lld %s%s%s", separator, style(kinds[i].style), count, kinds[i].severity,
               count == 1 ? "" : kinds[i].plural, style(STYLE_PLAIN));
        separator = ", ";
    }
    puts(*separator ? "" : json_is_true(json_object_get(row, "checked")) ? "none" : "not checked");
}

void tally_print(const struct tally *tally)
{
    const char *key;
    json_t *row;
    int width = (int)strlen("kernel");
    bool timed = false;

    if (!json_object_size(tally->kernels)) {
        puts("wavestep: the program ran no kernel");
        return;
    }
    json_object_foreach(tally->kernels, key, row) {
        width = MAX(width, (int)strlen(string_at(row, "name")));
        timed |= integer_at(row, "timed_dispatches") > 0;
    }
    printf("\n%s%-*s  wave  dispatches  workgroups  instructions%s  findings%s\n", style(STYLE_BOLD), width,
           "kernel", timed ? "        cycles" : "", style(STYLE_PLAIN));
    json_object_foreach(tally->kernels, key, row) {
        printf("%-*s  %4lld  %10lld  %10lld  %12lld  ", width, string_at(row, "name"),
               integer_at(row, "wave"), integer_at(row, "dispatches"), integer_at(row, "groups"),
               integer_at(row, "instructions"));
        /* A sum over only some of the dispatches would mislead. */
        if (integer_at(row, "timed_dispatches") == integer_at(row, "dispatches"))
            printf("%12lld  ", integer_at(row, "cycles"));
        else if (timed)
            printf("%12s  ", "-");
        print_verdict(row);
    }
}

static json_t *values_of(json_t *object)
{
    json_t *list = json_array(), *value;
    const char *key;

    json_object_foreach(object, key, value)
        json_array_append_new(list, json_deep_copy(value));
    return list;
}

json_t *tally_document(const struct tally *tally, int program_status)
{
    json_t *kernels = values_of(tally->kernels), *row;
    size_t index;

    json_array_foreach(kernels, index, row)
        json_object_del(row, "keys");
    return json_pack("{sbsisososo}", "ok", !tally->at_fault && !program_status, "program_status",
                     program_status, "kernels", kernels, "findings", values_of(tally->findings), "messages",
                     values_of(tally->messages));
}

void tally_free(struct tally *tally)
{
    json_decref(tally->findings);
    json_decref(tally->kernels);
    json_decref(tally->messages);
    text_free(&tally->partial_line);
}
