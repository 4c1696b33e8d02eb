// The state that passes share, and running them.
#include "lower/lowering.h"

struct lowering begin_lowering(struct program *program)
{
    LLVMContextRef context = LLVMGetModuleContext(program->module);
    struct cost_model costs = describe_costs(program);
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

bool run_passes(struct lowering *lowering, LLVMValueRef function, const enum llvm_pass *passes)
{
    bool changed = false;
    for (; *passes != PASS_END; passes++) {
        changed |= bridge_run_pass(lowering->runner, function, *passes);
        finish_function_pass(lowering->program, function, bridge_pass_name(*passes));
    }
    bridge_forget_analyses(lowering->runner);
    return changed;
}

bool run_our_pass(struct lowering *lowering, LLVMValueRef function, function_pass *pass, const char *name)
{
    pass(lowering, function);
    arena_free(&lowering->scratch);
    return finish_function_pass(lowering->program, function, name);
}

bool is_legal_integer(const struct target *target, unsigned bits)
{
    return bits == 1 || bits == 32 || (is_power_of_two(bits) && (target->integer_widths & bits));
}

LLVMValueRef number(struct lowering *lowering, uint32_t value)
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
