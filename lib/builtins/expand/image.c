// Image reads, writes and queries, brought to the one form that the intrinsics have for every shape of image.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"
#include "support/numbers.h"

enum { AXES = 3, CHANNELS = 4 };

static const struct {
    unsigned axes;
    bool is_array;
    unsigned coordinate_lanes;
} shapes[] = {
    [IMAGE_1D] = {1, false, 1}, [IMAGE_1D_BUFFER] = {1, false, 1}, [IMAGE_1D_ARRAY] = {1, true, 2},
    [IMAGE_2D] = {2, false, 2}, [IMAGE_2D_ARRAY] = {2, true, 4},   [IMAGE_3D] = {3, false, 4},
};

static LLVMValueRef query(const struct builtin_call *call, enum image_property property)
{
    return BUILD_INTRINSIC(call->builder, INTRINSIC_IMAGE_QUERY, word_type(call), call->arguments[0],
                           builtin_word(call, property));
}

static LLVMTypeRef texel_type(const struct builtin_call *call)
{
    LLVMTypeRef words = vector_of(word_type(call), CHANNELS);
    return call->variant == TEXEL_FLOAT ? floats_like(words, 32) : words;
}

static bool is_texel(const struct builtin_call *call, LLVMTypeRef type)
{
    return type == texel_type(call) || (call->variant == TEXEL_FLOAT && type == floats_like(texel_type(call), 16));
}

static bool is_coordinate(const struct builtin_call *call, unsigned argument)
{
    struct source_type type = call->types[argument];
    return type.bits == 32 && type.lanes == shapes[call->types[0].image_shape].coordinate_lanes;
}

// A sampler does not address layers: the nearest one in the array is taken.
static LLVMValueRef nearest_layer(const struct builtin_call *call, LLVMValueRef layer)
{
    LLVMValueRef last = builtin_operate_with(call, LLVMSub, query(call, IMAGE_LAYERS), 1);
    if (is_integer_type(LLVMTypeOf(layer)))
        return APPLY(call, INTRINSIC_SMIN, APPLY(call, INTRINSIC_SMAX, layer, builtin_word(call, 0)), last);
    LLVMValueRef raised = APPLY(call, INTRINSIC_FMAX, APPLY(call, INTRINSIC_RINT, layer), real_like(layer, 0));
    LLVMValueRef limit = LLVMBuildSIToFP(call->builder, last, LLVMTypeOf(layer), "");
    return LLVMBuildFPToSI(call->builder, APPLY(call, INTRINSIC_FMIN, raised, limit), word_type(call), "");
}

// A literal sampler is a call on its mask, whether or not that call has been expanded yet.
static bool takes_nearest_texel(LLVMValueRef sampler)
{
    LLVMValueRef maker = called_function(sampler);
    return maker && LLVMIsDeclaration(maker) && LLVMGetNumArgOperands(sampler) == 1 &&
           LLVMIsAConstantInt(LLVMGetOperand(sampler, 0)) &&
           !(constant_operand(sampler, 0) & (SAMPLER_LINEAR | SAMPLER_NORMALIZED));
}

// A sampler takes floats, so an integer coordinate becomes the centre of its texel, unless its corner is known to do.
static LLVMValueRef sampler_coordinate(const struct builtin_call *call, LLVMValueRef coordinate, LLVMValueRef sampler)
{
    if (is_float_type(LLVMTypeOf(coordinate)))
        return coordinate;
    LLVMValueRef corner = LLVMBuildSIToFP(call->builder, coordinate, floats_like(word_type(call), 32), "");
    if (takes_nearest_texel(sampler))
        return corner;
    return builtin_operate(call, LLVMFAdd, corner, real_like(corner, 0.5));
}

// `last` is the sampler or the texel, if the intrinsic takes one.
static LLVMValueRef access_image(const struct builtin_call *call, enum intrinsic intrinsic, LLVMValueRef coordinates,
                                 LLVMValueRef last, LLVMTypeRef result)
{
    enum image_shape shape = call->types[0].image_shape;
    bool is_sampled = intrinsic == INTRINSIC_IMAGE_SAMPLE;
    LLVMValueRef position[AXES];
    for (unsigned i = 0; i < AXES; i++) {
        if (i >= shapes[shape].axes)
            position[i] = LLVMConstNull(LLVMTypeOf(position[0]));
        else if (is_sampled)
            position[i] = sampler_coordinate(call, get_lane(call, coordinates, i), last);
        else
            position[i] = get_lane(call, coordinates, i);
    }
    LLVMValueRef layer = builtin_word(call, 0);
    if (shapes[shape].is_array)
        layer = get_lane(call, coordinates, shapes[shape].axes);
    if (shapes[shape].is_array && is_sampled)
        layer = nearest_layer(call, layer);
    LLVMValueRef operands[] = {
        call->arguments[0], builtin_word(call, call->variant), position[0], position[1], position[2], layer, last};
    return build_intrinsic(call->builder, intrinsic, result, operands, COUNT_OF(operands) - !last);
}

