#include "drivers/opencl/driver.h"

static cl_sampler create(cl_context context, cl_properties normalized, cl_properties addressing,
                         cl_properties filter, const struct properties *properties, cl_int *errcode_ret)
{
    if (!object_is(context, KIND_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    bool repeats = addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT;
    if (normalized > CL_TRUE || addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (repeats && !normalized)
        session_say(WS_OK, "a sampler that repeats needs normalized coordinates; what it reads is undefined");

    cl_sampler sampler = object_create(KIND_SAMPLER, sizeof *sampler, context, NULL);
    if (sampler) {
        sampler->properties = *properties;
        sampler->normalized = (cl_bool)normalized;
        sampler->addressing = (cl_addressing_mode)addressing;
        sampler->filter = (cl_filter_mode)filter;
    }
    return conclude(sampler, CL_SUCCESS, errcode_ret);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *errcode_ret)
{
    return create(context, normalized, addressing, filter, &(struct properties){0}, errcode_ret);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *list,
                                         cl_int *errcode_ret)
{
    static const cl_properties names[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                          CL_SAMPLER_FILTER_MODE, 0};
    struct properties properties;

    if (!properties_read(&properties, list, names))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    return create(context, properties_get(&properties, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                  properties_get(&properties, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                  properties_get(&properties, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), &properties,
                  errcode_ret);
}

ws_sampler sampler_description(cl_sampler sampler)
{
    /* In the order of CL_ADDRESS_NONE and those after it. */
    static const ws_address_mode modes[] = {WS_ADDRESS_NONE, WS_ADDRESS_CLAMP_TO_EDGE,
                                            WS_ADDRESS_CLAMP_TO_BORDER, WS_ADDRESS_REPEAT,
                                            WS_ADDRESS_MIRRORED_REPEAT};
    ws_address_mode mode = modes[sampler->addressing - CL_ADDRESS_NONE];
    ws_filter filter = sampler->filter == CL_FILTER_LINEAR ? WS_FILTER_LINEAR : WS_FILTER_NEAREST;

    return (ws_sampler){.mag_filter = filter,
                        .min_filter = filter,
                        .address = {mode, mode, mode},
                        .unnormalized = !sampler->normalized};
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void *value, size_t *size)
{
    struct reply reply = {capacity, value, size};

    if (!object_is(sampler, KIND_SAMPLER))
        return CL_INVALID_SAMPLER;
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return REPLY(reply, cl_uint, sampler->object.references);
    case CL_SAMPLER_CONTEXT: return REPLY(reply, cl_context, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS: return REPLY(reply, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return REPLY(reply, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return REPLY(reply, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES: return reply_properties(reply, &sampler->properties);
    default: return CL_INVALID_VALUE;
    }
}
