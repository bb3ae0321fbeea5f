/* Why one run takes more cycles than another.
 *
 * Every cycle of every wave has one reason and one source line. A run's cycles are shared out among the
 * reasons in proportion to its waves' time, so the differences by reason add up to the whole difference.
 * Beside these causes stand observations: measured differences, such as lane use, that lie behind them. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "launch/compare.h"
#include "launch/figures.h"
#include "sim/timing/events.h"

static const double SAME_CYCLES = 0.02;      /* of the faster run's cycles */
static const double NOTABLE_CAUSE = 0.1;     /* of the largest cause */
static const double NOTABLE_SHARE = 0.05;    /* between two shares, such as lane use */
static const double NOTABLE_RATIO = 1.15;    /* between two counts */
static const double WAITING_DOMINATES = 0.5; /* of the waves' time */
enum { MAX_CAUSES = 5 };

struct pair {
    const json_t *fast, *slow;
    const char *fast_label, *slow_label;
    json_t *observations;
};

static const char *activity(enum stall reason)
{
    switch (reason) {
    case STALL_ISSUE: return "issuing instructions";
    case STALL_DEPENDENCY: return "waiting for arithmetic results";
    case STALL_PIPE: return "waiting for a turn on a busy SIMD";
    case STALL_BRANCH: return "waiting after branches";
    case STALL_LDS: return "waiting for the LDS";
    case STALL_BANK_CONFLICT: return "waiting out bank conflicts";
    case STALL_MEMORY: return "waiting for global memory";
    case STALL_BARRIER: return "waiting at barriers";
    case STALL_COUNT: break;
    }
    return "";
}

static double nested(const json_t *object, const char *outer, const char *key)
{
    return figure(json_object_get(object, outer), key);
}

/* The part of the row's cycles that goes to one reason, in `figures`: the row itself or one of its lines. */
static double cycles_for(const json_t *row, const json_t *figures, enum stall reason)
{
    double running = figure(row, "cycles") - figure(row, "launch_cycles");
    return nested(figures, "stalls", stall_name(reason)) * running / fmax(figure(row, "wave_cycles"), 1);
}

/* Takes over `text`. */
static json_t *statement(const char *kind, struct text *text, const json_t *line)
{
    json_t *json = json_pack("{ssso}", "kind", kind, "text", json_text(text_view(text)));
    const char *source = figure_text(line, "source");

    text_free(text);
    while (isspace((unsigned char)*source))
        source++;
    if (figure(line, "line") > 0) {
        json_object_set(json, "file", json_object_get(line, "file"));
        json_object_set(json, "line", json_object_get(line, "line"));
        json_object_set_new(json, "source", json_string(source));
    }
    return json;
}

static const json_t *line_most_to_blame(const json_t *more, const json_t *less, enum stall reason)
{
    const json_t *line, *worst = NULL;
    double most = 0;
    size_t index;

    json_array_foreach(json_object_get(more, "lines"), index, line) {
        double own = figure(line, "line") > 0 ? cycles_for(more, line, reason) : 0;
        if (own <= most)
            continue;
        double excess =
            own - cycles_for(less, figures_find_line(json_object_get(less, "lines"), line), reason);
        if (excess > most) {
            most = excess;
            worst = line;
        }
    }
    return worst;
}

static json_t *cause_json(const struct pair *pair, enum stall reason, double cycles)
{
    struct text text = {0};

    text_printf(&text, "%s: %.0f cycles against %.0f", activity(reason),
                cycles_for(pair->slow, pair->slow, reason), cycles_for(pair->fast, pair->fast, reason));
    json_t *cause = statement(stall_name(reason), &text,
                              cycles > 0 ? line_most_to_blame(pair->slow, pair->fast, reason)
                                         : line_most_to_blame(pair->fast, pair->slow, reason));
    json_object_set_new(cause, "cycles", json_integer(llround(cycles)));
    return cause;
}

static void add_lump(json_t *causes, const char *kind, const char *text, double cycles)
{
    if (llround(cycles))
        json_array_append_new(causes,
                              json_pack("{sssssI}", "kind", kind, "text", text, "cycles", llround(cycles)));
}

/* Largest first. With the last, "other", they add up to the difference exactly. */
static json_t *causes_json(const struct pair *pair)
{
    double excess[STALL_COUNT], largest = 0;
    double launch = figure(pair->slow, "launch_cycles") - figure(pair->fast, "launch_cycles");
    double left = figure(pair->slow, "cycles") - figure(pair->fast, "cycles") - launch;
    json_t *causes = json_array();

    for (enum stall reason = 0; reason < STALL_COUNT; reason++) {
        excess[reason] =
            round(cycles_for(pair->slow, pair->slow, reason) - cycles_for(pair->fast, pair->fast, reason));
        largest = fmax(largest, fabs(excess[reason]));
    }
    for (int listed = 0; listed < MAX_CAUSES; listed++) {
        enum stall next = 0;
        for (enum stall reason = 0; reason < STALL_COUNT; reason++)
            next = fabs(excess[reason]) > fabs(excess[next]) ? reason : next;
        if (fabs(excess[next]) < fmax(1, NOTABLE_CAUSE * largest))
            break;
        json_array_append_new(causes, cause_json(pair, next, excess[next]));
        left -= excess[next];
        excess[next] = 0;
    }
    add_lump(causes, "launch", "the fixed cost of a launch", launch);
    add_lump(causes, "other", "everything else", left);
    return causes;
}

