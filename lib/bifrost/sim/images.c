// Image messages: texel reads and writes through attribute descriptors, and sampling through texture descriptors.
// Filtering is exact, as OpenCL defines it; the hardware's own precision is not known.
#include "bifrost/isa/texture_operation.h"
#include "bifrost/sim/machine.h"
#include "bifrost/sim/rounding.h"
#include "bifrost/sim/texel.h"

#include <math.h>

static unsigned first_lane(const struct sim_machine *machine)
{
    return (unsigned)__builtin_ctz(machine->active);
}

static bool fetch_descriptor(struct sim_machine *machine, void *copy, size_t size, uint64_t table, uint32_t index,
                             uint32_t count, const char *what)
{
    const uint8_t *data = index < count ? sim_find_memory(machine, table + index * size, size) : NULL;
    if (!data || table % size)
        return sim_fail_lane(machine, first_lane(machine), BI_RULE_ADDRESS, "uses %s %u, which has no descriptor", what,
                             index);
    memcpy(copy, data, size);
    return true;
}

static bool require_descriptor(struct sim_machine *machine, bool is_modelled, const char *what)
{
    return is_modelled || sim_fail_lane(machine, first_lane(machine), BI_NO_RULE, "uses %s of an unknown kind", what);
}

static bool require_aligned(struct sim_machine *machine, uint64_t address, uint32_t row_stride, uint32_t slice_stride)
{
    return (address | row_stride | slice_stride) % BI_IMAGE_ALIGNMENT == 0 ||
           sim_fail_lane(machine, first_lane(machine), BI_RULE_ADDRESS,
                         "uses an image whose rows are not aligned to 64 bytes");
}

static bool decode_format(struct sim_machine *machine, uint32_t word, struct sim_format *format)
{
    return require_descriptor(machine, sim_decode_format(word, machine->request->gpu->architecture, format),
                              "a pixel format");
}

static bool require_sources(const struct sim_step *step, struct sim_machine *machine)
{
    for (unsigned i = 0; i < 3; i++)
        if (!sim_require_defined(machine, step->sources[i], "an image coordinate"))
            return false;
    return true;
}

static void set_staging(const struct sim_message *message, unsigned lane, const uint32_t *words)
{
    for (unsigned i = 0; i < message->staging_counts.writes; i++)
        sim_set_lane(&message->staging[i], lane, words[i], 0);
}

static uint8_t *texel_memory(struct sim_machine *machine, unsigned lane, uint64_t address,
                             const struct sim_format *format, bool writes)
{
    sim_touch_line(machine, address);
    return sim_lane_memory(machine, lane, address, format->bytes, writes);
}

static bool fetch_attribute(const struct sim_step *step, struct sim_machine *machine, struct bi_attribute *attribute,
                            struct bi_attribute_buffer *buffer)
{
    const uint32_t *indices = step->sources[2]->lanes;
    uint32_t index = indices[first_lane(machine)], count = machine->state.attribute_count;
    for_each_lane (lane, machine->active)
        if (indices[lane] != index)
            return sim_fail_lane(machine, lane, BI_RULE_UNIFORM_DESCRIPTOR,
                                 "names another image than the rest of its warp");
    return fetch_descriptor(machine, attribute, sizeof *attribute, machine->job.attributes, index, count, "image") &&
           fetch_descriptor(machine, buffer, sizeof *buffer, machine->job.attribute_buffers,
                            attribute->buffer_index / 2u, count, "attribute buffer") &&
           require_descriptor(machine,
                              (buffer->address_and_type & BI_BUFFER_TYPE_MASK) == BI_BUFFER_LINEAR_3D &&
                                  buffer->continuation == BI_BUFFER_CONTINUATION && attribute->buffer_index % 2 == 0,
                              "an attribute buffer");
}

static bool find_texels(const struct sim_step *step, struct sim_machine *machine, uint32_t *format, uint64_t *addresses)
{
    struct bi_attribute attribute = {0};
    struct bi_attribute_buffer buffer = {0};
    if (!require_sources(step, machine) || !fetch_attribute(step, machine, &attribute, &buffer) ||
        !require_aligned(machine, 0, buffer.row_stride, buffer.slice_stride))
        return false;
    *format = attribute.format;
    for_each_lane (lane, machine->active) {
        uint32_t x = step->sources[0]->lanes[lane] & 0xffff, y = step->sources[0]->lanes[lane] >> 16;
        uint32_t z = step->sources[1]->lanes[lane];
        if (x > buffer.last_x || y > buffer.last_y || z > buffer.last_z)
            return sim_fail_lane(machine, lane, BI_RULE_ADDRESS, "uses texel (%u, %u, %u) of an image of %u x %u x %u",
                                 x, y, z, buffer.last_x + 1u, buffer.last_y + 1u, buffer.last_z + 1u);
        addresses[lane] = buffer.address_and_type - BI_BUFFER_LINEAR_3D + (uint64_t)x * buffer.texel_size +
                          (uint64_t)y * buffer.row_stride + (uint64_t)z * buffer.slice_stride;
    }
    return true;
}

