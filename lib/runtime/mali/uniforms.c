// Fills a job's uniform block. It only copies values: all that a kernel computes, it computes itself.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <string.h>

uint32_t mali_first_global_id(const struct launch *request, const struct group_box *range, unsigned axis)
{
    return request->global_offset[axis] + range->first_group[axis] * request->local_size[axis];
}

static uint32_t argument_number(const struct mali_launch *launch, uint32_t position)
{
    const struct launch_argument *argument = &launch->request->arguments[position];
    return argument->kind == ARGUMENT_SAMPLER ? argument->sampler : launch->argument_memory[position].address;
}

static uint64_t number_of(const struct mali_launch *launch, const struct group_box *range,
                          const struct bi_uniform *uniform)
{
    const struct launch *request = launch->request;
    uint32_t index = uniform->index;
    switch (uniform->source) {
    case BI_UNIFORM_ARGUMENT: return argument_number(launch, index);
    case BI_UNIFORM_GLOBAL_SIZE: return request->global_size[index];
    case BI_UNIFORM_LOCAL_SIZE: return range->local_size[index];
    case BI_UNIFORM_ENQUEUED_LOCAL_SIZE: return request->local_size[index];
    case BI_UNIFORM_NUM_GROUPS: return launch_group_count(request, index);
    case BI_UNIFORM_GLOBAL_OFFSET: return request->global_offset[index];
    case BI_UNIFORM_FIRST_GROUP_ID: return range->first_group[index];
    case BI_UNIFORM_FIRST_GLOBAL_ID: return mali_first_global_id(request, range, index);
    case BI_UNIFORM_WORK_DIM: return request->dimensions;
    case BI_UNIFORM_CONSTANT_DATA: return launch->program->constant_data.buffer.address + index;
    case BI_UNIFORM_GLOBAL_DATA: return launch->program->global_data.buffer.address + index;
    case BI_UNIFORM_PRINTF_BUFFER: return launch->printf_buffer.address + index;
    case BI_UNIFORM_BLOCK: return launch->uniform_block.address + index;
    case BI_UNIFORM_IMAGE_WIDTH: return request->arguments[index].image->description.width;
    case BI_UNIFORM_IMAGE_HEIGHT: return request->arguments[index].image->description.height;
    case BI_UNIFORM_IMAGE_DEPTH: return request->arguments[index].image->description.depth;
    case BI_UNIFORM_IMAGE_ARRAY_SIZE: return request->arguments[index].image->description.layers;
    case BI_UNIFORM_IMAGE_CHANNEL_ORDER: return request->arguments[index].image->description.format.order;
    case BI_UNIFORM_IMAGE_CHANNEL_TYPE: return request->arguments[index].image->description.format.type;
    default: return index;
    }
}

// Bytes past the end of a source stay zero.
void mali_write_uniforms(const struct mali_launch *launch, const struct group_box *range)
{
    vector_for_each (uniform, &launch->kernel->uniforms) {
        uint64_t number = number_of(launch, range, uniform);
        const uint8_t *source = (const uint8_t *)&number;
        size_t size = sizeof number;
        if (uniform->source == BI_UNIFORM_ARGUMENT) {
            const struct launch_argument *argument = &launch->request->arguments[uniform->index];
            if (argument->kind == ARGUMENT_VALUE) {
                source = argument->value;
                size = launch->kernel->arguments.items[uniform->index].size;
            }
        }
        if (uniform->from < size)
            memcpy(launch->uniform_block.data + uniform->to, source + uniform->from,
                   MIN(uniform->size, size - uniform->from));
    }
}