static void observe(struct pair *pair, const char *kind, struct text *text, const json_t *line)
{
    json_array_append_new(pair->observations, statement(kind, text, line));
}

static bool differ_notably(double a, double b)
{
    return fmax(a, b) > NOTABLE_RATIO * fmin(a, b);
}

static const json_t *worst_line(const json_t *row, double (*badness)(const json_t *line))
{
    const json_t *line, *worst = NULL;
    size_t index;

    json_array_foreach(json_object_get(row, "lines"), index, line)
        if (figure(line, "line") > 0 && badness(line) > (worst ? badness(worst) : 0))
            worst = line;
    return worst;
}

static double idle_lanes(const json_t *line)
{
    return figure(line, "lane_use") > 0 ? figure(line, "instructions") * (1 - figure(line, "lane_use")) : 0;
}

static double conflict_cycles(const json_t *line)
{
    return figure(line, "bank_conflict_cycles");
}

static double lines_touched(const json_t *line)
{
    return figure(line, "memory_lines");
}

static double count_instructions(const json_t *row)
{
    const char *key;
    json_t *count;
    double total = 0;

    json_object_foreach(json_object_get(row, "instructions"), key, count)
        total += json_number_value(count);
    return total;
}

static void observe_instructions(struct pair *pair)
{
    double fast = count_instructions(pair->fast), slow = count_instructions(pair->slow);
    struct text text = {0};

    if (!differ_notably(fast, slow))
        return;
    text_printf(&text, "%s issues %.0f instructions in %.0f waves, %s %.0f in %.0f", pair->fast_label, fast,
                figure(pair->fast, "wave_count"), pair->slow_label, slow, figure(pair->slow, "wave_count"));
    observe(pair, "instructions", &text, NULL);
}

static void observe_lane_use(struct pair *pair)
{
    double fast = figure(pair->fast, "lane_use"), slow = figure(pair->slow, "lane_use");
    const json_t *emptier = fast < slow ? pair->fast : pair->slow, *line = worst_line(emptier, idle_lanes);
    struct text text = {0};

    if (fabs(fast - slow) < NOTABLE_SHARE)
        return;
    text_printf(&text, "%s keeps %.0f%% of its lanes busy, %s %.0f%%", pair->fast_label, 100 * fast,
                pair->slow_label, 100 * slow);
    if (line)
        text_printf(&text, "; %s idles most on line %.0f", figure_text(emptier, "label"),
                    figure(line, "line"));
    observe(pair, "lane-use", &text, line);
}

static void observe_conflicts(struct pair *pair)
{
    double fast = conflict_cycles(pair->fast), slow = conflict_cycles(pair->slow);
    const json_t *line = worst_line(fast > slow ? pair->fast : pair->slow, conflict_cycles);
    struct text text = {0};

    if (!differ_notably(fast, slow))
        return;
    text_printf(&text, "bank conflicts hold the LDS for %.0f cycles in %s, %.0f in %s", slow,
                pair->slow_label, fast, pair->fast_label);
    if (line)
        text_printf(&text, "; line %.0f is up to %.0f-way", figure(line, "line"), figure(line, "worst_ways"));
    observe(pair, "bank-conflicts", &text, line);
}

static void observe_barriers(struct pair *pair)
{
    double fast = figure(pair->fast, "barrier_waits"), slow = figure(pair->slow, "barrier_waits");
    const json_t *fewer = fast < slow ? pair->fast : pair->slow;
    struct text text = {0};

    if (!differ_notably(fast, slow))
        return;
    if (figure(fewer, "waves_per_group") == 1)
        text_printf(&text, "in %s a workgroup is a single wave, so its barriers vanish",
                    figure_text(fewer, "label"));
    else
        text_printf(&text, "waves stop at a barrier %.0f times in %s, %.0f in %s", fast, pair->fast_label,
                    slow, pair->slow_label);
    observe(pair, "barriers", &text, NULL);
}

static void observe_dual_issue(struct pair *pair)
{
    double fast = figure(pair->fast, "dual_issue"), slow = figure(pair->slow, "dual_issue");
    struct text text = {0};

    if (fabs(fast - slow) < NOTABLE_SHARE)
        return;
    text_printf(&text, "%s dual-issues %.0f%% of its vector instructions, %s %.0f%%", pair->fast_label,
                100 * fast, pair->slow_label, 100 * slow);
    observe(pair, "dual-issue", &text, NULL);
}

static double resident_lanes(const json_t *row)
{
    return nested(row, "occupancy", "waves_per_simd") * figure(row, "wave");
}

