// Lays out the constants and program-scope variables that the code still uses, and turns their initialisers into bytes.
// A pointer in an initialiser becomes a made-up address, so no loader has anything to relocate.
#include "lower/limits.h"
#include "lower/pointers/pointers.h"

#include <string.h>

struct data_layout {
    struct module_memory *memory;
    struct program *program;
    value_list variables;
    struct map users;         // by variable: an instruction that leads to it, for messages
    struct map is_pointed_at; // by an initialiser
    uint32_t shared_constants, shared_variables;
    uint64_t total_size;
    bool reads_initialisers;
};

static bool is_module_data(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) != ADDRESS_LOCAL &&
           strcmp(value_name(value), PRINTF_BUFFER_NAME) != 0;
}

static void note_variables_in(struct data_layout *layout, LLVMValueRef constant, LLVMValueRef user)
{
    if (is_module_data(constant) && !map_get(&layout->users, constant)) {
        map_put(&layout->users, constant, user);
        vector_push(&layout->memory->arena, &layout->variables, constant);
    }
    if (is_module_data(constant) && layout->reads_initialisers)
        map_put_number(&layout->is_pointed_at, constant, true);
    for (int i = 0; !LLVMIsAGlobalValue(constant) && i < LLVMGetNumOperands(constant); i++)
        note_variables_in(layout, LLVMGetOperand(constant, (unsigned)i), user);
}

static LLVMValueRef instruction_using(LLVMValueRef variable)
{
    for_each_use (use, variable)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            return LLVMGetUser(use);
    return NULL;
}

static bool find_variables(struct data_layout *layout)
{
    LLVMModuleRef module = layout->program->module;
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        if (instruction_using(variable))
            note_variables_in(layout, variable, instruction_using(variable));
    layout->reads_initialisers = true;
    for (uint32_t i = 0; i < layout->variables.count; i++) {
        LLVMValueRef variable = layout->variables.items[i], user = map_get(&layout->users, variable);
        if (LLVMIsDeclaration(variable))
            return report_unsupported(layout->program, user, "variable '%s' is declared but never defined",
                                      value_name(variable));
        note_variables_in(layout, LLVMGetInitializer(variable), user);
    }
    return true;
}

static uint32_t object_for(struct data_layout *layout, LLVMValueRef variable)
{
    struct program *program = layout->program;
    bool is_constant =
        LLVMIsGlobalConstant(variable) || LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == ADDRESS_CONSTANT;
    struct object object = {
        .kind = is_constant ? OBJECT_CONSTANT_DATA : OBJECT_GLOBAL_DATA, .name = "", .alignment = 4};
    // A pointer from a table would otherwise need a branch for each constant that the table names.
    if (is_constant && !program->target.constants_in_one_object && !map_get_number(&layout->is_pointed_at, variable)) {
        object.name = arena_printf(program->arena, "%s", value_name(variable));
        return add_object(program, object);
    }
    uint32_t *shared = is_constant ? &layout->shared_constants : &layout->shared_variables;
    if (!*shared)
        *shared = add_object(program, object);
    return *shared;
}

static bool place_variable(struct data_layout *layout, LLVMValueRef variable)
{
    LLVMTargetDataRef sizes = layout->memory->lowering->layout;
    struct placement *placement = arena_new(&layout->memory->arena, struct placement);
    placement->object = object_for(layout, variable);
    struct object *object = &layout->program->objects.items[placement->object];
    uint32_t alignment = LLVMPreferredAlignmentOfGlobal(sizes, variable);
    uint64_t start = align_up(object->size, alignment);
    uint64_t end = align_up(start + MAX(LLVMABISizeOfType(sizes, LLVMGlobalGetValueType(variable)), 1), 4);
    layout->total_size += end - object->size;
    if (layout->total_size > MOST_MODULE_DATA_BYTES)
        return report_unsupported(layout->program, map_get(&layout->users, variable),
                                  "'%s' is past the limit of %d bytes of constants and program-scope variables",
                                  value_name(variable), MOST_MODULE_DATA_BYTES);
    placement->offset = (uint32_t)start;
    object->size = (uint32_t)end;
    object->alignment = MAX(object->alignment, alignment);
    map_put(&layout->memory->placements, variable, placement);
    return true;
}

static uint64_t address_of_variable(struct data_layout *layout, LLVMValueRef variable)
{
    struct module_memory *memory = layout->memory;
    const struct placement *placement = map_get(&memory->placements, variable);
    if (!placement)
        return 0;
    struct object *object = &layout->program->objects.items[placement->object];
    if (!object->made_up_address) {
        object->made_up_address = reserve_addresses(&memory->next_address, object->size, object->alignment);
        memory->exposed = join_sets(&memory->arena, memory->exposed, single_object(&memory->arena, placement->object));
    }
    return static_address(memory, object->made_up_address) + placement->offset;
}

