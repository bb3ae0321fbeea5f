#include "sim/options.h"

static bool set_placement(ws_options *options, const char *text, ws_error *error)
{
    int choice = option_choice(text, (const char *const[]){"cu", "wgp", NULL}, error);
    if (choice >= 0)
        options->timing.placement = choice ? PLACEMENT_WGP : PLACEMENT_CU;
    return choice >= 0;
}

static bool set_caches(ws_options *options, const char *text, ws_error *error)
{
    int choice = option_choice(text, (const char *const[]){"warm", "cold", NULL}, error);
    if (choice >= 0)
        options->timing.caches = choice ? CACHES_COLD : CACHES_WARM;
    return choice >= 0;
}

static bool set_dynamic_vgprs(ws_options *options, const char *text, ws_error *error)
{
    int choice = option_choice(text, (const char *const[]){"off", "on", NULL}, error);
    if (choice >= 0)
        options->timing.dynamic_vgprs = choice;
    return choice >= 0;
}

static bool set_advice(ws_options *options, const char *text, ws_error *error)
{
    int choice = option_choice(text, (const char *const[]){"on", "off", NULL}, error);
    if (choice >= 0)
        options->timing.withholds_advice = choice;
    return choice >= 0;
}

const struct option timing_option_table[] = {
    {"placement", set_placement},
    {"caches", set_caches},
    {"dynamic-vgprs", set_dynamic_vgprs},
    {"advice", set_advice},
    {0},
};