static void text_occupancy(struct text *text, const json_t *row)
{
    const json_t *occupancy = json_object_get(row, "occupancy");

    text_printf(text, "%.0f in %s (limited by %s)", resident_lanes(row), figure_text(row, "label"),
                figure_text(occupancy, "limiter"));
}

/* Occupancy matters only to a launch that has more workgroups than the device holds. */
static bool fills_device(const json_t *row)
{
    return figure(row, "wave_count") > figure(row, "waves_per_group") * nested(row, "occupancy", "units") *
                                           nested(row, "occupancy", "groups_per_unit");
}

static void observe_occupancy(struct pair *pair)
{
    double fast = resident_lanes(pair->fast), slow = resident_lanes(pair->slow);
    double waiting = nested(pair->slow, "stalls", stall_name(STALL_MEMORY));
    struct text text = {0};

    if (!differ_notably(fast, slow) || !(fills_device(pair->fast) || fills_device(pair->slow)))
        return;
    text_printf(&text, "work-items that a SIMD holds: ");
    text_occupancy(&text, pair->fast);
    text_printf(&text, ", ");
    text_occupancy(&text, pair->slow);
    if (slow < fast && waiting > WAITING_DOMINATES * figure(pair->slow, "wave_cycles"))
        text_printf(&text, "; more of them hide more waiting");
    observe(pair, "occupancy", &text, NULL);
}

static void observe_memory(struct pair *pair)
{
    double fast = nested(pair->fast, "memory", "lines"), slow = nested(pair->slow, "memory", "lines");
    struct text text = {0};

    /* Devices differ in the size of a line. */
    if (!differ_notably(fast, slow) || !same_member(pair->fast, pair->slow, "device"))
        return;
    text_printf(&text, "%s touches %.0f lines of global memory, %s %.0f", pair->fast_label, fast,
                pair->slow_label, slow);
    observe(pair, "memory", &text, worst_line(fast > slow ? pair->fast : pair->slow, lines_touched));
}

static void observe_hardware(struct pair *pair)
{
    struct text text = {0};

    if (!same_member(pair->fast, pair->slow, "device")) {
        text_printf(&text, "at their own clocks, %s takes %.2f us and %s %.2f us", pair->fast_label,
                    figure(pair->fast, "microseconds"), pair->slow_label, figure(pair->slow, "microseconds"));
        observe(pair, "clock", &text, NULL);
    } else if (!same_member(pair->fast, pair->slow, "placement")) {
        text_printf(&text,
                    "WGP mode spreads a workgroup's waves over the SIMDs of two CUs, CU mode over one's");
        observe(pair, "placement", &text, NULL);
    }
}

static json_t *summary_json(const struct pair *pair, bool same)
{
    double fast = figure(pair->fast, "cycles"), slow = figure(pair->slow, "cycles");

    return same ? json_sprintf("%s and %s take about the same time: %.0f and %.0f cycles", pair->fast_label,
                               pair->slow_label, fast, slow)
                : json_sprintf("%s takes %.2fx the cycles of %s: %.0f against %.0f", pair->slow_label,
                               slow / fmax(fast, 1), pair->fast_label, slow, fast);
}

static json_t *explain_pair(const json_t *rows, size_t a, size_t b)
{
    bool a_wins = figure(json_array_get(rows, a), "cycles") <= figure(json_array_get(rows, b), "cycles");
    size_t faster = a_wins ? a : b, slower = a_wins ? b : a;
    struct pair pair = {json_array_get(rows, faster), json_array_get(rows, slower),
                        figure_text(json_array_get(rows, faster), "label"),
                        figure_text(json_array_get(rows, slower), "label"), json_array()};
    bool same = figure(pair.slow, "cycles") <= (1 + SAME_CYCLES) * figure(pair.fast, "cycles");

    observe_conflicts(&pair);
    observe_lane_use(&pair);
    observe_occupancy(&pair);
    observe_dual_issue(&pair);
    observe_barriers(&pair);
    observe_instructions(&pair);
    observe_memory(&pair);
    observe_hardware(&pair);
    return json_pack("{sIsIsososo}", "faster", (json_int_t)faster, "slower", (json_int_t)slower, "summary",
                     summary_json(&pair, same), "causes", same ? json_array() : causes_json(&pair),
                     "observations", pair.observations);
}

json_t *compare_explain(const json_t *rows)
{
    json_t *explanations = json_array(), *row;
    size_t index;

    json_array_foreach(rows, index, row) {
        size_t nearest = index;
        unsigned least = UINT32_MAX;
        for (size_t other = 0; other < index && json_object_get(row, "stalls"); other++) {
            unsigned distance = figures_row_distance(row, json_array_get(rows, other));
            if (json_object_get(json_array_get(rows, other), "stalls") && distance <= least) {
                least = distance;
                nearest = other;
            }
        }
        if (nearest != index)
            json_array_append_new(explanations, explain_pair(rows, nearest, index));
    }
    return explanations;
}
