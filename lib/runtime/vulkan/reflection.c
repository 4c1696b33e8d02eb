// One pass over the module notes where each id is defined and decodes the reflection, whose instructions differ only
// in their operands and so are rows of a table.
#include "runtime/vulkan/reflection.h"

#include "support/numbers.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, LARGEST_ID = 0x3fffff, MOST_ARGUMENTS = 1 << 16, LARGEST_BLOCK = 1 << 24 };
enum {
    REFLECT_KERNEL = 1,
    REFLECT_ARGUMENT_INFO = 2,
    REFLECT_REQUIRED_SIZE = 24,
    REFLECT_RELOCATION = 29,
    REFLECT_PRINTF_INFO = 38,
    REFLECT_VARIABLE_SIZE = 42,
};

// Operands: k the kernel, a the argument, s set, b binding, o offset, z size, n a number, d data in hexadecimal.
// An argument's instruction may end with its ArgumentInfo.
static const struct item_form {
    const char *operands;
    enum item_content content;
    enum item_route route;
    enum argument_kind kind; // of the argument, if there is one
} item_forms[] = {
    [3] = {"kasb", CONTENT_ARGUMENT, ROUTE_STORAGE_BUFFER, ARGUMENT_GLOBAL},
    [4] = {"kasb", CONTENT_ARGUMENT, ROUTE_UNIFORM_BUFFER, ARGUMENT_GLOBAL},
    [5] = {"kasboz", CONTENT_ARGUMENT, ROUTE_STORAGE_BLOCK, ARGUMENT_VALUE},
    [6] = {"kasboz", CONTENT_ARGUMENT, ROUTE_UNIFORM_BLOCK, ARGUMENT_VALUE},
    [7] = {"kaoz", CONTENT_ARGUMENT, ROUTE_PUSH_CONSTANT, ARGUMENT_VALUE},
    [8] = {"kasb", CONTENT_ARGUMENT, ROUTE_SAMPLED_IMAGE, ARGUMENT_IMAGE},
    [9] = {"kasb", CONTENT_ARGUMENT, ROUTE_STORAGE_IMAGE, ARGUMENT_IMAGE},
    [10] = {"kasb", CONTENT_ARGUMENT, ROUTE_SAMPLER, ARGUMENT_SAMPLER},
    [11] = {"kanz", CONTENT_ARGUMENT, ROUTE_SPEC_CONSTANT, ARGUMENT_LOCAL},
    [12] = {"nnn", CONTENT_LOCAL_SIZE, ROUTE_SPEC_CONSTANT, 0},
    [13] = {"nnn", CONTENT_GLOBAL_OFFSET, ROUTE_SPEC_CONSTANT, 0},
    [14] = {"n", CONTENT_DIMENSIONS, ROUTE_SPEC_CONSTANT, 0},
    [15] = {"oz", CONTENT_GLOBAL_OFFSET, ROUTE_PUSH_CONSTANT, 0},
    [16] = {"oz", CONTENT_ENQUEUED_LOCAL_SIZE, ROUTE_PUSH_CONSTANT, 0},
    [17] = {"oz", CONTENT_GLOBAL_SIZE, ROUTE_PUSH_CONSTANT, 0},
    [18] = {"oz", CONTENT_REGION_OFFSET, ROUTE_PUSH_CONSTANT, 0},
    [19] = {"oz", CONTENT_GROUP_COUNT, ROUTE_PUSH_CONSTANT, 0},
    [20] = {"oz", CONTENT_REGION_GROUP_OFFSET, ROUTE_PUSH_CONSTANT, 0},
    [21] = {"sbd", CONTENT_CONSTANTS, ROUTE_STORAGE_BUFFER, 0},
    [22] = {"sbd", CONTENT_CONSTANTS, ROUTE_UNIFORM_BUFFER, 0},
    [23] = {"sbn", CONTENT_LITERAL_SAMPLER, ROUTE_SAMPLER, 0},
    [25] = {"n", CONTENT_SUBGROUP_SIZE, ROUTE_SPEC_CONSTANT, 0},
    [26] = {"kaoz", CONTENT_ARGUMENT, ROUTE_PUSH_CONSTANT, ARGUMENT_GLOBAL},
    [27] = {"kasboz", CONTENT_ARGUMENT, ROUTE_UNIFORM_BLOCK, ARGUMENT_GLOBAL},
    [28] = {"sbd", CONTENT_VARIABLES, ROUTE_STORAGE_BUFFER, 0},
    [30] = {"kaoz", CONTENT_CHANNEL_ORDER, ROUTE_PUSH_CONSTANT, ARGUMENT_IMAGE},
    [31] = {"kaoz", CONTENT_CHANNEL_TYPE, ROUTE_PUSH_CONSTANT, ARGUMENT_IMAGE},
    [32] = {"kasboz", CONTENT_CHANNEL_ORDER, ROUTE_UNIFORM_BLOCK, ARGUMENT_IMAGE},
    [33] = {"kasboz", CONTENT_CHANNEL_TYPE, ROUTE_UNIFORM_BLOCK, ARGUMENT_IMAGE},
    [34] = {"kasb", CONTENT_ARGUMENT, ROUTE_STORAGE_TEXELS, ARGUMENT_IMAGE},
    [35] = {"kasb", CONTENT_ARGUMENT, ROUTE_UNIFORM_TEXELS, ARGUMENT_IMAGE},
    [36] = {"ozd", CONTENT_CONSTANTS, ROUTE_PUSH_CONSTANT, 0},
    [37] = {"ozd", CONTENT_VARIABLES, ROUTE_PUSH_CONSTANT, 0},
    [39] = {"sbn", CONTENT_PRINTF_BUFFER, ROUTE_STORAGE_BUFFER, 0},
    [40] = {"ozn", CONTENT_PRINTF_BUFFER, ROUTE_PUSH_CONSTANT, 0},
    [41] = {"kaoz", CONTENT_SAMPLER_MASK, ROUTE_PUSH_CONSTANT, ARGUMENT_SAMPLER},
};

