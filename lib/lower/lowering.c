// The state that passes share, and what several of them ask or build.
#include "lower/lowering.h"

#include "lower/optimise/avoid_cliffs.h"

struct lowering begin_lowering(struct program *program)
{
    LLVMContextRef context = LLVMGetModuleContext(program->module);
    struct cost_model costs = describe_costs(program);
    costs.is_worth_reducing = is_worth_reducing;
    return (struct lowering){
        .program = program,
        .target = &program->target,
        .module = program->module,
        .context = context,
        .layout = LLVMGetModuleDataLayout(program->module),
        .builder = LLVMCreateBuilderInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .runner = bridge_create_pass_runner(program->module, &costs),
    };
}

void end_lowering(struct lowering *lowering)
{
    bridge_dispose_pass_runner(lowering->runner);
    LLVMDisposeBuilder(lowering->builder);
    arena_free(&lowering->scratch);
}

bool has_opcode(LLVMValueRef function, LLVMOpcode opcode)
{
    for_each_instruction_in_function (instruction, function)
        if (LLVMGetInstructionOpcode(instruction) == opcode)
            return true;
    return false;
}

bool has_generic_pointers(const struct lowering *lowering, LLVMValueRef function)
{
    (void)lowering;
    return has_opcode(function, LLVMAddrSpaceCast);
}

bool is_legal_integer(const struct target *target, unsigned bits)
{
    return bits == 1 || bits == 32 || (is_power_of_two(bits) && (target->integer_widths & bits));
}

LLVMValueRef constant_i32(struct lowering *lowering, uint32_t value)
{
    return LLVMConstInt(lowering->i32, value, false);
}

LLVMTypeRef integer_type(struct lowering *lowering, unsigned bits)
{
    return LLVMIntTypeInContext(lowering->context, bits);
}

LLVMValueRef build_bitcast(struct lowering *lowering, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMValueRef cast = LLVMBuildBitCast(lowering->builder, value, type, "");
    return LLVMIsAConstantExpr(cast) ? bridge_fold_constant(lowering->module, cast) : cast;
}

static LLVMValueRef step(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b, bool cannot_wrap)
{
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, a, b, "");
    if (cannot_wrap && LLVMIsAInstruction(result))
        LLVMSetNSW(result, true);
    return result;
}

// The constant part is added last, so that neighbouring accesses share the rest.
LLVMValueRef add_element_offset(struct lowering *lowering, LLVMValueRef element_pointer, LLVMValueRef offset,
                                bool cannot_wrap)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(element_pointer), 0),
                offset_type = LLVMTypeOf(offset);
    uint64_t constant = 0;
    for (unsigned i = 1; i < operand_count(element_pointer); i++) {
        LLVMValueRef index = LLVMGetOperand(element_pointer, i);
        int64_t member = LLVMIsAConstantInt(index) ? LLVMConstIntGetSExtValue(index) : 0;
        if (LLVMIsAConstantInt(index)) {
            constant += member_offset(lowering->layout, type, (uint64_t)member);
        } else {
            uint64_t stride = member_offset(lowering->layout, type, 1);
            index = LLVMBuildIntCast2(builder, index, offset_type, true, "");
            if (!is_power_of_two(stride))
                index = step(builder, LLVMMul, index, constant_of(offset_type, stride), cannot_wrap);
            else if (stride > 1)
                index = step(builder, LLVMShl, index, constant_of(offset_type, ceil_log2(stride)), cannot_wrap);
            offset = LLVMIsNull(offset) ? index : step(builder, LLVMAdd, offset, index, cannot_wrap);
        }
        type = member_type(type, (unsigned)member);
    }
    return constant ? step(builder, LLVMAdd, offset, constant_of(offset_type, constant), cannot_wrap) : offset;
}

struct map copy_blocks(struct arena *arena, const LLVMBasicBlockRef *blocks, unsigned count)
{
    LLVMBasicBlockRef *copies = arena_array(arena, LLVMBasicBlockRef, count);
    bridge_copy_blocks(blocks, count, copies);
    struct map copy_of = {.arena = arena};
    for (unsigned i = 0; i < count; i++) {
        map_put(&copy_of, blocks[i], copies[i]);
        LLVMValueRef copy = LLVMGetFirstInstruction(copies[i]);
        for_each_instruction (instruction, blocks[i]) {
            map_put(&copy_of, instruction, copy);
            copy = LLVMGetNextInstruction(copy);
        }
    }
    return copy_of;
}