void sim_read_image(const struct sim_step *step, struct sim_machine *machine)
{
    struct sim_access access = {0};
    struct sim_format format;
    uint32_t word = 0, components[4];
    if (!find_texels(step, machine, &word, access.addresses) || !decode_format(machine, word, &format))
        return;
    access.bytes = format.bytes;
    sim_order_access(machine, step->message, &access);
    for_each_lane (lane, machine->active) {
        const uint8_t *texel = texel_memory(machine, lane, access.addresses[lane], &format, false);
        if (!texel)
            return;
        sim_unpack_texel(&format, texel, components);
        set_staging(step->message, lane, components);
    }
}

// The third word that it returns is opaque to a kernel. Ours is the pixel format.
void sim_locate_texel(const struct sim_step *step, struct sim_machine *machine)
{
    uint64_t addresses[SIM_LANES];
    uint32_t format = 0;
    if (!find_texels(step, machine, &format, addresses))
        return;
    for_each_lane (lane, machine->active)
        set_staging(step->message, lane,
                    (uint32_t[]){(uint32_t)addresses[lane], (uint32_t)(addresses[lane] >> 32), format});
}

void sim_store_texel(const struct sim_step *step, struct sim_machine *machine)
{
    struct sim_access access = {.writes = true};
    if (!require_sources(step, machine))
        return;
    for_each_lane (lane, machine->active) {
        struct sim_format format;
        if (!decode_format(machine, step->sources[2]->lanes[lane], &format))
            return;
        access.bytes = format.bytes;
        access.addresses[lane] = (uint64_t)step->sources[1]->lanes[lane] << 32 | step->sources[0]->lanes[lane];
        uint8_t *texel = texel_memory(machine, lane, access.addresses[lane], &format, true);
        if (!texel)
            return;
        uint32_t components[4] = {0};
        for (unsigned i = 0; i < step->message->staging_counts.reads; i++)
            components[i] = step->message->staging[i].lanes[lane];
        sim_pack_texel(&format, components, texel);
    }
    sim_order_access(machine, step->message, &access);
}

struct sampling {
    struct sim_machine *machine;
    struct bi_texture_operation operation;
    struct bi_texture texture;
    struct bi_sampler_descriptor sampler;
    struct sim_format format;
    struct bi_surface surface; // of the lane's layer
    unsigned lane;
};

// Returns -1 for the border.
static int64_t wrap(enum bi_wrap mode, int64_t index, int64_t size)
{
    int64_t period = mode == BI_WRAP_MIRROR ? 2 * size : size, repeated = (index % period + period) % period;
    if (mode == BI_WRAP_REPEAT || mode == BI_WRAP_MIRROR)
        return repeated < size ? repeated : period - 1 - repeated;
    if (mode == BI_WRAP_BORDER)
        return index == repeated ? index : -1;
    return index < 0 ? 0 : index < size ? index : size - 1;
}

static int64_t extent(const struct bi_texture *texture, unsigned axis)
{
    return (int64_t)(axis == 0 ? texture->last_x : axis == 1 ? texture->last_y : texture->last_z) + 1;
}

static void read_texel(const struct sampling *sampling, const int64_t position[3], uint32_t components[4])
{
    const struct bi_sampler_descriptor *sampler = &sampling->sampler;
    const enum bi_wrap modes[] = {sampler->wrap_x, sampler->wrap_y, sampler->wrap_z};
    const uint32_t strides[] = {sampling->format.bytes, sampling->surface.row_stride, sampling->surface.slice_stride};
    uint64_t address = sampling->surface.address;
    sim_select_components(&sampling->format, sampler->border, components);
    for (unsigned axis = 0; axis < sampling->operation.dimensions; axis++) {
        int64_t index = wrap(modes[axis], position[axis], extent(&sampling->texture, axis));
        if (index < 0)
            return;
        address += (uint64_t)index * strides[axis];
    }
    const uint8_t *texel = texel_memory(sampling->machine, sampling->lane, address, &sampling->format, false);
    if (texel)
        sim_unpack_texel(&sampling->format, texel, components);
}

static void blend_texels(const struct sampling *sampling, const int64_t first[3], const double fractions[3],
                         uint32_t components[4])
{
    double sums[4] = {0};
    for (unsigned corner = 0; corner < 1u << sampling->operation.dimensions; corner++) {
        int64_t position[3];
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            position[axis] = first[axis] + (corner >> axis & 1);
            weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
        }
        read_texel(sampling, position, components);
        for (unsigned i = 0; i < 4 && weight != 0; i++)
            sums[i] += weight * sim_float(components[i]);
    }
    for (unsigned i = 0; i < 4; i++)
        components[i] = sim_round(sums[i], 32, 0);
}