// Decorations and `kernel` are stored plus one, so that zero means none.
struct definition {
    const uint32_t *words;
    uint32_t spec_id, set, binding, kernel;
    bool is_unreadable;
};

// A variable that needs a descriptor.
struct resource {
    uint32_t set, binding;
    unsigned image_shapes;
    bool is_read, is_described;
};

struct reader {
    struct arena *arena;
    struct reflection *reflection;
    struct definition *definitions, nowhere;
    uint32_t id_bound, word_count, parameter_total, reflection_set;
    VECTOR(struct resource) resources;
    bool reads_storage_images;
    const char *fault; // the first thing found wrong
};

static void complain(struct reader *reader, const char *fault)
{
    if (!reader->fault)
        reader->fault = fault;
}

static uint32_t length_of(const uint32_t *instruction)
{
    return instruction ? instruction[0] >> SpvWordCountShift : 0;
}

static SpvOp opcode_of(const uint32_t *instruction)
{
    return instruction ? instruction[0] & SpvOpCodeMask : SpvOpNop;
}

// A missing word is a fault, and reads as zero, so callers need not check as they go.
static uint32_t word_at(struct reader *reader, const uint32_t *instruction, uint32_t index)
{
    if (index < length_of(instruction))
        return instruction[index];
    complain(reader, "an operand is missing");
    return 0;
}

static const char *text_at(struct reader *reader, const uint32_t *instruction, uint32_t index)
{
    if (index < length_of(instruction) && memchr(instruction + index, 0, (size_t)(length_of(instruction) - index) * 4))
        return (const char *)(instruction + index);
    complain(reader, "a string has no end");
    return "";
}

static struct definition *definition_at(struct reader *reader, const uint32_t *instruction, uint32_t index)
{
    uint32_t id = word_at(reader, instruction, index);
    if (id < reader->id_bound)
        return &reader->definitions[id];
    complain(reader, "an id is out of range");
    return &reader->nowhere;
}

