/* wavestep occupancy */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "wavestep.h"

static void print_occupancy(const json_t *document)
{
    const char *limit, *unit = string_at(document, "unit");
    const json_t *groups;

    printf("%s%lld of %lld waves a SIMD%s on %s at wave%lld, limited by %s\n", style(STYLE_BOLD),
           integer_at(document, "waves_per_simd"), integer_at(document, "max_waves_per_simd"),
           style(STYLE_PLAIN), string_at(document, "device"), integer_at(document, "wave"),
           string_at(document, "limiter"));
    printf("Workgroups of %lld work-items that each limit allows on one %s:\n", integer_at(document, "local"),
           unit);
    json_object_foreach(json_object_get(document, "groups_by_limit"), limit, groups)
        printf("  %-17s %4lld%s\n", limit, json_integer_value(groups),
               strcmp(limit, string_at(document, "limiter")) ? "" : "  <");
}

/* Leaves `value` alone where the flag was not given. */
static bool read_count(const struct invocation *invocation, const char *flag, uint32_t *value,
                       ws_error *error)
{
    const char *text = flag_value(invocation, flag);
    uint64_t number = *value;

    if (text && (!text_to_unsigned(text, &number) || number > INT32_MAX))
        return error_set(error, WS_BAD_INPUT, "--%s: '%s' is not a whole number from 0 to %d", flag, text,
                         INT32_MAX);
    *value = (uint32_t)number;
    return true;
}

static int run(const struct invocation *invocation)
{
    ws_error error;
    uint32_t items = 256, vgprs = 0, sgprs = 0, lds_bytes = 0;
    bool read =
        read_count(invocation, "local", &items, &error) && read_count(invocation, "vgprs", &vgprs, &error) &&
        read_count(invocation, "sgprs", &sgprs, &error) && read_count(invocation, "lds", &lds_bytes, &error);
    char *json = read ? ws_occupancy_json(invocation->options, items, vgprs, sgprs, lds_bytes, &error) : NULL;

    return json ? print_document(invocation, json, print_occupancy, WS_OK) : fail(invocation, &error);
}

static const struct flag flags[] = {
    FLAG_DEVICE,
    FLAG_WAVE,
    {"placement", "cu|wgp", "where a workgroup lives (default wgp where the device has it)", true},
    {"local", "N", "work-items in a workgroup (default 256)", false},
    {"vgprs", "N", "vector registers that a wave needs", false},
    {"sgprs", "N", "scalar registers that a wave needs", false},
    {"lds", "BYTES", "LDS that a workgroup needs", false},
    {"dynamic-vgprs", "on|off", "let waves take registers as they need them (rdna4, wave32)", true},
    FLAG_JSON,
    {0},
};

const struct command occupancy_command = {
    "occupancy", "", "Say how many waves a SIMD holds, and what limits them.", 0, 0, flags, run};
