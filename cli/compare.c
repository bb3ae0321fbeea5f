/* wavestep compare */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "wavestep.h"

enum { MAX_RUNS = 256, MAX_SOURCE_COLUMNS = 72 };

static double real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *results_word(const json_t *row)
{
    const json_t *agrees = json_object_get(row, "agrees");

    if (json_is_false(json_object_get(row, "ok")))
        return "faulty";
    if (json_is_true(json_object_get(row, "reference")))
        return "reference";
    return json_is_true(agrees) ? "agree" : json_is_false(agrees) ? "differ" : "-";
}

static void print_row(const json_t *row, int label_width, long long fewest)
{
    const json_t *occupancy = json_object_get(row, "occupancy");
    bool suspect = json_is_false(json_object_get(row, "ok")) || json_is_false(json_object_get(row, "agrees"));
    long long cycles = integer_at(row, "cycles");
    struct text held = {0};

    printf("%-*s ", label_width, string_at(row, "label"));
    if (!json_is_true(json_object_get(row, "ran"))) {
        printf("%scannot run: %s%s\n", style(STYLE_DIM), string_at(row, "reason"), style(STYLE_PLAIN));
        return;
    }
    if (!occupancy) {
        printf("%sdid not finish%s\n", style(STYLE_RED), style(STYLE_PLAIN));
        return;
    }
    text_printf(&held, "%lld/%lld %s", integer_at(occupancy, "waves_per_simd"),
                integer_at(occupancy, "max_waves_per_simd"), string_at(occupancy, "limiter"));
    printf("%s%9lld%s %6.2fx %7lld  %-21s %4.0f%% %7.0f%% %9lld %4.0f%%  %s%s%s\n",
           style(cycles == fewest ? STYLE_GREEN : STYLE_PLAIN), cycles, style(STYLE_PLAIN),
           (double)cycles / (double)MAX(fewest, 1), integer_at(row, "wave_count"), text_view(&held),
           100 * real_at(row, "lane_use"), 100 * real_at(row, "barrier_wait"),
           integer_at(row, "bank_conflict_cycles"), 100 * real_at(row, "dual_issue"),
           style(suspect ? STYLE_RED : STYLE_PLAIN), results_word(row), style(STYLE_PLAIN));
    text_free(&held);
}

static void print_table(const json_t *rows)
{
    long long fewest = INT64_MAX;
    int width = 0;
    const json_t *row;
    size_t index;

    json_array_foreach(rows, index, row) {
        width = MAX(width, (int)strlen(string_at(row, "label")));
        if (json_object_get(row, "occupancy"))
            fewest = MIN(fewest, integer_at(row, "cycles"));
    }
    printf("%s%*s %9s %7s %7s  %-21s %5s %8s %9s %5s\n", style(STYLE_DIM), width, "", "", "", "", "occupancy",
           "lane", "barrier", "bank", "dual");
    printf("%*s %9s %7s %7s  %-21s %5s %8s %9s %5s  results%s\n", width, "", "cycles", "ratio", "waves",
           "and its limiter", "use", "wait", "conflicts", "issue", style(STYLE_PLAIN));
    json_array_foreach(rows, index, row)
        print_row(row, width, fewest);
}

/* One line for each device, to say how far its cycles can be trusted. */
static void print_bases(const json_t *rows)
{
    const json_t *row, *earlier;
    size_t index, other;

    json_array_foreach(rows, index, row) {
        bool told = !*string_at(row, "basis");
        json_array_foreach(rows, other, earlier)
            told |= other < index && *string_at(earlier, "basis") &&
                    !strcmp(string_at(earlier, "device"), string_at(row, "device"));
        if (!told)
            printf("%s%s: %s%s\n", style(STYLE_DIM), string_at(row, "device"), string_at(row, "basis"),
                   style(STYLE_PLAIN));
        if (json_is_false(json_object_get(row, "complete")))
            printf("%s: the timed schedule did not come to an end, so its cycles are only a lower bound\n",
                   string_at(row, "label"));
    }
}

/* Quotes nothing where the statement before it has quoted the same line. */
static void print_quoted_line(const json_t *statement, const json_t *before, int indent)
{
    bool repeats = integer_at(before, "line") == integer_at(statement, "line") &&
                   !strcmp(string_at(before, "file"), string_at(statement, "file"));
    const char *source = string_at(statement, "source");
    size_t shown = MIN(strlen(source), MAX_SOURCE_COLUMNS);

    while (shown && (source[shown] & 0xc0) == 0x80) /* not within a UTF-8 character */
        shown--;
    if (integer_at(statement, "line") && !repeats)
        printf("%*s%s%s:%lld: %.*s%s%s\n", indent, "", style(STYLE_DIM), string_at(statement, "file"),
               integer_at(statement, "line"), (int)shown, source, source[shown] ? "..." : "",
               style(STYLE_PLAIN));
}

static void print_explanation(const json_t *explanation)
{
    const json_t *each, *before = NULL;
    size_t index;

    printf("\n%s%s%s\n", style(STYLE_BOLD), string_at(explanation, "summary"), style(STYLE_PLAIN));
    json_array_foreach(json_object_get(explanation, "causes"), index, each) {
        int indent = printf("%+9lld  ", integer_at(each, "cycles"));
        fputs(string_at(each, "text"), stdout);
        if (integer_at(each, "line"))
            printf(", most on line %lld", integer_at(each, "line"));
        putchar('\n');
        print_quoted_line(each, before, indent);
        before = each;
    }
    json_array_foreach(json_object_get(explanation, "observations"), index, each) {
        printf("  - %s\n", string_at(each, "text"));
        print_quoted_line(each, before, 4);
        before = each;
    }
}