static const uint32_t *follow(struct reader *reader, const uint32_t *instruction, uint32_t index, SpvOp expected)
{
    const uint32_t *words = definition_at(reader, instruction, index)->words;
    if (opcode_of(words) == expected)
        return words;
    complain(reader, "a reflection operand is of the wrong kind");
    return NULL;
}

static uint32_t number_operand(struct reader *reader, const uint32_t *instruction, uint32_t index)
{
    return word_at(reader, follow(reader, instruction, index, SpvOpConstant), 3);
}

static const char *string_operand(struct reader *reader, const uint32_t *instruction, uint32_t index)
{
    return text_at(reader, follow(reader, instruction, index, SpvOpString), 2);
}

// Of a reflection instruction: opcode, type, result, instruction set and number come before its own operands.
enum { RESULT = 2, INSTRUCTION_SET = 3, NUMBER = 4, FIRST_OPERAND = 5 };

static uint32_t kernel_operand(struct reader *reader, const uint32_t *instruction)
{
    uint32_t kernel = definition_at(reader, instruction, FIRST_OPERAND)->kernel;
    if (!kernel)
        complain(reader, "the reflection refers to a kernel that it has not declared");
    return kernel - 1;
}

static void grow_arguments(struct reader *reader, struct signature *signature, uint64_t count)
{
    if (count <= signature->argument_count)
        return;
    if (count > MOST_ARGUMENTS || (reader->parameter_total += count) > 64 * MOST_ARGUMENTS) {
        complain(reader, "a kernel has too many arguments");
        return;
    }
    struct argument *grown = arena_array(reader->arena, struct argument, count);
    if (signature->argument_count)
        memcpy(grown, signature->arguments, signature->argument_count * sizeof *grown);
    signature->arguments = grown;
    signature->argument_count = (uint32_t)count;
}

// Early revisions give only the function and its name.
static void read_kernel(struct reader *reader, const uint32_t *instruction)
{
    static const char subgroup_attribute[] = "intel_reqd_sub_group_size(";
    enum { FUNCTION = FIRST_OPERAND, NAME, ARGUMENT_COUNT, FLAGS, ATTRIBUTES, MAY_USE_PRINTF = 1 };
    uint32_t length = length_of(instruction);
    struct reflected_kernel kernel = {
        .signature = {.name = string_operand(reader, instruction, NAME),
                      .attributes = length > ATTRIBUTES ? string_operand(reader, instruction, ATTRIBUTES) : ""},
        .function = word_at(reader, instruction, FUNCTION),
        .may_print = length <= FLAGS || number_operand(reader, instruction, FLAGS) & MAY_USE_PRINTF,
    };
    if (length > ARGUMENT_COUNT)
        grow_arguments(reader, &kernel.signature, number_operand(reader, instruction, ARGUMENT_COUNT));
    const char *attribute = strstr(kernel.signature.attributes, subgroup_attribute);
    if (attribute && reader->reflection->has_subgroups)
        kernel.signature.required_subgroup_size = (uint32_t)strtoul(attribute + strlen(subgroup_attribute), NULL, 10);
    vector_push(reader->arena, &reader->reflection->kernels, kernel);
    definition_at(reader, instruction, RESULT)->kernel = reader->reflection->kernels.count;
}

static void read_required_size(struct reader *reader, const uint32_t *instruction)
{
    uint32_t kernel = kernel_operand(reader, instruction);
    for (uint32_t axis = 0; axis < 3 && !reader->fault; axis++)
        reader->reflection->kernels.items[kernel].signature.required_local_size[axis] =
            number_operand(reader, instruction, FIRST_OPERAND + 1 + axis);
}

