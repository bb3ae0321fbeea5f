/* Findings, in the manner of a compiler's diagnostics. */
#include <string.h>

#include "cli/cli.h"

static void print_place(const json_t *location)
{
    printf("%s%s", style(STYLE_BOLD), string_at(location, "file"));
    if (integer_at(location, "line"))
        printf(":%lld", integer_at(location, "line"));
    else if (integer_at(location, "spirv_word"))
        printf(" (word %lld)", integer_at(location, "spirv_word"));
    printf(":%s ", style(STYLE_PLAIN));
}

/* Without a column, the caret goes under the line's first word. */
static void print_source(const json_t *location, const char *label)
{
    const char *source = string_at(location, "source");
    size_t column = (size_t)integer_at(location, "column");
    size_t indent = column && column <= strlen(source) ? column - 1 : strspn(source, " \t");

    if (!*source)
        return;
    printf("%5lld | %s\n      | ", integer_at(location, "line"), source);
    for (size_t i = 0; i < indent; i++)
        if ((source[i] & 0xc0) != 0x80)
            putchar(source[i] == '\t' ? '\t' : ' ');
    printf("%s^%s%s%s\n", style(STYLE_GREEN), *label ? " " : "", label, style(STYLE_PLAIN));
}

static void print_finding(const json_t *finding)
{
    const char *severity = string_at(finding, "severity");
    size_t index;
    const json_t *related;

    print_place(finding);
    if (!strcmp(severity, "suppressed")) {
        printf("suppressed: %s, %lld time%s, by %s\n", string_at(finding, "kind"),
               integer_at(finding, "count"), integer_at(finding, "count") == 1 ? "" : "s",
               string_at(finding, "suppressed_by"));
        return;
    }
    printf("%s%s:%s %s: %s", style(strcmp(severity, "error") ? STYLE_YELLOW : STYLE_RED), severity,
           style(STYLE_PLAIN), string_at(finding, "kind"), string_at(finding, "message"));
    if (integer_at(finding, "count") > 1)
        printf(" (%lld times)", integer_at(finding, "count"));
    putchar('\n');
    print_source(finding, string_at(finding, "label"));
    json_array_foreach(json_object_get(finding, "related"), index, related) {
        print_place(related);
        printf("note: %s\n", string_at(related, "label"));
        print_source(related, "");
    }
    if (*string_at(finding, "hint"))
        printf("  hint: %s\n", string_at(finding, "hint"));
    if (*string_at(finding, "replay"))
        printf("  replay: %s\n", string_at(finding, "replay"));
    if (*string_at(finding, "debug"))
        printf("  debug: %s\n", string_at(finding, "debug"));
}

void print_findings(const json_t *findings)
{
    size_t index;
    const json_t *finding;

    json_array_foreach(findings, index, finding) {
        putchar('\n');
        print_finding(finding);
    }
}
