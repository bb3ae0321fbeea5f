#include "sim/fit.h"

#include <inttypes.h>

static unsigned default_width(const ws_device *device)
{
    return device->widths & 32 ? 32 : device->widths & 64 ? 64 : 1u << __builtin_ctz(device->widths);
}

bool fit_dispatch(const ws_dispatch *dispatch, const ws_options *options, struct fit *fit, ws_error *error)
{
    const ws_device *device = options->device;
    unsigned required = dispatch->kernel->interface->required_width;
    unsigned width = options->width ? options->width : required ? required : default_width(device);
    uint64_t lds_bytes = dispatch_lay_out_lds(dispatch, NULL);

    if (!dispatch_is_complete(dispatch, error))
        return false;
    if (required && width != required)
        return error_set(error, WS_BAD_INPUT, "the kernel requires wave%u, not wave%u", required, width);
    if (!is_power_of_two(width) || !(device->widths & width))
        return error_set(error, WS_BAD_INPUT, "%s has no wave%u", device->name, width);
    if (dispatch_group_items(dispatch) > device->max_group_items)
        return error_set(error, WS_BAD_INPUT,
                         "a workgroup of %u work-items does not fit %s, which takes at most %u",
                         dispatch_group_items(dispatch), device->name, device->max_group_items);
    if (lds_bytes > device->max_group_lds_bytes)
        return error_set(error, WS_BAD_INPUT,
                         "%" PRIu64 " bytes of LDS do not fit %s, which gives a workgroup at most %u",
                         lds_bytes, device->name, device->max_group_lds_bytes);
    *fit = (struct fit){kernel_program(dispatch->kernel, width, options->optimize, error),
                        device->resident_groups};
    return fit->program;
}
