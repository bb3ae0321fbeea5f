/* wavestep inspect */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"

static void print_list(const char *label, const json_t *list)
{
    size_t index;
    const json_t *item;

    json_array_foreach(list, index, item)
        printf("%s%s", index ? ", " : label, json_string_value(item));
    if (json_array_size(list))
        putchar('\n');
}

static void print_size(const char *label, const json_t *size, const char *ending)
{
    printf("%s%lld x %lld x %lld%s\n", label, json_integer_value(json_array_get(size, 0)),
           json_integer_value(json_array_get(size, 1)), json_integer_value(json_array_get(size, 2)), ending);
}

static void print_attributes(const json_t *attributes)
{
    const json_t *required = json_object_get(attributes, "required_size"),
                 *hint = json_object_get(attributes, "size_hint");

    if (required && json_object_get(attributes, "size_spec_ids"))
        print_size("  workgroup size: ", required, ", from specialization constants that `local` sets");
    else if (required)
        print_size("  required workgroup size: ", required, "");
    else
        printf("  workgroup size: chosen by the launch\n");
    if (hint)
        print_size("  work_group_size_hint: ", hint, "");
    if (*string_at(attributes, "vec_type_hint"))
        printf("  vec_type_hint: %s\n", string_at(attributes, "vec_type_hint"));
    if (integer_at(attributes, "required_wave"))
        printf("  required wave width: %lld\n", integer_at(attributes, "required_wave"));
}

static void print_variables(const json_t *variables)
{
    static const char *const keys[] = {"name", "type", "address_space", "storage_class", "access"};
    static const char *const headings[] = {"variable", "type", "address space", "storage class", "access"};
    int widths[COUNT_OF(keys)];
    size_t index;
    const json_t *variable;

    printf("\n  %s", style(STYLE_DIM));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        widths[i] = (int)strlen(headings[i]);
        json_array_foreach(variables, index, variable)
            widths[i] = MAX(widths[i], (int)strlen(string_at(variable, keys[i])));
        printf("%-*s  ", widths[i], headings[i]);
    }
    printf("binding%s\n", style(STYLE_PLAIN));
    json_array_foreach(variables, index, variable) {
        printf("  ");
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            printf("%-*s  ", widths[i], *string_at(variable, keys[i]) ? string_at(variable, keys[i]) : "-");
        if (*string_at(variable, "no_binding_because"))
            printf("none: %s", string_at(variable, "no_binding_because"));
        else
            printf("set %lld, binding %lld", integer_at(variable, "set"), integer_at(variable, "binding"));
        if (integer_at(variable, "descriptors"))
            printf(", %lld descriptors", integer_at(variable, "descriptors"));
        printf("%s\n", json_is_true(json_object_get(variable, "used")) ? "" : " (unused)");
    }
}

static void print_barrier(const json_t *barrier)
{
    printf("\n  %s", string_at(barrier, "file"));
    if (integer_at(barrier, "line"))
        printf(":%lld", integer_at(barrier, "line"));
    printf(": %s %s\n    ", string_at(barrier, "instruction"), string_at(barrier, "meaning"));
    if (*string_at(barrier, "execution_scope"))
        printf("execution scope %s, ", string_at(barrier, "execution_scope"));
    printf("memory scope %s, semantics %s", string_at(barrier, "memory_scope"),
           string_at(barrier, "semantics"));
    if (json_object_get(barrier, "semantics_value"))
        printf(" (%lld)", integer_at(barrier, "semantics_value"));
    putchar('\n');
}

static void print_listing(const json_t *listing)
{
    enum { WIDEST_SPIRV = 72 };
    size_t index;
    const json_t *row;

    printf(
        "\n       %s%-*s | wave program (v: a register with a value for each lane; s: one for the wave)%s\n",
        style(STYLE_DIM), WIDEST_SPIRV, "SPIR-V", style(STYLE_PLAIN));
    json_array_foreach(listing, index, row) {
        const json_t *spirv = json_object_get(row, "spirv"), *code = json_object_get(row, "wave_program");
        if (index &&
            strcmp(string_at(row, "file"), string_at(json_array_get(listing, index - 1), "file")) != 0)
            printf("%s:\n", string_at(row, "file"));
        if (integer_at(row, "line"))
            printf("%s%5lld  %s%s\n", style(STYLE_BOLD), integer_at(row, "line"), string_at(row, "source"),
                   style(STYLE_PLAIN));
        else
            printf("       (no source line)\n");
        for (size_t i = 0; i < MAX(json_array_size(spirv), json_array_size(code)); i++) {
            const char *left = json_string_value(json_array_get(spirv, i)),
                       *right = json_string_value(json_array_get(code, i));
            printf("       %-*s |%s%s\n", WIDEST_SPIRV, left ? left : "", right ? " " : "",
                   right ? right : "");
        }
    }
}

static void print_entry(const json_t *entry)
{
    size_t index;
    const json_t *item;

    printf("%sentry point %s%s in %s (%s, SPIR-V %s)\n", style(STYLE_BOLD), string_at(entry, "name"),
           style(STYLE_PLAIN), string_at(entry, "file"), string_at(entry, "api"),
           string_at(entry, "spirv_version"));
    print_list("  capabilities: ", json_object_get(entry, "capabilities"));
    print_list("  extensions: ", json_object_get(entry, "extensions"));
    print_attributes(json_object_get(entry, "attributes"));
    printf("  LDS: %lld bytes a workgroup%s\n", integer_at(entry, "lds_bytes"),
           json_is_true(json_object_get(entry, "lds_grows_at_launch"))
               ? ", and what the launch gives its local parameters"
               : "");
    printf("  wave program: %lld instructions at wave%lld, %lld bytes of private memory a work-item\n",
           integer_at(entry, "instructions"), integer_at(entry, "wave"), integer_at(entry, "private_bytes"));
    print_list("  note: ", json_object_get(entry, "notes"));
    if (json_array_size(json_object_get(entry, "variables")))
        print_variables(json_object_get(entry, "variables"));
    json_array_foreach(json_object_get(entry, "barriers"), index, item)
        print_barrier(item);
    if (json_object_get(entry, "listing"))
        print_listing(json_object_get(entry, "listing"));
}