// What a fetch gives outside its image is not known.
static void require_inside(const struct sampling *sampling, const int64_t position[3])
{
    const struct bi_texture *texture = &sampling->texture;
    for (unsigned axis = 0; axis < 3; axis++)
        if (position[axis] < 0 || position[axis] >= extent(texture, axis))
            sim_fail_lane(sampling->machine, sampling->lane, BI_RULE_ADDRESS,
                          "uses texel (%d, %d, %d) of an image of %u x %u x %u", (int)position[0], (int)position[1],
                          (int)position[2], texture->last_x + 1u, texture->last_y + 1u, texture->last_z + 1u);
}

static void sample_at(const struct sampling *sampling, const uint32_t coordinates[3], uint32_t components[4])
{
    bool blends = !sampling->operation.fetches && !sampling->sampler.magnify_nearest && !sampling->format.is_integer;
    int64_t position[3] = {0};
    double fractions[3] = {0};
    for (unsigned axis = 0; axis < sampling->operation.dimensions; axis++) {
        float scale = sampling->sampler.is_normalised ? (float)extent(&sampling->texture, axis) : 1;
        double texels = sampling->operation.fetches ? (double)(int32_t)coordinates[axis]
                                                    : (double)(sim_float(coordinates[axis]) * scale) - 0.5 * blends;
        texels = fmin(fmax(texels, -0x1p40), 0x1p40);
        position[axis] = (int64_t)floor(texels);
        fractions[axis] = texels - floor(texels);
    }
    if (sampling->operation.fetches)
        require_inside(sampling, position);
    if (blends)
        blend_texels(sampling, position, fractions, components);
    else
        read_texel(sampling, position, components);
}

static void pack_halves(uint32_t components[4])
{
    for (size_t i = 0; i < 2; i++)
        components[i] =
            sim_round(sim_float(components[2 * i]), 16, 0) | sim_round(sim_float(components[2 * i + 1]), 16, 0) << 16;
}

static bool fetch_sampling_state(struct sampling *sampling)
{
    struct sim_machine *machine = sampling->machine;
    const struct bi_texture *texture = &sampling->texture;
    if (!fetch_descriptor(machine, &sampling->texture, sizeof *texture, machine->job.textures,
                          sampling->operation.texture, machine->state.texture_count, "texture") ||
        !fetch_descriptor(machine, &sampling->sampler, sizeof sampling->sampler, machine->job.samplers,
                          sampling->operation.sampler, machine->state.sampler_count, "sampler"))
        return false;
    if (texture->dimensions != sampling->operation.dimensions)
        return sim_fail_lane(machine, first_lane(machine), BI_NO_RULE, "samples a %uD texture in %u dimensions",
                             (unsigned)texture->dimensions, sampling->operation.dimensions);
    // With the other setting, coordinates would be rounded in a way that we do not know.
    if (sampling->sampler.rounds_to_even == sampling->sampler.magnify_nearest)
        return sim_fail_lane(machine, first_lane(machine), BI_NO_RULE,
                             "uses a sampler that must round to even if it filters, and only then");
    return require_descriptor(machine,
                              texture->type == BI_DESCRIPTOR_TEXTURE && texture->ordering == BI_TEXTURE_LINEAR &&
                                  texture->swizzle == BI_SELECT_RGBA && sampling->sampler.type == BI_DESCRIPTOR_SAMPLER,
                              "a texture or sampler") &&
           decode_format(machine, texture->format, &sampling->format);
}

void sim_sample(const struct sim_step *step, struct sim_machine *machine)
{
    const struct sim_message *message = step->message;
    struct sampling sampling = {.machine = machine};
    const struct bi_surface *surface = &sampling.surface;
    if (message->opcode == BI_OP_TEXC)
        sampling.operation = bi_decode_texture_operation(step->sources[2]->lanes[0]);
    else
        sampling.operation = (struct bi_texture_operation){
            .texture = message->immediates[0],
            .sampler = message->immediates[1],
            .dimensions = 2,
            .texel_type = message->opcode == BI_OP_TEXS_2D_F16 ? BI_TEXEL_F16 : BI_TEXEL_F32};
    for (unsigned i = 0; i < message->staging_counts.reads; i++)
        sim_require_defined(machine, &message->staging[i], "an image coordinate");
    if (!require_sources(step, machine) || !fetch_sampling_state(&sampling))
        return;

    for_each_lane (lane, machine->active) {
        const uint32_t coordinates[] = {step->sources[0]->lanes[lane], step->sources[1]->lanes[lane],
                                        message->staging[0].lanes[lane]};
        uint32_t layer =
            sampling.operation.is_array ? message->staging[message->staging_counts.reads - 1].lanes[lane] : 0;
        uint32_t components[4];
        sampling.lane = lane;
        if (!fetch_descriptor(machine, &sampling.surface, sizeof sampling.surface, sampling.texture.surfaces, layer,
                              sampling.texture.last_layer + 1, "layer") ||
            !require_aligned(machine, surface->address, surface->row_stride, surface->slice_stride))
            return;
        sample_at(&sampling, coordinates, components);
        if (sampling.operation.texel_type == BI_TEXEL_F16)
            pack_halves(components);
        set_staging(message, lane, components);
    }
}