static LLVMValueRef expand_read(struct builtin_call *call)
{
    unsigned coordinates = call->count - 1;
    if (!is_texel(call, call->result) || !is_coordinate(call, coordinates))
        return NULL;
    LLVMValueRef sampler = call->count == 3 ? call->arguments[1] : NULL;
    enum intrinsic intrinsic = sampler ? INTRINSIC_IMAGE_SAMPLE : INTRINSIC_IMAGE_READ;
    const struct target *target = &call->program->target;
    bool reads_halves =
        call->result != texel_type(call) && target->has_operation(target, intrinsic, scalar_type(call->result));
    LLVMTypeRef type = reads_halves ? vector_of(word_type(call), CHANNELS / 2) : texel_type(call);
    LLVMValueRef texel = access_image(call, intrinsic, call->arguments[coordinates], sampler, type);
    return reads_halves ? builtin_reinterpret(call, texel, call->result)
                        : builtin_resize_float(call, texel, call->result);
}

static LLVMValueRef write_texel(struct builtin_call *call)
{
    return access_image(call, INTRINSIC_IMAGE_WRITE, call->arguments[1],
                        builtin_resize_float(call, call->arguments[2], texel_type(call)), call->result);
}

static LLVMValueRef write_texel_if_inside(struct builtin_call *call)
{
    enum image_shape shape = call->types[0].image_shape;
    LLVMValueRef is_inside = NULL;
    for (unsigned i = 0; i < shapes[shape].axes + shapes[shape].is_array; i++) {
        LLVMValueRef size = query(call, i < shapes[shape].axes ? IMAGE_WIDTH + i : IMAGE_LAYERS);
        LLVMValueRef fits = builtin_compare(call, LLVMIntULT, get_lane(call, call->arguments[1], i), size);
        is_inside = i ? builtin_operate(call, LLVMAnd, is_inside, fits) : fits;
    }
    LLVMBasicBlockRef after = begin_if(call, is_inside);
    LLVMValueRef write = write_texel(call);
    end_if(call, after);
    return write;
}

static LLVMValueRef expand_write(struct builtin_call *call)
{
    if (!is_texel(call, LLVMTypeOf(call->arguments[2])) || !is_coordinate(call, 1))
        return NULL;
    return call->program->options.guards_image_writes ? expand_in_function(call, write_texel_if_inside)
                                                      : write_texel(call);
}

static LLVMValueRef expand_query(struct builtin_call *call)
{
    return builtin_resize(call, query(call, call->variant), scalar_bits(call->result), false);
}

static LLVMValueRef expand_dimensions(struct builtin_call *call)
{
    unsigned axes = shapes[call->types[0].image_shape].axes;
    LLVMValueRef result = LLVMConstNull(vector_of(word_type(call), axes == 3 ? 4 : axes));
    for (unsigned i = 0; i < axes; i++)
        result = set_lane(call, result, i, query(call, IMAGE_WIDTH + i));
    return result;
}

static LLVMValueRef expand_literal_sampler(struct builtin_call *call)
{
    if (!LLVMIsAConstantInt(call->arguments[0]))
        return NULL;
    return BUILD_INTRINSIC(call->builder, INTRINSIC_SAMPLER, call->result, call->arguments[0]);
}

// clang-format off
#define ACCESSES(suffix, kind) \
    {"read_image" suffix, "N:maN", expand_read, kind}, \
    {"read_image" suffix, "N:mI", expand_read, kind}, \
    {"write_image" suffix, "v:mIN", expand_write, kind}
// clang-format on

const struct builtin image_builtins[] = {
    ACCESSES("f", TEXEL_FLOAT),
    ACCESSES("h", TEXEL_FLOAT),
    ACCESSES("i", TEXEL_INT),
    ACCESSES("ui", TEXEL_UINT),
    {"get_image_width", "s:m", expand_query, IMAGE_WIDTH},
    {"get_image_height", "s:m", expand_query, IMAGE_HEIGHT},
    {"get_image_depth", "s:m", expand_query, IMAGE_DEPTH},
    {"get_image_array_size", "s:m", expand_query, IMAGE_LAYERS},
    {"get_image_channel_order", "s:m", expand_query, IMAGE_CHANNEL_ORDER},
    {"get_image_channel_data_type", "s:m", expand_query, IMAGE_CHANNEL_TYPE},
    {"get_image_dim", "N:m", expand_dimensions, 0},
    {"__translate_sampler_initializer", "e:w", expand_literal_sampler, 0},
    {0},
};