static void print_comparison(const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "rows"), *each;
    size_t index;

    print_table(rows);
    print_bases(rows);
    json_array_foreach(rows, index, each)
        if (json_is_false(json_object_get(each, "agrees")))
            printf("%s: %s\n", string_at(each, "label"), string_at(each, "difference"));
    json_array_foreach(json_object_get(comparison, "explanations"), index, each)
        print_explanation(each);
    print_findings(json_object_get(comparison, "findings"));
}

/* A flag whose list of values multiplies the runs. */
struct axis {
    const char *flag, *key, *otherwise;
};

/* The last varies fastest. */
static const struct axis axes[] = {
    {"device", "device", NULL}, {"placement", "placement", NULL}, {"waves", "wave", "32,64"}};

static const char *axis_list(const struct invocation *invocation, const struct axis *axis)
{
    const char *list = flag_value(invocation, axis->flag);
    return list ? list : axis->otherwise;
}

static size_t count_items(const char *list)
{
    size_t count = 1;
    for (; list && *list; list++)
        count += *list == ',';
    return count;
}

static bool set_item(ws_options *options, const struct axis *axis, const char *list, size_t index,
                     ws_error *error)
{
    while (index--)
        list = strchr(list, ',') + 1;
    list += strspn(list, " ");
    char *item = strndup(list, strcspn(list, ","));
    bool set = item ? ws_options_set(options, axis->key, item, error) : error_out_of_memory(error);
    if (!set)
        error_prefix(error, "--%s: ", axis->flag);
    free(item);
    return set;
}

static bool configure(ws_options *options, const struct invocation *invocation, size_t index, ws_error *error)
{
    for (int i = 0; i < invocation->setting_count; i++) {
        const struct setting *setting = &invocation->settings[i];
        if (setting->flag->is_option && !ws_options_set(options, setting->flag->name, setting->value, error))
            return false;
    }
    for (size_t i = COUNT_OF(axes); i--;) {
        const char *list = axis_list(invocation, &axes[i]);
        if (list && !set_item(options, &axes[i], list, index % count_items(list), error))
            return false;
        index /= count_items(list);
    }
    return true;
}

/* Every launch in every configuration. The first runs own the options, and each launch's first the launch. */
struct plan {
    ws_launch *launches[MAX_RUNS];
    ws_options *options[MAX_RUNS];
    size_t configurations, count;
};

static bool make_plan(struct plan *plan, const struct invocation *invocation, ws_error *error)
{
    size_t configurations = 1;
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        configurations *= count_items(axis_list(invocation, &axes[i]));
    if (configurations * (size_t)invocation->operand_count > MAX_RUNS)
        return error_set(error, WS_BAD_INPUT, "that makes %zu runs, and compare takes at most %d",
                         configurations * (size_t)invocation->operand_count, MAX_RUNS);

    plan->configurations = configurations;
    plan->count = configurations * (size_t)invocation->operand_count;
    for (size_t i = 0; i < configurations; i++) {
        plan->options[i] = ws_options_create(error);
        if (!plan->options[i] || !configure(plan->options[i], invocation, i, error))
            return false;
    }
    for (size_t i = 0; i < plan->count; i++) {
        plan->options[i] = plan->options[i % configurations];
        plan->launches[i] = i % configurations
                                ? plan->launches[i - 1]
                                : ws_launch_open(invocation->operands[i / configurations], error);
        if (!plan->launches[i])
            return false;
    }
    return true;
}

static void free_plan(struct plan *plan)
{
    for (size_t i = 0; i < plan->configurations; i++)
        ws_options_free(plan->options[i]);
    for (size_t i = 0; i < plan->count; i += plan->configurations)
        ws_launch_free(plan->launches[i]);
}

static int compare(const struct invocation *invocation)
{
    struct plan plan = {0};
    ws_error error;
    ws_report *report = NULL;

    if (make_plan(&plan, invocation, &error)) {
        start_progress(plan.options[0]);
        report =
            ws_launch_compare(plan.launches, (const ws_options *const *)plan.options, plan.count, &error);
    }
    int status = report ? print_document(invocation, ws_report_json(report), print_comparison,
                                         (int)ws_report_status(report))
                        : fail(invocation, &error);

    ws_report_free(report);
    free_plan(&plan);
    return status;
}

static const struct flag flags[] = {
    {"device", "A,B", "the GPUs to simulate, by name or file (default generic)", false},
    {"waves", "32,64", "the wave widths (default 32,64)", false},
    {"placement", "cu,wgp", "where a workgroup's waves go (default wgp, where the device has it)", false},
    {"caches", "warm|cold", "how the caches start (default warm where the buffers fit in L2)", true},
    {"dynamic-vgprs", "on|off", "let waves take registers as they need them (rdna4, wave32)", true},
    {"html", "FILE", "write the report as one self-contained page", true},
    {"trace-groups", "0-3,8", "show only these workgroups on the page; the player steps the first", true},
    {"trace-cycles", "FROM-TO", "show only these cycles on the page", true},
    {"suppress", "KIND[:WHERE]",
     "count a finding as intended, at a LINE, FILE:LINE or VARIABLE; may be repeated", true},
    FLAG_STEP_LIMIT,
    FLAG_THREADS,
    FLAG_JSON,
    {0},
};

const struct command compare_command = {
    "compare", "LAUNCH...", "Run over widths, devices or launch files, and explain the difference.",
    1,         MAX_RUNS,    flags,
    compare};