static void print_entries(const json_t *document)
{
    size_t index;
    const json_t *entry;

    json_array_foreach(json_object_get(document, "entry_points"), index, entry) {
        printf("%s", index ? "\n" : "");
        print_entry(entry);
    }
}

static void text_quoted(struct text *text, const char *value)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./";
    json_t *string = *value && !value[strspn(value, plain)] ? NULL : json_text(value);
    char *quoted = string ? json_dumps(string, JSON_ENCODE_ANY) : NULL;

    text_printf(text, "%s", quoted ? quoted : value);
    free(quoted);
    json_decref(string);
}

/* Paths in a launch file are relative to it. */
static void text_path_from(struct text *text, const char *launch, const char *kernel)
{
    char folder[PATH_MAX], target[PATH_MAX];
    struct text path = {0};

    text_printf(&path, "%.*s.", (int)(path_basename(launch) - launch), launch);
    bool resolved = realpath(text_view(&path), folder) && realpath(kernel, target);
    path.length = 0;
    size_t shared = resolved ? strlen(folder) : 0;
    while (shared > 1 && (strncmp(folder, target, shared) != 0 || target[shared] != '/')) {
        text_printf(&path, "../");
        while (folder[--shared] != '/')
            continue;
    }
    text_printf(&path, "%s", resolved ? target + (shared > 1 ? shared : 0) + 1 : kernel);
    text_quoted(text, text_view(&path));
    text_free(&path);
}

static void text_defines(struct text *text, const char *const *flags)
{
    for (const char *const *flag = flags; *flag; flag++) {
        size_t length = strcspn(*flag + 2, "=");
        text_printf(text, "%s  %.*s: ", flag == flags ? "defines:\n" : "", (int)length, *flag + 2);
        text_quoted(text, (*flag)[2 + length] ? *flag + 3 + length : "1");
        text_printf(text, "\n");
    }
}

static bool write_starter(const char *json, const char *path, const char *const *flags, ws_error *error)
{
    json_t *document = json_loads(json, 0, NULL), *entries = json_object_get(document, "entry_points");
    const json_t *entry = json_array_get(entries, 0);
    bool to_output = !strcmp(path, "-"), written = true;
    struct text text = {0};

    text_printf(&text, "kernel: ");
    text_path_from(&text, path, string_at(entry, "file"));
    text_printf(&text, "\n");
    text_defines(&text, flags);
    text_printf(&text, "%s", string_at(entry, "starter"));
    if (!entry || text.failed)
        written = error_out_of_memory(error);
    else if (json_array_size(entries) > 1)
        written = error_set(error, WS_BAD_INPUT,
                            "--launch: there are several entry points; choose one with --entry");
    else if (to_output)
        fputs(text_view(&text), stdout);
    else if (!access(path, F_OK))
        written = error_set(error, WS_BAD_INPUT,
                            "--launch: %s exists already; remove it, or name another file", path);
    else
        written = file_write(path, text.data, text.length, error);
    text_free(&text);
    json_decref(document);
    return written;
}

static int inspect(const struct invocation *invocation, const char *const *flags)
{
    ws_error error;
    const char *starter = flag_value(invocation, "launch");
    bool only_starter = starter && !strcmp(starter, "-");
    if (only_starter && invocation->json) {
        error_set(&error, WS_BAD_INPUT, "--launch - and --json both want standard output");
        return fail(invocation, &error);
    }
    char *json = ws_inspect(invocation->operands[0], flag_value(invocation, "entry"), flags,
                            invocation->options, flag_value(invocation, "listing"), &error);
    bool succeeded = json && (!starter || write_starter(json, starter, flags, &error));

    if (succeeded && !only_starter)
        return print_document(invocation, json, print_entries, WS_OK);
    free(json);
    return succeeded ? WS_OK : fail(invocation, &error);
}

static int run(const struct invocation *invocation)
{
    char **flags = (char **)calloc((size_t)invocation->setting_count + 1, sizeof(char *));
    size_t count = 0;
    bool ready = flags;

    for (int i = 0; ready && i < invocation->setting_count; i++) {
        struct text flag = {0};
        if (strcmp(invocation->settings[i].flag->name, "define") != 0)
            continue;
        text_printf(&flag, "-D%s", *invocation->settings[i].value ? invocation->settings[i].value : "=");
        flags[count] = text_take(&flag);
        ready = flags[count++];
    }
    ws_error error;
    int status = ready ? inspect(invocation, (const char *const *)flags)
                       : (error_out_of_memory(&error), fail(invocation, &error));
    while (count)
        free(flags[--count]);
    free((void *)flags);
    return status;
}

static const struct flag flags[] = {
    {"listing", NULL, "show the SPIR-V and the wave program beside the source", false},
    {"launch", "FILE", "write a launch file to start from; - prints it", false},
    {"entry", "NAME", "only this entry point", false},
    {"define", "NAME=VALUE", "a macro for the source compiler; may be repeated", false},
    {"wave", "N", "the width to lower for (default 32)", true},
    {"optimize", "on|off", "off shows the wave program that the debugger runs", true},
    FLAG_JSON,
    {0},
};

const struct command inspect_command = {
    "inspect", "KERNEL|LAUNCH", "Say what a kernel needs and does, without running it.", 1, 1, flags, run};
