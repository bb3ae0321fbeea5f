/* wavestep devices */
#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"
#include "wavestep.h"

static void print_row(const json_t *device)
{
    const json_t *widths = json_object_get(device, "waves");
    size_t count = json_array_size(widths);
    struct text waves = {0};

    text_printf(&waves, "%lld", json_integer_value(json_array_get(widths, 0)));
    if (count > 1)
        text_printf(&waves, "%s%lld", count > 2 ? " to " : ", ",
                    json_integer_value(json_array_get(widths, count - 1)));
    printf("%-8s %-8s %4lld %7lld  %-10s  %s\n", string_at(device, "name"), text_view(&waves),
           integer_at(device, "compute_units"), integer_at(device, "max_group_lds_bytes") / 1024,
           json_is_true(json_object_get(device, "calibrated")) ? "yes" : "no",
           string_at(device, "description"));
    text_free(&waves);
}

static void print_list(const json_t *document)
{
    const json_t *device;
    size_t index;

    printf("%sname     waves     CUs LDS KiB  calibrated%s\n", style(STYLE_BOLD), style(STYLE_PLAIN));
    json_array_foreach(json_object_get(document, "devices"), index, device)
        print_row(device);
    puts(
        "\nOnly a calibrated device's cycles were compared with hardware. The others rest on published\n"
        "figures and estimates. `wavestep devices NAME` prints all of a device's figures, as a device file.");
}

/* JSON on one line is YAML too. */
static void print_entry(const char *indent, const char *key, const json_t *value)
{
    printf("%s%s: ", indent, key);
    json_dumpf(value, stdout, JSON_ENCODE_ANY);
    putchar('\n');
}

static void print_device(const json_t *device)
{
    const char *key, *inner_key;
    json_t *value, *inner;

    json_object_foreach((json_t *)device, key, value) {
        if (!json_is_object(value)) {
            print_entry("", key, value);
            continue;
        }
        printf("%s:\n", key);
        json_object_foreach(value, inner_key, inner)
            print_entry("  ", inner_key, inner);
    }
}

static int show(const struct invocation *invocation, const char *name)
{
    ws_error error;
    ws_device *device = ws_device_open(name, &error);
    int status = device ? print_document(invocation, ws_device_json(device), print_device, WS_OK)
                        : fail(invocation, &error);

    ws_device_free(device);
    return status;
}

static int list(const struct invocation *invocation)
{
    json_t *devices = json_array();
    const char *name;

    for (size_t i = 0; (name = ws_device_builtin(i)); i++) {
        ws_error error;
        ws_device *device = ws_device_open(name, &error);
        if (!device) {
            json_decref(devices);
            return fail(invocation, &error);
        }
        char *text = ws_device_json(device);
        json_array_append_new(devices, json_loads(text, 0, NULL));
        free(text);
        ws_device_free(device);
    }
    return print_document(invocation, json_take(json_pack("{so}", "devices", devices)), print_list, WS_OK);
}

static int run(const struct invocation *invocation)
{
    return invocation->operand_count ? show(invocation, invocation->operands[0]) : list(invocation);
}

static const struct flag flags[] = {FLAG_JSON, {0}};

const struct command devices_command = {
    "devices", "[NAME|FILE]", "List the simulated GPUs, or print one's figures.", 0, 1, flags, run};