static uint64_t evaluate(struct data_layout *layout, LLVMValueRef constant);

static uint64_t evaluate_address(struct data_layout *layout, LLVMValueRef expression)
{
    LLVMTargetDataRef sizes = layout->memory->lowering->layout;
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(expression), 0);
    uint64_t address = evaluate(layout, LLVMGetOperand(expression, 0));
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(expression); i++) {
        int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(expression, i));
        address += member_offset(sizes, type, (uint64_t)index);
        type = member_type(type, (unsigned)index);
    }
    return address;
}

// The bits of a scalar constant.
static uint64_t evaluate(struct data_layout *layout, LLVMValueRef constant)
{
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, integers_like(LLVMTypeOf(constant), scalar_bits(LLVMTypeOf(constant))));
    if (LLVMIsAConstantInt(constant))
        return LLVMConstIntGetZExtValue(constant);
    if (!LLVMIsAConstantExpr(constant))
        return address_of_variable(layout, constant);
    if (LLVMGetConstOpcode(constant) == LLVMGetElementPtr)
        return evaluate_address(layout, constant);
    uint64_t first = evaluate(layout, LLVMGetOperand(constant, 0));
    switch (LLVMGetConstOpcode(constant)) {
    case LLVMAdd: return first + evaluate(layout, LLVMGetOperand(constant, 1));
    case LLVMSub: return first - evaluate(layout, LLVMGetOperand(constant, 1));
    case LLVMXor: return first ^ evaluate(layout, LLVMGetOperand(constant, 1));
    default: return first; // a cast
    }
}

static void write_constant(struct data_layout *layout, uint8_t *bytes, LLVMValueRef constant)
{
    LLVMTargetDataRef sizes = layout->memory->lowering->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantDataSequential(constant)) {
        size_t size = 0;
        const char *data = LLVMGetRawDataValues(constant, &size);
        memcpy(bytes, data, size);
    } else if (member_count(type)) {
        for (unsigned i = 0; i < member_count(type); i++)
            write_constant(layout, bytes + member_offset(sizes, type, i), LLVMGetAggregateElement(constant, i));
    } else {
        LLVMBuilderRef folder = layout->memory->lowering->builder;
        uint64_t size = LLVMStoreSizeOfType(sizes, type);
        for (uint64_t done = 0; done < size; done += 8) {
            LLVMValueRef part = size > 8
                                    ? LLVMBuildTrunc(folder, build_with_constant(folder, LLVMLShr, constant, 8 * done),
                                                     integers_like(type, 64), "")
                                    : constant;
            uint64_t bits = evaluate(layout, part);
            memcpy(bytes + done, &bits, MIN(size - done, 8));
        }
    }
}

static void write_initialisers(struct data_layout *layout)
{
    struct program *program = layout->program;
    vector_for_each (variable, &layout->variables) {
        const struct placement *placement = map_get(&layout->memory->placements, *variable);
        struct object *object = &program->objects.items[placement->object];
        if (!object->data)
            object->data = arena_allocate(program->arena, object->size);
        write_constant(layout, (uint8_t *)object->data + placement->offset, LLVMGetInitializer(*variable));
    }
}

// Data that needs no made-up address can go by its real one, like any buffer.
static void move_to_flat_space(struct data_layout *layout)
{
    vector_for_each (variable, &layout->variables) {
        struct placement *placement = map_get(&layout->memory->placements, *variable);
        if (!set_has(layout->memory->exposed, placement->object))
            *placement = (struct placement){SPACE_GLOBAL, placement->offset, placement->object};
    }
}

bool place_module_data(struct module_memory *memory)
{
    struct data_layout layout = {.memory = memory,
                                 .program = memory->lowering->program,
                                 .users.arena = &memory->arena,
                                 .is_pointed_at.arena = &memory->arena};
    if (!find_variables(&layout))
        return false;
    vector_for_each (variable, &layout.variables)
        if (!place_variable(&layout, *variable))
            return false;
    write_initialisers(&layout);
    if (layout.program->target.flat_global) {
        move_to_flat_space(&layout);
    } else if (layout.shared_variables) {
        // One kernel may leave a pointer for another to follow, so all must agree on these addresses.
        vector_for_each (variable, &layout.variables)
            address_of_variable(&layout, *variable);
    }
    return true;
}
