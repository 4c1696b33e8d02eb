// Writes one function, step by step in the structurizer's order.
#include "spirv/emit/emitter.h"

#include "spirv/emit/memory.h"

#include <llvm-c/DebugInfo.h>

struct function *function_for(struct emitter *e, LLVMValueRef value)
{
    struct function *function = map_get(&e->function_of, value);
    if (!function) {
        function = arena_new(e->program->arena, struct function);
        *function = (struct function){.value = value, .id = new_id(e->module)};
        map_put(&e->function_of, value, function);
        vector_push(e->program->arena, &e->functions, function);
    }
    return function;
}

static void emit_position(struct emitter *e, LLVMValueRef instruction)
{
    LLVMMetadataRef position = LLVMInstructionGetDebugLoc(instruction);
    if (!position || position == e->position || !LLVMDILocationGetLine(position))
        return;
    e->position = position;
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(position));
    uint32_t name = map_get_number(&e->ids, file);
    if (!name) {
        unsigned length = 0;
        const char *text = LLVMDIFileGetFilename(file, &length);
        map_put_number(&e->ids, file, name = add_string(e->module, arena_string(e->flow.arena, text, length)));
    }
    STATEMENT(e, SpvOpLine, name, LLVMDILocationGetLine(position), LLVMDILocationGetColumn(position));
}

static void store_at_home(struct emitter *e, LLVMValueRef value)
{
    uint32_t home = e->homes.count ? map_get_number(&e->homes, value) : 0;
    if (home)
        STATEMENT(e, SpvOpStore, home, value_id(e, value));
}

static void emit_code(struct emitter *e, LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block), instruction = first;
    for (; LLVMIsAPHINode(instruction); instruction = LLVMGetNextInstruction(instruction))
        define_value(e, instruction, emit_phi(e, instruction));
    for (LLVMValueRef phi = first; phi != instruction; phi = LLVMGetNextInstruction(phi))
        store_at_home(e, phi);
    for (; LLVMGetNextInstruction(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        if (e->options->debug_lines)
            emit_position(e, instruction);
        define_value(e, instruction, protect_loop_result(e, instruction, emit_instruction(e, instruction)));
        store_at_home(e, instruction);
    }
}

static uint32_t flag_variable(struct emitter *e, struct flag *flag)
{
    if (!flag->variable)
        flag->variable = new_temporary(e, type_bool(e->module));
    return flag->variable;
}

static uint32_t take_side(struct emitter *e, unsigned side)
{
    const struct step *next = e->step->next[side];
    if (!next->is_skipped)
        return next->label;
    emit_moves(e, next->edge);
    return next->next[0]->label;
}

static void emit_choice(struct emitter *e, uint32_t condition)
{
    uint32_t if_true = take_side(e, 0), if_false = take_side(e, 1);
    if (e->step->merge)
        STATEMENT(e, SpvOpSelectionMerge, e->step->merge->label, SpvSelectionControlMaskNone);
    STATEMENT(e, SpvOpBranchConditional, condition, if_true, if_false);
}

static void emit_return(struct emitter *e, LLVMValueRef terminator)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(e->function->value));
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        add_instruction(e->module, SECTION_BODY, SpvOpReturn, NULL, 0);
    else
        STATEMENT(e, SpvOpReturnValue,
                  value_id(e, LLVMIsAReturnInst(terminator) ? LLVMGetOperand(terminator, 0) : LLVMConstNull(type)));
}

// RADV goes over a whole function for each loop that it unrolls. With 200 loops in 70,000 instructions, that doubled
// the time it took to build a pipeline. The limit is about a quarter of that product, and below that many loops only a
// function that is slow to build anyway could pass it.
static bool is_too_costly_to_unroll(struct emitter *e)
{
    enum { MANY_LOOPS = 64, MOST_LOOPS_TIMES_INSTRUCTIONS = 4000000 };
    unsigned loops = 0;
    vector_for_each (node, &e->flow.nodes)
        loops += (*node)->loop->header == *node;
    return loops >= MANY_LOOPS &&
           loops * measure_inlined(e, e->function->value)->instructions > MOST_LOOPS_TIMES_INSTRUCTIONS;
}

static SpvLoopControlMask loop_control(const struct emitter *e, const struct node *header)
{
    vector_for_each (from, &header->predecessors) {
        if ((*from)->order < header->order)
            continue;
        LLVMBasicBlockRef latch = (*from)->block;
        if (find_loop_hint(latch, "llvm.loop.unroll.disable"))
            return SpvLoopControlDontUnrollMask;
        if (find_loop_hint(latch, "llvm.loop.unroll.enable") || find_loop_hint(latch, "llvm.loop.unroll.full"))
            return SpvLoopControlUnrollMask;
    }
    return e->keeps_loops ? SpvLoopControlDontUnrollMask : SpvLoopControlMaskNone;
}

