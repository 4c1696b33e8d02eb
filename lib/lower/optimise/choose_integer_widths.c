// Finds the integer widths that the source itself asks for, before the optimiser has changed the answer.
//
//     a load of one global char, and a short counter       =>       8 and 32 bits; the counter will be widened
#include "lower/calls/calls.h"

// The narrowest integer that an access to shared memory moves, if the access cannot be made of whole words.
static unsigned narrow_access_width(LLVMValueRef pointer, uint64_t bytes, unsigned alignment)
{
    LLVMValueRef root = bridge_underlying_object(pointer);
    bool is_ours = LLVMIsAAllocaInst(root) || (LLVMIsAGlobalVariable(root) && LLVMIsGlobalConstant(root));
    if (is_ours || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == ADDRESS_PRIVATE)
        return 0;
    uint64_t low_bits = bytes | MAX(alignment, 1);
    return (low_bits & 1 ? 8 : 0) | (low_bits & 2 ? 16 : 0);
}

static unsigned widths_for_memory(LLVMModuleRef module, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return narrow_access_width(accessed_pointer(instruction),
                                   accessed_bytes(LLVMGetModuleDataLayout(module), instruction),
                                   LLVMGetAlignment(instruction));
    unsigned widths = 0;
    for (unsigned i = 0; LLVMIsAMemIntrinsic(instruction) && i < 2; i++) {
        LLVMValueRef pointer = LLVMGetOperand(instruction, i);
        uint64_t length = ~bridge_known_bits(module, LLVMGetOperand(instruction, 2)).zeros;
        if (is_pointer_type(LLVMTypeOf(pointer)))
            widths |= narrow_access_width(pointer, length, argument_alignment(instruction, i));
    }
    return widths;
}

// A narrow scalar is as cheap in 32 bits, and may be no more than a bool, so it alone does not ask for its width.
static unsigned widths_for_value(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned bits = scalar_bits(type);
    bool is_needed = bits == 64 || is_vector_type(type) || is_float_type(type) ||
                     called_intrinsic(instruction) == INTRINSIC_SPEC_CONSTANT;
    return is_needed && is_power_of_two(bits) ? bits : 0;
}

static unsigned integer_widths_needed(LLVMModuleRef module, LLVMValueRef function)
{
    unsigned widths = 0;
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        widths |= widths_for_value(parameter);
    for_each_instruction_in_function (instruction, function)
        widths |= widths_for_value(instruction) | widths_for_memory(module, instruction);
    return widths;
}

// Every integer width costs a Vulkan capability, so those that the source has no need of are given up.
bool choose_integer_widths(struct program *program)
{
    unsigned needed = 32 | (program->target.flat_global ? program->target.pointer_bits : 0);
    needed |= program->target.packed_vectors ? 8 | 16 : 0;
    for_each_function (function, program->module)
        if (!LLVMIsDeclaration(function) && !is_shared_function(&program->target, function))
            needed |= integer_widths_needed(program->module, function);
    program->target.integer_widths &= needed;
    return true;
}