static void read_printf_info(struct reader *reader, const uint32_t *instruction)
{
    uint32_t id = number_operand(reader, instruction, FIRST_OPERAND);
    const char *text = string_operand(reader, instruction, FIRST_OPERAND + 1);
    if (id > reader->word_count)
        complain(reader, "a printf format's id is out of range");
    if (reader->fault)
        return;
    uint32_t count = length_of(instruction) - FIRST_OPERAND - 2, *sizes = arena_array(reader->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = number_operand(reader, instruction, FIRST_OPERAND + 2 + i);
    while (reader->reflection->printf_formats.count <= id)
        vector_push(reader->arena, &reader->reflection->printf_formats, (struct printf_format){0});
    reader->reflection->printf_formats.items[id] = (struct printf_format){text, sizes, count};
}

static void read_relocation(struct reader *reader, const uint32_t *instruction)
{
    struct relocation relocation = {number_operand(reader, instruction, FIRST_OPERAND),
                                    number_operand(reader, instruction, FIRST_OPERAND + 1),
                                    number_operand(reader, instruction, FIRST_OPERAND + 2)};
    vector_push(reader->arena, &reader->reflection->relocations, relocation);
}

// The qualifiers are the numbers of clGetKernelArgInfo.
static void read_argument_info(struct reader *reader, const uint32_t *info, struct argument *argument)
{
    enum { NAME = FIRST_OPERAND, TYPE_NAME, ADDRESS_QUALIFIER, ACCESS_QUALIFIER, TYPE_QUALIFIER };
    enum { GLOBAL = 4507, CONSTANT = 4509, READ_WRITE = 4514, CONST = 1, RESTRICT = 2, VOLATILE = 4 };
    argument->name = string_operand(reader, info, NAME);
    if (length_of(info) > TYPE_NAME)
        argument->type_name = string_operand(reader, info, TYPE_NAME);
    if (length_of(info) <= TYPE_QUALIFIER)
        return;
    uint32_t space = number_operand(reader, info, ADDRESS_QUALIFIER);
    uint32_t qualifiers = number_operand(reader, info, TYPE_QUALIFIER);
    // The reflection has no instruction for an address in a storage buffer, and calls it a value.
    bool is_pointer = argument->kind == ARGUMENT_GLOBAL || (argument->kind == ARGUMENT_VALUE && argument->size == 8);
    if (is_pointer && (space == GLOBAL || space == CONSTANT))
        argument->kind = space == GLOBAL ? ARGUMENT_GLOBAL : ARGUMENT_CONSTANT;
    if (argument->kind == ARGUMENT_IMAGE && number_operand(reader, info, ACCESS_QUALIFIER) == READ_WRITE)
        argument->image_access = IMAGE_READ_WRITE;
    image_shape_named(argument->type_name, &argument->image_shape);
    argument->is_const = qualifiers & CONST;
    argument->is_restrict = qualifiers & RESTRICT;
    argument->is_volatile = qualifiers & VOLATILE;
}

static void describe_argument(struct reader *reader, const uint32_t *instruction, const struct item_form *form,
                              const struct item *item, struct reflected_kernel *kernel)
{
    grow_arguments(reader, &kernel->signature, (uint64_t)item->argument + 1);
    if (reader->fault)
        return;
    struct argument *argument = &kernel->signature.arguments[item->argument];
    bool is_described = argument->kind != ARGUMENT_VALUE || argument->size;
    if (is_described && (argument->kind != form->kind || argument->size))
        complain(reader, "an argument is described twice");
    if (!item->size && (form->kind == ARGUMENT_LOCAL || form->kind == ARGUMENT_VALUE))
        complain(reader, "an argument has no size");
    argument->kind = form->kind;
    argument->size = argument->used_size = form->kind == ARGUMENT_VALUE ? item->size : 0;
    if (item->route == ROUTE_STORAGE_IMAGE || item->route == ROUTE_STORAGE_TEXELS)
        argument->image_access = IMAGE_WRITE_ONLY;
    kernel->has_values_in_storage |= item->route == ROUTE_STORAGE_BLOCK;

    uint32_t info_index = FIRST_OPERAND + (uint32_t)strlen(form->operands);
    if (info_index < length_of(instruction))
        read_argument_info(reader, follow(reader, instruction, info_index, SpvOpExtInst), argument);
}

static void read_item_operand(struct reader *reader, const uint32_t *instruction, uint32_t index, char letter,
                              struct item *item)
{
    switch (letter) {
    case 'a': item->argument = number_operand(reader, instruction, index); break;
    case 's': item->set = number_operand(reader, instruction, index); break;
    case 'b': item->binding = number_operand(reader, instruction, index); break;
    case 'o': item->offset = number_operand(reader, instruction, index); break;
    case 'z': item->size = number_operand(reader, instruction, index); break;
    case 'n': item->numbers[item->number_count++] = number_operand(reader, instruction, index); break;
    case 'd':
        if (!parse_hex(string_operand(reader, instruction, index), &item->data))
            complain(reader, "constant data is not hexadecimal");
        break;
    default: break;
    }
}

// Data too long for one string comes in several instructions.
static void add_module_item(struct reader *reader, const struct item *item)
{
    item_vector *items = &reader->reflection->module_items;
    struct item *last = items->count ? &vector_last(items) : NULL;
    if (last && item->data.size && last->content == item->content && last->route == item->route &&
        last->set == item->set && last->binding == item->binding && last->offset == item->offset)
        bytes_append(&last->data, item->data.data, item->data.size);
    else
        vector_push(reader->arena, items, *item);
}

static void read_item(struct reader *reader, const uint32_t *instruction, const struct item_form *form)
{
    struct reflection *reflection = reader->reflection;
    struct item item = {.content = form->content, .route = form->route, .data.arena = reader->arena};
    for (uint32_t i = 0; form->operands[i]; i++)
        read_item_operand(reader, instruction, FIRST_OPERAND + i, form->operands[i], &item);
    if ((uint64_t)item.offset + item.size > LARGEST_BLOCK)
        complain(reader, "an offset or size is out of range");
    if (form->operands[0] != 'k') {
        reflection->module_contents |= 1u << item.content;
        add_module_item(reader, &item);
        return;
    }
    uint32_t kernel = kernel_operand(reader, instruction);
    if (reader->fault)
        return;
    describe_argument(reader, instruction, form, &item, &reflection->kernels.items[kernel]);
    vector_push(reader->arena, &reflection->kernels.items[kernel].items, item);
}

static void read_extended_instruction(struct reader *reader, const uint32_t *instruction)
{
    if (!reader->reflection_set || word_at(reader, instruction, INSTRUCTION_SET) != reader->reflection_set)
        return;
    definition_at(reader, instruction, RESULT)->words = instruction;
    uint32_t number = word_at(reader, instruction, NUMBER);
    if (number == REFLECT_KERNEL)
        read_kernel(reader, instruction);
    else if (number == REFLECT_REQUIRED_SIZE)
        read_required_size(reader, instruction);
    else if (number == REFLECT_RELOCATION)
        read_relocation(reader, instruction);
    else if (number == REFLECT_PRINTF_INFO)
        read_printf_info(reader, instruction);
    else if (number < COUNT_OF(item_forms) && item_forms[number].operands)
        read_item(reader, instruction, &item_forms[number]);
    else if (number != REFLECT_ARGUMENT_INFO && number != REFLECT_VARIABLE_SIZE)
        complain(reader, "it has an unknown reflection instruction");
}

static void read_decoration(struct reader *reader, const uint32_t *instruction)
{
    struct definition *target = definition_at(reader, instruction, 1);
    uint32_t value = length_of(instruction) > 3 ? instruction[3] : 0;
    switch (word_at(reader, instruction, 2)) {
    case SpvDecorationSpecId: target->spec_id = value + 1; break;
    case SpvDecorationDescriptorSet: target->set = value + 1; break;
    case SpvDecorationBinding: target->binding = value + 1; break;
    case SpvDecorationNonReadable: target->is_unreadable = true; break;
    case SpvDecorationRestrict:
    case SpvDecorationNonWritable: reader->reflection->assumes_distinct_buffers = true; break;
    case SpvDecorationBuiltIn:
        reader->reflection->reads_global_id |= value == SpvBuiltInGlobalInvocationId;
        reader->reflection->reads_group_position |= value == SpvBuiltInWorkgroupId || value == SpvBuiltInNumWorkgroups;
        break;
    default: break;
    }
}

static void read_execution_mode(struct reader *reader, const uint32_t *instruction)
{
    uint32_t mode = word_at(reader, instruction, 2);
    reader->reflection->has_local_size_id |= mode == SpvExecutionModeLocalSizeId;
    if (mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ)
        vector_push(reader->arena, &reader->reflection->float_controls,
                    (struct float_control){mode, word_at(reader, instruction, 3)});
}

static void read_spec_constant(struct reader *reader, const uint32_t *instruction)
{
    uint32_t spec_id = definition_at(reader, instruction, RESULT)->spec_id;
    const uint32_t *type = definition_at(reader, instruction, 1)->words;
    const struct scalar_type *scalar =
        scalar_type_of(opcode_of(type) == SpvOpTypeFloat ? SCALAR_FLOAT : SCALAR_UNSIGNED,
                       opcode_of(instruction) == SpvOpSpecConstant ? word_at(reader, type, 2) / 8 : 4);
    if (!scalar)
        complain(reader, "a specialisation constant has an unknown type");
    if (spec_id)
        vector_push(reader->arena, &reader->reflection->spec_constants, (struct spec_constant){spec_id - 1, scalar});
}

static enum image_shape image_shape_of(struct reader *reader, const uint32_t *type)
{
    bool is_array = word_at(reader, type, 5);
    switch (word_at(reader, type, 3)) {
    case SpvDim1D: return is_array ? IMAGE_1D_ARRAY : IMAGE_1D;
    case SpvDim3D: return IMAGE_3D;
    case SpvDimBuffer: return IMAGE_1D_BUFFER;
    default: return is_array ? IMAGE_2D_ARRAY : IMAGE_2D;
    }
}

static void read_variable(struct reader *reader, const uint32_t *instruction)
{
    const struct definition *variable = definition_at(reader, instruction, RESULT);
    bool is_local = word_at(reader, instruction, 3) == SpvStorageClassWorkgroup;
    reader->reflection->has_local_variables |= is_local;
    reader->reflection->has_zeroed_local_memory |= is_local && length_of(instruction) > 4;
    if (!variable->binding)
        return;
    const uint32_t *type = definition_at(reader, follow(reader, instruction, 1, SpvOpTypePointer), 3)->words;
    unsigned image_shapes = opcode_of(type) == SpvOpTypeImage ? 1u << image_shape_of(reader, type) : 0;
    bool is_read = image_shapes && reader->reads_storage_images && !variable->is_unreadable;
    vector_push(reader->arena, &reader->resources,
                (struct resource){variable->set - 1, variable->binding - 1, image_shapes, is_read, false});
}

static void read_instruction(struct reader *reader, const uint32_t *instruction)
{
    static const char set_name[] = "NonSemantic.ClspvReflection.";
    struct reflection *reflection = reader->reflection;
    switch (opcode_of(instruction)) {
    case SpvOpCapability:
        vector_push(reader->arena, &reflection->capabilities, word_at(reader, instruction, 1));
        reflection->has_subgroups |= vector_last(&reflection->capabilities) == SpvCapabilityGroupNonUniform;
        reader->reads_storage_images |=
            vector_last(&reflection->capabilities) == SpvCapabilityStorageImageReadWithoutFormat;
        break;
    case SpvOpExtension: vector_push(reader->arena, &reflection->extensions, text_at(reader, instruction, 1)); break;
    case SpvOpExtInstImport:
        if (!strncmp(text_at(reader, instruction, 2), set_name, sizeof set_name - 1))
            reader->reflection_set = instruction[1];
        break;
    case SpvOpMemoryModel:
        reflection->has_addresses = word_at(reader, instruction, 1) != SpvAddressingModelLogical;
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: read_execution_mode(reader, instruction); break;
    case SpvOpDecorate: read_decoration(reader, instruction); break;
    case SpvOpString:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeImage:
    case SpvOpTypePointer: definition_at(reader, instruction, 1)->words = instruction; break;
    case SpvOpConstant: definition_at(reader, instruction, RESULT)->words = instruction; break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: read_spec_constant(reader, instruction); break;
    case SpvOpVariable: read_variable(reader, instruction); break;
    case SpvOpExtInst: read_extended_instruction(reader, instruction); break;
    default: break;
    }
}

static int compare_resources(const void *a, const void *b)
{
    const struct resource *x = a, *y = b;
    uint64_t left = (uint64_t)x->set << 32 | x->binding, right = (uint64_t)y->set << 32 | y->binding;
    return (left > right) - (left < right);
}

static void merge_resources(struct reader *reader)
{
    struct resource *resources = reader->resources.items;
    uint32_t kept = 0;
    qsort(resources, reader->resources.count, sizeof *resources, compare_resources);
    vector_for_each (resource, &reader->resources) {
        if (!kept || compare_resources(&resources[kept - 1], resource))
            resources[kept++] = *resource;
        resources[kept - 1].image_shapes |= resource->image_shapes;
        resources[kept - 1].is_read |= resource->is_read;
    }
    reader->resources.count = kept;
}

static void match_items(struct reader *reader, item_vector *items)
{
    vector_for_each (item, items) {
        struct resource key = {.set = item->set, .binding = item->binding};
        struct resource *found =
            bsearch(&key, reader->resources.items, reader->resources.count, sizeof key, compare_resources);
        if (found && has_descriptor(item)) {
            found->is_described = true;
            item->image_shapes = found->image_shapes;
            item->is_read = found->is_read;
        }
    }
}

// A driver given no descriptor for a variable may crash.
static void match_resources(struct reader *reader)
{
    merge_resources(reader);
    match_items(reader, &reader->reflection->module_items);
    vector_for_each (kernel, &reader->reflection->kernels)
        match_items(reader, &kernel->items);
    vector_for_each (resource, &reader->resources)
        if (!resource->is_described)
            complain(reader, "the reflection leaves out a binding that the code declares");
}

static void check_relocations(struct reader *reader)
{
    const struct item *variables = find_module_item(reader->reflection, CONTENT_VARIABLES);
    vector_for_each (relocation, &reader->reflection->relocations)
        if (!variables || relocation->pointer_size > 8 ||
            (uint64_t)relocation->pointer_offset + relocation->pointer_size > variables->data.size)
            complain(reader, "a relocation lies outside the program-scope variables");
}

static void read_module(struct reader *reader, const uint32_t *words)
{
    for (uint32_t position = HEADER_WORDS; position < reader->word_count && !reader->fault;) {
        uint32_t length = length_of(words + position);
        if (!length || length > reader->word_count - position)
            complain(reader, "an instruction is cut short");
        else
            read_instruction(reader, words + position);
        position += length;
    }
    if (reader->resources.count && reader->reflection->kernels.count)
        match_resources(reader);
    check_relocations(reader);
}

bool read_reflection(struct arena *arena, const struct program_source *source, struct reflection *reflection,
                     struct diagnostics *diagnostics)
{
    const uint32_t *words = (const uint32_t *)source->data;
    struct location file = {.file = source->name};
    if (source->size < (size_t)HEADER_WORDS * 4 || source->size % 4 || source->size > UINT32_MAX ||
        words[0] != SpvMagicNumber || words[3] > LARGEST_ID + 1)
        return report_error_at(diagnostics, file, "damaged SPIR-V: its header or length is wrong");

    *reflection = (struct reflection){0};
    struct reader reader = {
        .arena = arena, .reflection = reflection, .id_bound = words[3], .word_count = (uint32_t)(source->size / 4)};
    struct arena scratch = {0};
    reader.definitions = arena_array(&scratch, struct definition, reader.id_bound);
    read_module(&reader, words);
    arena_free(&scratch);
    if (reader.fault)
        return report_error_at(diagnostics, file, "damaged SPIR-V: %s", reader.fault);
    if (!reflection->kernels.count && !source->is_trusted)
        return report_error_at(diagnostics, file,
                               "no kernel is described by NonSemantic.ClspvReflection: "
                               "the module is cut short, stripped, or not from OpenCL C");
    return true;
}

const struct item *find_module_item(const struct reflection *reflection, enum item_content content)
{
    vector_for_each (item, &reflection->module_items)
        if (item->content == content)
            return item;
    return NULL;
}