static void emit_ending(struct emitter *e, const struct step *step)
{
    LLVMValueRef terminator = step->decider ? LLVMGetBasicBlockTerminator(step->decider->block) : NULL;
    switch (step->ending) {
    case END_UNREACHABLE: add_instruction(e->module, SECTION_BODY, SpvOpUnreachable, NULL, 0); break;
    case END_RETURN: emit_return(e, terminator); break;
    case END_BRANCH: emit_choice(e, value_id(e, LLVMGetCondition(terminator))); break;
    case END_TEST: emit_choice(e, OP(e, SpvOpLoad, type_bool(e->module), flag_variable(e, step->flag))); break;
    case END_JUMP:
        if (step->repeat)
            STATEMENT(e, SpvOpLoopMerge, step->merge->label, step->repeat->label, loop_control(e, step->code));
        STATEMENT(e, SpvOpBranch, step->next[0]->label);
    }
}

static void emit_step(struct emitter *e, struct step *step)
{
    e->step = step;
    e->position = NULL;
    // The variables and the prologue belong to the first block.
    add_instruction(e->module, step->dominators.parent ? SECTION_BODY : SECTION_FUNCTIONS, SpvOpLabel, &step->label, 1);
    if (step->code)
        emit_code(e, step->code->block);
    vector_for_each (flag, &step->cleared)
        STATEMENT(e, SpvOpStore, flag_variable(e, *flag), constant_bool(e->module, false));
    if (step->edge)
        emit_moves(e, step->edge);
    vector_for_each (flag, &step->raised)
        STATEMENT(e, SpvOpStore, flag_variable(e, *flag), constant_bool(e->module, true));
    emit_ending(e, step);
}

static void emit_heading(struct emitter *e, LLVMValueRef function, uint32_t id)
{
    unsigned count = LLVMCountParams(function);
    uint32_t *types = arena_array(e->flow.arena, uint32_t, 1 + count);
    types[0] = type_id(e, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < count; i++)
        types[1 + i] = type_of(e, LLVMGetParam(function, i));
    add_name(e->module, id, value_name(function));
    add_instruction(
        e->module, SECTION_FUNCTIONS, SpvOpFunction,
        WORDS(types[0], id, SpvFunctionControlMaskNone, cached_type(e->module, SpvOpTypeFunction, types, 1 + count)));
    for (unsigned i = 0; i < count; i++)
        define_value(e, LLVMGetParam(function, i),
                     add_value(e->module, SECTION_FUNCTIONS, SpvOpFunctionParameter, types[1 + i], NULL, 0));
}

static void emit_steps(struct emitter *e)
{
    bool is_kernel = e->function->entry_point == e->function;
    bool probes =
        is_kernel && e->survey.is_called[INTRINSIC_FUSES] && measure_inlined(e, e->function->value)->fusion_tests;
    uint32_t id = probes ? new_id(e->module) : e->function->id;
    emit_heading(e, e->function->value, id);
    e->keeps_loops = is_too_costly_to_unroll(e);
    if (e->flow.has_flags)
        find_homes(e);
    prepare_phis(e);
    vector_for_each (step, &e->flow.steps)
        (*step)->label = (*step)->is_skipped ? 0 : new_id(e->module);
    vector_for_each (step, &e->flow.steps)
        if (!(*step)->is_skipped)
            emit_step(e, *step);
    if (is_kernel)
        decorate_arguments(e);
    if (is_kernel && e->function->callees.count && e->interface->constants.place.offset != NOT_CHOSEN)
        share_constants_address(e);
    for (enum section section = SECTION_VARIABLES; section <= SECTION_BODY; section++)
        move_section(e->module, section, SECTION_FUNCTIONS);
    add_instruction(e->module, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
    if (probes)
        emit_probing_entry_point(e, id);
}

bool emit_function(struct emitter *e, struct function *function)
{
    struct arena scratch = {0};
    e->function = function;
    e->section = SECTION_BODY;
    e->flow = (struct flow){.arena = &scratch};
    e->values = e->homes = e->phis = e->offset_shifts = (struct map){.arena = &scratch};
    recover_indices(e);
    struct node *too_deep = read_graph(&e->flow, function->value);
    if (too_deep) {
        report_unsupported(e->program, LLVMGetBasicBlockTerminator(too_deep->block),
                           "loops are nested deeper than the limit of %d", DEEPEST_LOOP_NEST);
    } else {
        structurize(&e->flow);
        emit_steps(e);
    }
    arena_free(&scratch);
    e->flow.arena = e->values.arena = e->homes.arena = e->phis.arena = e->offset_shifts.arena = NULL;
    return !e->program->diagnostics->error_count;
}
