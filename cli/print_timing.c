#include "cli/print_timing.h"

#include <ctype.h>
#include <string.h>

#include "cli/cli.h"

enum { LINES_SHOWN = 8, SOURCE_COLUMNS = 48 };

static double real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static double percent(long long part, long long whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* The key of the largest count that is below `ceiling`, or equal to it and after `previous`. */
static const char *next_largest(const json_t *counts, const char *previous, long long ceiling)
{
    const char *key, *largest = NULL;
    const json_t *count;
    bool passed = !previous;

    json_object_foreach((json_t *)counts, key, count) {
        long long value = json_integer_value(count);
        if ((value < ceiling || (value == ceiling && passed)) &&
            value > (largest ? integer_at(counts, largest) : 0))
            largest = key;
        passed |= key == previous;
    }
    return largest;
}

static void print_stalls(const json_t *timing)
{
    const json_t *stalls = json_object_get(timing, "stalls");
    long long total = integer_at(timing, "wave_cycles");
    const char *separator = "  waves' time: ";

    for (const char *key = next_largest(stalls, NULL, total); key;
         key = next_largest(stalls, key, integer_at(stalls, key))) {
        printf("%s%s %.1f%%", separator, key, percent(integer_at(stalls, key), total));
        separator = ", ";
    }
    putchar('\n');
}

static void print_resources(const json_t *timing)
{
    const json_t *occupancy = json_object_get(timing, "occupancy"), *lds = json_object_get(timing, "lds");

    printf("  occupancy:   %lld of %lld waves a SIMD, limited by %s (about %lld VGPRs, %lld bytes of LDS)\n",
           integer_at(occupancy, "waves_per_simd"), integer_at(occupancy, "max_waves_per_simd"),
           string_at(occupancy, "limiter"), integer_at(occupancy, "vgprs"),
           integer_at(occupancy, "lds_bytes"));
    printf("  lane use:    %.0f%%", 100 * real_at(timing, "lane_use"));
    if (integer_at(lds, "accesses"))
        printf("; %lld of %lld LDS cycles lost to bank conflicts", integer_at(lds, "conflict_cycles"),
               integer_at(lds, "cycles"));
    if (integer_at(timing, "dual_issued"))
        printf("; %lld instructions dual-issued", integer_at(timing, "dual_issued"));
    putchar('\n');
}

static void print_line(const json_t *line, long long total)
{
    const char *source = string_at(line, "source");
    const char *reason = next_largest(json_object_get(line, "stalls"), NULL, total);
    int shown = SOURCE_COLUMNS;

    while (isspace((unsigned char)*source))
        source++;
    bool is_cut = strlen(source) > SOURCE_COLUMNS;
    while (is_cut && shown && (source[shown] & 0xc0) == 0x80) /* not within a UTF-8 character */
        shown--;
    printf("  %5lld %11lld %4.0f%%  %-13s %4.0f%% %9lld %9lld  %.*s%s\n", integer_at(line, "line"),
           integer_at(line, "cycles"), percent(integer_at(line, "cycles"), total), reason ? reason : "",
           100 * real_at(line, "lane_use"), integer_at(line, "bank_conflict_cycles"),
           integer_at(line, "memory_lines"), shown, source, is_cut ? "..." : "");
}

static void print_lines(const json_t *timing)
{
    const json_t *lines = json_object_get(timing, "lines"), *line;
    size_t index, shown = 0;

    json_array_foreach(lines, index, line) {
        if (!integer_at(line, "line") || shown == LINES_SHOWN)
            continue;
        if (!shown++)
            printf("%s   line wave cycles share  mostly        lanes conflicts mem lines%s\n",
                   style(STYLE_DIM), style(STYLE_PLAIN));
        print_line(line, integer_at(timing, "wave_cycles"));
    }
}

void print_timing(const json_t *dispatch)
{
    const json_t *timing = json_object_get(dispatch, "timing");
    if (!timing)
        return;

    printf("%s%lld cycles%s, %.2f us at %lld MHz, caches %s (%s)\n", style(STYLE_BOLD),
           integer_at(dispatch, "cycles"), style(STYLE_PLAIN), real_at(timing, "microseconds"),
           integer_at(timing, "clock_mhz"), string_at(timing, "caches"), string_at(timing, "basis"));
    if (json_is_false(json_object_get(timing, "complete")))
        puts("  the timed schedule did not come to an end, so this is only a lower bound");
    print_stalls(timing);
    print_resources(timing);
    print_lines(timing);
}
