// Reads a kernel's signature from its parameter types and the front end's metadata.
// Bitcode from another compiler may lack any of the metadata, so each item has a default.
#include "lower/lowering.h"

#include <stdlib.h>
#include <string.h>

struct kernel_metadata {
    LLVMValueRef names, types, base_types, qualifiers, accesses, layouts;
};

static const char *text_at(struct program *program, LLVMValueRef node, unsigned index)
{
    LLVMValueRef operand = metadata_operand(node, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return arena_string(program->arena, text, length);
}

static uint32_t number_at(LLVMValueRef node, unsigned index, uint32_t absent)
{
    LLVMValueRef operand = metadata_operand(node, index);
    return operand && LLVMIsAConstantInt(operand) ? (uint32_t)LLVMConstIntGetZExtValue(operand) : absent;
}

// Clang spells float4 as "float __attribute__((ext_vector_type(4)))".
static const char *shorten_vector_name(struct program *program, const char *name)
{
    static const char marker[] = " __attribute__((ext_vector_type(";
    const char *found = strstr(name, marker);
    if (!found)
        return name;
    char *rest = NULL;
    unsigned long lanes = strtoul(found + strlen(marker), &rest, 10);
    return arena_printf(program->arena, "%.*s%lu%s", (int)(found - name), name, lanes, rest + strspn(rest, ")"));
}

// The parameters of target("spirv.Image") are those of OpTypeImage.
static void read_image(struct argument *argument, LLVMTypeRef type)
{
    enum { DIMENSION, ARRAYED = 2, ACCESS = 6 };
    enum { ONE, TWO, THREE, BUFFER = 5 };
    bool is_array = LLVMGetTargetExtTypeIntParam(type, ARRAYED);
    argument->kind = ARGUMENT_IMAGE;
    argument->image_access = (enum image_access)LLVMGetTargetExtTypeIntParam(type, ACCESS);
    switch (LLVMGetTargetExtTypeIntParam(type, DIMENSION)) {
    case ONE: argument->image_shape = is_array ? IMAGE_1D_ARRAY : IMAGE_1D; break;
    case THREE: argument->image_shape = IMAGE_3D; break;
    case BUFFER: argument->image_shape = IMAGE_1D_BUFFER; break;
    default: argument->image_shape = is_array ? IMAGE_2D_ARRAY : IMAGE_2D;
    }
}

static void read_handle(struct program *program, LLVMValueRef function, struct argument *argument, LLVMTypeRef type)
{
    const char *name = LLVMGetTargetExtTypeName(type);
    if (!strcmp(name, "spirv.Sampler"))
        argument->kind = ARGUMENT_SAMPLER;
    else if (!strcmp(name, "spirv.Image") && LLVMGetTargetExtTypeNumIntParams(type) == 7)
        read_image(argument, type);
    else
        report_unsupported(program, function, "parameter '%s' is a %s: pipes and device enqueue are not supported",
                           argument->name, strstr(name, "Pipe") ? "pipe" : argument->type_name);
}

// The SPIR-V translator, which clvk runs on programs given as IL, makes plain pointers of images and samplers.
static void read_handle_by_name(struct argument *argument, const char *access)
{
    if (!strcmp(argument->base_type_name, "sampler_t"))
        argument->kind = ARGUMENT_SAMPLER;
    if (!image_shape_named(argument->base_type_name, &argument->image_shape))
        return;
    argument->kind = ARGUMENT_IMAGE;
    argument->image_access = !strcmp(access, "write_only")   ? IMAGE_WRITE_ONLY
                             : !strcmp(access, "read_write") ? IMAGE_READ_WRITE
                                                             : IMAGE_READ_ONLY;
}

static void read_value(struct program *program, struct argument *argument, LLVMTypeRef type)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(program->module);
    argument->kind = ARGUMENT_VALUE;
    argument->size = (uint32_t)LLVMABISizeOfType(layout, type);
    argument->used_size = (uint32_t)LLVMStoreSizeOfType(layout, type);
    argument->is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    argument->alignment = MAX(argument->alignment, LLVMABIAlignmentOfType(layout, type));
}

