// Selects calls, parameters and returns. The lowering has cut what they pass into words, and few enough of them.
#include "bifrost/codegen/calls/calls.h"
#include "bifrost/codegen/select/select.h"

#include <assert.h>

void select_parameters(struct selector *s, LLVMValueRef source)
{
    struct bir_function *function = s->function;
    assert(LLVMCountParams(source) <= CALL_ARGUMENT_WORDS);
    for (unsigned i = 0; i < LLVMCountParams(source); i++)
        isel_define(s, LLVMGetParam(source, i), bir_value(function->preloads[i] = bir_new_value(function)));
    for_each_use (use, source)
        function->site_count++;
    if (function->site_count > 1)
        function->preloads[CALL_SITE_PRELOAD] = bir_new_value(function);
}

// The callee, or the caller that is returned to, may touch any memory.
static struct bir_instr *emit_transfer(struct selector *s, struct bir_call call, LLVMTypeRef result)
{
    unsigned words = result && LLVMGetTypeKind(result) != LLVMVoidTypeKind ? lane_count(result) : 0;
    struct bir_instr *instr = bir_emit(s->builder, BI_OP_JUMP, 0, BIR_SOURCES(bir_literal(0)), words);
    instr->call = arena_copy(s->function->arena, &call, sizeof call);
    instr->writes = BIR_GLOBAL | BIR_LOCAL | BIR_PRIVATE;
    return instr;
}

bool select_function_call(struct selector *s, LLVMValueRef call)
{
    struct bir_function *callee = LLVMIsACallInst(call) ? map_get(&s->functions, LLVMGetCalledValue(call)) : NULL;
    if (!callee)
        return false;
    uint32_t site = map_get_number(&s->sites_taken, callee);
    map_put_number(&s->sites_taken, callee, site + 1);
    struct bir_instr *instr = emit_transfer(s, (struct bir_call){callee, site}, LLVMTypeOf(call));
    for (unsigned i = 0; i < operand_count(call); i++)
        bir_add_staging(instr, isel_operand(s, call, i));
    s->function->has_calls = true;
    return isel_define_results(s, call, instr);
}

void select_return(struct selector *s, LLVMValueRef instruction)
{
    if (!s->function->site_count)
        return;
    struct bir_instr *instr = emit_transfer(s, (struct bir_call){0}, NULL);
    LLVMValueRef result = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    for (unsigned word = 0; result && word < lane_count(LLVMTypeOf(result)); word++)
        bir_add_staging(instr, isel_word(s, result, word));
    if (s->function->site_count > 1)
        bir_add_staging(instr, bir_value(s->function->preloads[CALL_SITE_PRELOAD]));
}
