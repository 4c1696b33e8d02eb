// Samplers. To a device one is only a few bits.
#include "opencl/memory/memory.h"

cl_sampler clCreateSampler(cl_context context, cl_bool is_normalised, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *code_out)
{
    static const uint32_t addressing_bits[] = {SAMPLER_ADDRESS_NONE, SAMPLER_CLAMP_TO_EDGE, SAMPLER_CLAMP,
                                               SAMPLER_REPEAT, SAMPLER_MIRRORED_REPEAT}; // from CL_ADDRESS_NONE
    if (!handle_is(context, HANDLE_CONTEXT))
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);
    if (is_normalised > CL_TRUE || addressing - CL_ADDRESS_NONE >= COUNT_OF(addressing_bits) ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return return_object(NULL, api_fail(context, CL_INVALID_VALUE, "a sampler's setting is unknown"), code_out);
    cl_sampler sampler = handle_create(HANDLE_SAMPLER, sizeof *sampler, context, NULL);
    if (!sampler || !handle_register(sampler))
        return return_object(sampler, api_fail_for_memory(context), code_out);
    sampler->is_normalised = is_normalised;
    sampler->addressing = addressing;
    sampler->filter = filter;
    sampler->bits = (is_normalised ? SAMPLER_NORMALIZED : 0) | addressing_bits[addressing - CL_ADDRESS_NONE] |
                    (filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
    return return_object(sampler, CL_SUCCESS, code_out);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties, cl_int *code_out)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);
    struct property_list list;
    bool is_valid = properties_copy(&list, properties);
    cl_uint is_normalised = CL_TRUE, addressing = CL_ADDRESS_CLAMP, filter = CL_FILTER_NEAREST;
    for (const cl_properties *item = list.items; *item; item += 2) {
        cl_uint value = (cl_uint)MIN(item[1], CL_UINT_MAX);
        switch (*item) {
        case CL_SAMPLER_NORMALIZED_COORDS: is_normalised = value; break;
        case CL_SAMPLER_ADDRESSING_MODE: addressing = value; break;
        case CL_SAMPLER_FILTER_MODE: filter = value; break;
        default: is_valid = false;
        }
    }
    if (!is_valid)
        return return_object(NULL, api_fail(context, CL_INVALID_VALUE, "a sampler property is unknown or repeated"),
                             code_out);
    cl_sampler sampler = clCreateSampler(context, is_normalised, addressing, filter, code_out);
    if (sampler)
        sampler->properties = list;
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return handle_retain(sampler, HANDLE_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return handle_release(sampler, HANDLE_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(sampler, HANDLE_SAMPLER))
        return CL_INVALID_SAMPLER;
    struct reply reply = {sampler, room, value, size};
    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply_value(reply, cl_uint, sampler->handle.references);
    case CL_SAMPLER_CONTEXT: return reply_value(reply, cl_context, sampler->handle.context);
    case CL_SAMPLER_NORMALIZED_COORDS: return reply_value(reply, cl_bool, sampler->is_normalised);
    case CL_SAMPLER_ADDRESSING_MODE: return reply_value(reply, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return reply_value(reply, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES: return reply_bytes(reply, sampler->properties.items, sampler->properties.size);
    default: return reply_unknown(reply, query);
    }
}
