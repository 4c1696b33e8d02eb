#include "lower/splitter.h"

struct splitter begin_splitting(struct lowering *lowering, void *context)
{
    return (struct splitter){.lowering = lowering,
                             .arena = &lowering->scratch,
                             .builder = lowering->builder,
                             .parts.arena = &lowering->scratch,
                             .context = context};
}

struct parts new_parts(struct splitter *splitter, unsigned count)
{
    return (struct parts){arena_array(splitter->arena, LLVMValueRef, count), count};
}

const struct parts *find_parts(const struct splitter *splitter, LLVMValueRef value)
{
    return map_get(&splitter->parts, value);
}

void set_parts(struct splitter *splitter, LLVMValueRef value, struct parts parts)
{
    map_put(&splitter->parts, value, arena_copy(splitter->arena, &parts, sizeof parts));
}

void replace_by_parts(struct splitter *splitter, LLVMValueRef instruction, struct parts parts)
{
    set_parts(splitter, instruction, parts);
    vector_push(splitter->arena, &splitter->replaced, instruction);
}

void replace_by_value(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef replacement)
{
    if (replacement)
        LLVMReplaceAllUsesWith(instruction, replacement);
    vector_push(splitter->arena, &splitter->replaced, instruction);
}

void split_phi(struct splitter *splitter, LLVMValueRef phi, struct parts shape)
{
    struct parts parts = new_parts(splitter, shape.count);
    for (unsigned i = 0; i < shape.count; i++)
        parts.values[i] = LLVMBuildPhi(splitter->builder, LLVMTypeOf(shape.values[i]), "");
    replace_by_parts(splitter, phi, parts);
    vector_push(splitter->arena, &splitter->phis, phi);
}

struct incoming {
    LLVMValueRef phi;
    struct parts parts;
};

static void complete_phi(struct splitter *splitter, LLVMValueRef phi, incoming_splitter *split_incoming,
                         struct map *latest_incoming)
{
    struct parts parts = *find_parts(splitter, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        // Several edges from one block must carry the very same values.
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        struct incoming *incoming = map_get(latest_incoming, block);
        if (!incoming)
            map_put(latest_incoming, block, incoming = arena_new(splitter->arena, struct incoming));
        if (incoming->phi != phi) {
            build_before(splitter->builder, LLVMGetBasicBlockTerminator(block));
            *incoming = (struct incoming){phi, split_incoming(splitter, LLVMGetIncomingValue(phi, i), parts)};
        }
        for (unsigned part = 0; part < parts.count; part++)
            LLVMAddIncoming(parts.values[part], &incoming->parts.values[part], &block, 1);
    }
}

void split_instructions(struct splitter *splitter, value_list instructions, instruction_splitter *split,
                        incoming_splitter *split_incoming)
{
    vector_for_each (instruction, &instructions) {
        build_before(splitter->builder, *instruction);
        split(splitter, *instruction);
        if (splitter->lowering->program->diagnostics->error_count)
            return;
    }
    struct map latest_incoming = {.arena = splitter->arena};
    vector_for_each (phi, &splitter->phis)
        complete_phi(splitter, *phi, split_incoming, &latest_incoming);
    while (splitter->replaced.count) {
        LLVMValueRef instruction = vector_pop(&splitter->replaced);
        replace_instruction(instruction, LLVMGetFirstUse(instruction) ? LLVMGetPoison(LLVMTypeOf(instruction)) : NULL);
    }
}

bool involves_type(const struct target *target, LLVMValueRef instruction,
                   bool (*matters)(const struct target *target, LLVMTypeRef type))
{
    if (matters(target, LLVMTypeOf(instruction)))
        return true;
    for (unsigned i = operand_count(instruction); i-- > 0;)
        if (matters(target, LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return true;
    return false;
}

void split_function(struct lowering *lowering, LLVMValueRef function,
                    bool (*matters)(const struct target *target, LLVMTypeRef type), instruction_splitter *split,
                    incoming_splitter *split_incoming)
{
    value_list instructions = order_instructions(&lowering->scratch, function), chosen = {0};
    vector_for_each (instruction, &instructions)
        if (involves_type(lowering->target, *instruction, matters))
            vector_push(&lowering->scratch, &chosen, *instruction);
    struct splitter splitter = begin_splitting(lowering, NULL);
    split_instructions(&splitter, chosen, split, split_incoming);
}
