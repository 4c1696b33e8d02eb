// Finds the id of each of LLVM's types and values, and declares variables.
#include "spirv/emit/emitter.h"

static uint32_t translate_type(struct emitter *e, LLVMTypeRef type)
{
    if (is_vector_type(type))
        return type_vector(e->module, type_id(e, scalar_type(type)), lane_count(type));
    if (is_float_type(type))
        return type_float(e->module, scalar_bits(type));
    if (is_integer_type(type))
        return scalar_bits(type) == 1 ? type_bool(e->module) : type_uint(e->module, scalar_bits(type));
    return type_void(e->module);
}

uint32_t type_id(struct emitter *e, LLVMTypeRef type)
{
    uint32_t id = map_get_number(&e->ids, type);
    if (!id)
        map_put_number(&e->ids, type, id = translate_type(e, type));
    return id;
}

uint32_t type_of(struct emitter *e, LLVMValueRef value)
{
    return type_id(e, LLVMTypeOf(value));
}

// An undefined value becomes zero. OpUndef may differ at each use, and a driver may treat a branch on it as it likes.
uint64_t constant_bits(LLVMValueRef scalar)
{
    LLVMTypeRef type = LLVMTypeOf(scalar);
    if (LLVMIsUndef(scalar))
        return 0;
    return LLVMConstIntGetZExtValue(LLVMConstBitCast(scalar, integers_like(type, scalar_bits(type))));
}

static uint32_t translate_constant(struct emitter *e, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    uint32_t operands[5] = {type_id(e, type)};
    if (!is_vector_type(type))
        return constant_scalar(e->module, operands[0], scalar_bits(type), constant_bits(constant));
    for (unsigned lane = 0; lane < lane_count(type); lane++)
        operands[1 + lane] = value_id(e, LLVMGetAggregateElement(constant, lane));
    return cached_constant(e->module, SpvOpConstantComposite, operands, 1 + lane_count(type));
}

static struct step *step_of(const struct emitter *e, LLVMBasicBlockRef block)
{
    return ((struct node *)map_get(&e->flow.node_of_block, block))->step;
}

uint32_t value_id(struct emitter *e, LLVMValueRef value)
{
    uint32_t home = e->homes.count ? map_get_number(&e->homes, value) : 0;
    if (home && !step_dominates(step_of(e, LLVMGetInstructionParent(value)), e->step))
        return OP(e, SpvOpLoad, type_of(e, value), home);
    uint32_t id = map_get_number(LLVMIsConstant(value) ? &e->ids : &e->values, value);
    if (!id)
        map_put_number(&e->ids, value, id = translate_constant(e, value));
    return id;
}

uint32_t operand_id(struct emitter *e, LLVMValueRef instruction, unsigned index)
{
    return value_id(e, LLVMGetOperand(instruction, index));
}

void define_value(struct emitter *e, LLVMValueRef value, uint32_t id)
{
    map_put_number(&e->values, value, id);
}

static void give_home_if_needed(struct emitter *e, LLVMValueRef value, LLVMBasicBlockRef used_in)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) == used_in || map_get_number(&e->homes, value))
        return;
    if (!step_dominates(step_of(e, LLVMGetInstructionParent(value)), step_of(e, used_in)))
        map_put_number(&e->homes, value, new_temporary(e, type_of(e, value)));
}

// A guard adds a path around a block, though no work-item that takes it uses the block's values.
void find_homes(struct emitter *e)
{
    for_each_instruction_in_function (instruction, e->function->value) {
        bool is_phi = LLVMIsAPHINode(instruction);
        for (unsigned i = 0, count = (unsigned)LLVMGetNumOperands(instruction); i < count; i++)
            give_home_if_needed(e, LLVMGetOperand(instruction, i),
                                is_phi ? LLVMGetIncomingBlock(instruction, i) : LLVMGetInstructionParent(instruction));
    }
}

uint32_t glsl_import(struct emitter *e)
{
    if (!e->glsl_import)
        e->glsl_import = add_import(e->module, "GLSL.std.450");
    return e->glsl_import;
}

uint32_t word_op(struct emitter *e, SpvOp opcode, uint32_t value, uint32_t constant)
{
    bool ignores_zero = opcode == SpvOpIAdd || opcode == SpvOpShiftLeftLogical || opcode == SpvOpShiftRightLogical;
    if (constant == 0 && ignores_zero)
        return value;
    return OP(e, opcode, type_words(e->module, 1), value, constant_word(e->module, constant));
}

void declare_variable(struct emitter *e, struct variable *variable, SpvStorageClass storage, uint32_t type,
                      uint32_t initialiser)
{
    bool is_global = storage != SpvStorageClassFunction;
    uint32_t operands[] = {storage, initialiser};
    variable->storage = storage;
    variable->id = add_value(e->module, is_global ? SECTION_GLOBALS : SECTION_VARIABLES, SpvOpVariable,
                             type_pointer(e->module, storage, type), operands, initialiser ? 2 : 1);
    e->global_count += is_global;
}

// An entry point lists its inputs, and from SPIR-V 1.4 every variable of the module that it uses.
uint32_t use_variable(struct emitter *e, struct variable *variable)
{
    bool is_listed = variable->storage == SpvStorageClassInput ||
                     (variable->storage != SpvStorageClassFunction && e->options->version >= SPIRV_1_4);
    if (is_listed && variable->last_user != e->function)
        vector_push(e->program->arena, &e->function->globals, variable->id);
    variable->last_user = e->function;
    return variable->id;
}

uint32_t new_temporary(struct emitter *e, uint32_t type)
{
    struct variable variable;
    declare_variable(e, &variable, SpvStorageClassFunction, type, 0);
    return variable.id;
}

void bind_variable(struct emitter *e, const struct variable *variable, uint32_t set, uint32_t binding)
{
    DECORATE(e->module, variable->id, SpvDecorationDescriptorSet, set);
    DECORATE(e->module, variable->id, SpvDecorationBinding, binding);
}
