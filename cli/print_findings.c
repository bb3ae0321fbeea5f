/* Findings, in the manner of a compiler's diagnostics. */
#include <ctype.h>
#include <string.h>

#include "base/util.h"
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

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* GLSL and HLSL give no column. The caret then goes under the variable, or else the line's first word. */
static size_t caret_indent(const json_t *location, const char *variable)
{
    const char *source = string_at(location, "source");
    size_t column = (size_t)integer_at(location, "column");

    if (column && column <= strlen(source))
        return column - 1;
    for (const char *at = source; *variable && (at = strstr(at, variable)); at++)
        if ((at == source || !is_word_part(at[-1])) && !is_word_part(at[strlen(variable)]))
            return (size_t)(at - source);
    return strspn(source, " \t");
}

static void print_source(const json_t *location, const char *variable, const char *label)
{
    const char *source = string_at(location, "source");
    size_t indent = caret_indent(location, variable);

    if (!*source)
        return;
    printf("%5lld | %s\n      | ", integer_at(location, "line"), source);
    for (size_t i = 0; i < indent; i++)
        if ((source[i] & 0xc0) != 0x80)
            putchar(source[i] == '\t' ? '\t' : ' ');
    printf("%s^%s%s%s\n", style(STYLE_GREEN), *label ? " " : "", label, style(STYLE_PLAIN));
}

size_t finding_leader(const json_t *findings, size_t position)
{
    const json_t *wanted = json_object_get(json_array_get(findings, position), "part_of"), *each;
    size_t index;

    json_array_foreach(wanted ? findings : NULL, index, each)
        if (!json_object_get(each, "part_of") && integer_at(each, "line") == integer_at(wanted, "line") &&
            !strcmp(string_at(each, "kind"), string_at(wanted, "kind")) &&
            !strcmp(string_at(each, "file"), string_at(wanted, "file")) &&
            !strcmp(string_at(each, "severity"), "error"))
            return index;
    return position;
}

static bool is_part_of(const json_t *findings, size_t index, size_t leader)
{
    return index != leader && finding_leader(findings, index) == leader;
}

/* The lowest line after `last` that the fault's other findings of this kind name; 0 where there is none. */
static long long next_line(const json_t *findings, size_t leader, long long last)
{
    const char *kind = string_at(json_array_get(findings, leader), "kind");
    const json_t *each;
    long long next = 0;
    size_t index;

    json_array_foreach(findings, index, each) {
        if (!is_part_of(findings, index, leader) || strcmp(string_at(each, "kind"), kind) != 0)
            continue;
        long long lines[] = {integer_at(each, "line"),
                             integer_at(json_array_get(json_object_get(each, "related"), 0), "line")};
        for (size_t i = 0; i < COUNT_OF(lines); i++)
            next = lines[i] > last && (!next || lines[i] < next) ? lines[i] : next;
    }
    return next;
}

static void print_rest_of_fault(const json_t *findings, size_t leader)
{
    const char *kind = string_at(json_array_get(findings, leader), "kind");
    long long line = next_line(findings, leader, 0);
    const json_t *each;
    size_t index;

    if (line)
        printf("  also: %s at line%s %lld", kind, next_line(findings, leader, line) ? "s" : "", line);
    while (line) {
        line = next_line(findings, leader, line);
        printf(line ? ", %lld" : "\n", line);
    }
    json_array_foreach(findings, index, each)
        if (is_part_of(findings, index, leader) && strcmp(string_at(each, "kind"), kind) != 0)
            printf("  also: %s: %s\n", string_at(each, "kind"), string_at(each, "message"));
}

static void print_finding(const json_t *findings, size_t position)
{
    const json_t *finding = json_array_get(findings, position);
    const char *variable = string_at(finding, "variable");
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
    print_source(finding, variable, string_at(finding, "label"));
    json_array_foreach(json_object_get(finding, "related"), index, related) {
        print_place(related);
        printf("note: %s\n", string_at(related, "label"));
        print_source(related, variable, "");
    }
    print_rest_of_fault(findings, position);
    if (*string_at(finding, "hint"))
        printf("  hint: %s\n", string_at(finding, "hint"));
    if (*string_at(finding, "replay"))
        printf("  replay: %s\n", string_at(finding, "replay"));
    if (*string_at(finding, "debug"))
        printf("  debug: %s\n", string_at(finding, "debug"));
}

void print_findings(const json_t *findings)
{
    for (size_t index = 0; index < json_array_size(findings); index++) {
        if (finding_leader(findings, index) != index)
            continue;
        putchar('\n');
        print_finding(findings, index);
    }
}