static struct argument read_argument(struct program *program, LLVMValueRef function, unsigned index,
                                     const struct kernel_metadata *metadata)
{
    const char *qualifiers = text_at(program, metadata->qualifiers, index);
    LLVMValueRef layout = metadata_operand(metadata->layouts, index);
    struct argument argument = {
        .name = text_at(program, metadata->names, index),
        .type_name = shorten_vector_name(program, text_at(program, metadata->types, index)),
        .base_type_name = shorten_vector_name(program, text_at(program, metadata->base_types, index)),
        .size = MAX(number_at(layout, 0, 1), 1),
        .alignment = MAX(number_at(layout, 1, 1), 1),
        .descriptor_set = number_at(layout, 2, NOT_CHOSEN),
        .is_const = strstr(qualifiers, "const"),
        .is_restrict = strstr(qualifiers, "restrict"),
        .is_volatile = strstr(qualifiers, "volatile"),
    };
    argument.used_size = argument.size;

    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, index));
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("byval"));
    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind)
        read_handle(program, function, &argument, type);
    else if (by_value || !is_pointer_type(type))
        read_value(program, &argument, by_value ? LLVMGetTypeAttributeValue(by_value) : type);
    else if (LLVMGetPointerAddressSpace(type) == ADDRESS_LOCAL)
        argument.kind = ARGUMENT_LOCAL;
    else
        argument.kind = LLVMGetPointerAddressSpace(type) == ADDRESS_CONSTANT ? ARGUMENT_CONSTANT : ARGUMENT_GLOBAL;
    if (is_pointer_type(type) && !by_value)
        read_handle_by_name(&argument, text_at(program, metadata->accesses, index));
    return argument;
}

// Builtins are still declarations, and every one that depends on the subgroup has this in its name.
static bool calls_subgroup_function(struct arena *arena, LLVMValueRef kernel)
{
    struct map is_seen = {.arena = arena};
    value_list pending = {0};
    vector_push(arena, &pending, kernel);
    while (pending.count) {
        LLVMValueRef function = vector_pop(&pending);
        if (LLVMIsDeclaration(function) && strstr(value_name(function), "sub_group"))
            return true;
        for_each_instruction_in_function (instruction, function) {
            LLVMValueRef callee = called_function(instruction);
            if (callee && !map_get_number(&is_seen, callee)) {
                map_put_number(&is_seen, callee, true);
                vector_push(arena, &pending, callee);
            }
        }
    }
    return false;
}

// Without subgroup functions a kernel cannot tell the size, and the attribute is only a hint.
static void read_subgroup_size(struct program *program, LLVMValueRef function, struct signature *signature)
{
    enum { LARGEST_SUBGROUP = 128 }; // Vulkan's limit
    uint32_t size = number_at(global_metadata(function, "intel_reqd_sub_group_size"), 0, 0);
    if (!size || !calls_subgroup_function(program->arena, function))
        return;
    signature->required_subgroup_size = size;
    // Vulkan hosts learn the size from this text, which IR from another compiler lacks.
    if (!*signature->attributes)
        signature->attributes = arena_printf(program->arena, "intel_reqd_sub_group_size(%u)", size);
    unsigned fixed = program->target.subgroup_size;
    if (fixed && size != fixed)
        report_error_at(program->diagnostics, signature->location,
                        "kernel '%s' requires subgroups of %u, but this GPU's have %u work-items", signature->name,
                        size, fixed);
    else if (!is_power_of_two(size) || size > LARGEST_SUBGROUP)
        report_error_at(program->diagnostics, signature->location,
                        "kernel '%s' requires subgroups of %u, but their size is a power of two up to %d",
                        signature->name, size, LARGEST_SUBGROUP);
}

struct signature read_signature(struct program *program, LLVMValueRef function)
{
    struct kernel_metadata metadata = {
        .names = global_metadata(function, "kernel_arg_name"),
        .types = global_metadata(function, "kernel_arg_type"),
        .base_types = global_metadata(function, "kernel_arg_base_type"),
        .qualifiers = global_metadata(function, "kernel_arg_type_qual"),
        .accesses = global_metadata(function, "kernel_arg_access_qual"),
        .layouts = global_metadata(function, "acl.arguments"),
    };
    struct signature signature = {
        .name = arena_printf(program->arena, "%s", value_name(function)),
        .attributes = text_at(program, global_metadata(function, "acl.attributes"), 0),
        .location = source_location(program, function),
        .argument_count = LLVMCountParams(function),
    };
    LLVMValueRef place = global_metadata(function, "acl.location");
    if (place)
        signature.location =
            (struct location){text_at(program, place, 0), number_at(place, 1, 0), number_at(place, 2, 0)};
    LLVMValueRef required = global_metadata(function, "reqd_work_group_size");
    for (unsigned i = 0; i < 3; i++)
        signature.required_local_size[i] = number_at(required, i, 0);
    read_subgroup_size(program, function, &signature);
    signature.arguments = arena_array(program->arena, struct argument, signature.argument_count);
    for (unsigned i = 0; i < signature.argument_count; i++)
        signature.arguments[i] = read_argument(program, function, i, &metadata);
    return signature;
}
