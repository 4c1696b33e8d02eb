// What takes a look at a module's code and decorations, beyond its reflection.
#include "runtime/vulkan/reflection.h"

#include "support/numbers.h"

#include <spirv/unified1/spirv.h>

enum { BOUND_WORD = 3, HEADER_WORDS = 5 };

// Reading the reflection has shown that the instructions' lengths add up.
#define for_each_instruction(instruction, words, word_count)                                                           \
    for (const uint32_t *instruction = (words) + HEADER_WORDS; instruction < (words) + (word_count);                   \
         instruction += length_of(instruction))

static uint32_t length_of(const uint32_t *instruction)
{
    return instruction[0] >> SpvWordCountShift;
}

static SpvOp opcode_of(const uint32_t *instruction)
{
    return instruction[0] & SpvOpCodeMask;
}

static uint32_t word_at(const uint32_t *instruction, uint32_t index)
{
    return index < length_of(instruction) ? instruction[index] : 0;
}

// What an id is, as far as local memory goes.
struct node {
    struct local_variable layout; // of a type, a pointer's pointee or a variable; a constant has its value as `length`
    bool is_local_variable;
    VECTOR(struct node *) uses; // of a function: what it calls, and the local variables that it names
    uint32_t visitor;           // the last kernel that reached it, from 1
};

struct graph {
    struct arena *arena;
    struct node *nodes, *function;
    uint32_t bound;
};

// No valid module defines id 0, so that stands in for any that is out of range.
static struct node *node_at(const struct graph *graph, const uint32_t *instruction, uint32_t index)
{
    uint32_t id = word_at(instruction, index);
    return &graph->nodes[id < graph->bound ? id : 0];
}

static uint64_t size_of(const struct node *type)
{
    return MIN(type->layout.element_size * type->layout.length, UINT32_MAX);
}

// Padding is left out, as each driver has its own, so a size is the least that the variable can take.
static void note_declaration(const struct graph *graph, const uint32_t *instruction)
{
    struct node *type = node_at(graph, instruction, 1), *value = node_at(graph, instruction, 2);
    switch (opcode_of(instruction)) {
    case SpvOpDecorate:
        if (word_at(instruction, 2) == SpvDecorationSpecId)
            type->layout.spec_id = word_at(instruction, 3);
        break;
    case SpvOpTypeBool: type->layout.element_size = sizeof(uint32_t); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: type->layout.element_size = word_at(instruction, 2) / 8; break;
    case SpvOpTypeVector:
        type->layout = (struct local_variable){size_of(value), word_at(instruction, 3), NOT_CHOSEN};
        break;
    case SpvOpTypeArray:
        type->layout = node_at(graph, instruction, 3)->layout;
        type->layout.element_size = size_of(value);
        break;
    case SpvOpTypeStruct:
        for (uint32_t i = 2; i < length_of(instruction); i++)
            type->layout.element_size =
                MIN(type->layout.element_size + size_of(node_at(graph, instruction, i)), UINT32_MAX);
        break;
    case SpvOpTypePointer: type->layout = node_at(graph, instruction, 3)->layout; break;
    case SpvOpConstant:
    case SpvOpSpecConstant: value->layout.length = word_at(instruction, 3); break;
    case SpvOpVariable:
        value->layout = type->layout;
        value->is_local_variable = word_at(instruction, 3) == SpvStorageClassWorkgroup;
        break;
    default: break;
    }
}

static void note_uses(const struct graph *graph, const uint32_t *instruction)
{
    SpvOp opcode = opcode_of(instruction);
    bool is_store = opcode == SpvOpStore || opcode == SpvOpAtomicStore;
    bool takes_pointer = is_store || opcode == SpvOpLoad ||
                         (opcode >= SpvOpAccessChain && opcode <= SpvOpPtrAccessChain) ||
                         (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor) || opcode == SpvOpCopyObject;
    struct node *pointer = node_at(graph, instruction, is_store ? 1 : 3);
    if (takes_pointer && pointer->is_local_variable)
        vector_push(graph->arena, &graph->function->uses, pointer);
    for (uint32_t i = 3; opcode == SpvOpFunctionCall && i < length_of(instruction); i++)
        vector_push(graph->arena, &graph->function->uses, node_at(graph, instruction, i));
}

static bool is_argument(const struct reflected_kernel *kernel, const struct node *variable)
{
    vector_for_each (item, &kernel->items)
        if (item->route == ROUTE_SPEC_CONSTANT && item->numbers[0] == variable->layout.spec_id)
            return true;
    return false;
}

static void visit(struct arena *arena, const struct graph *graph, struct reflected_kernel *kernel, uint32_t visitor)
{
    VECTOR(struct node *) stack = {0};
    vector_push(graph->arena, &stack, &graph->nodes[kernel->function < graph->bound ? kernel->function : 0]);
    while (stack.count) {
        struct node *node = vector_pop(&stack);
        if (node->is_local_variable && !is_argument(kernel, node))
            vector_push(arena, &kernel->local_variables, node->layout);
        vector_for_each (use, &node->uses)
            if ((*use)->visitor != visitor) {
                (*use)->visitor = visitor;
                vector_push(graph->arena, &stack, *use);
            }
    }
}

// The reflection gives sizes too, but does not say which kernel uses which variable.
void find_local_variables(struct arena *arena, struct arena *scratch, const uint32_t *words, size_t word_count,
                          struct reflection *reflection)
{
    struct graph graph = {scratch, arena_array(scratch, struct node, words[BOUND_WORD] + 1), NULL, words[BOUND_WORD]};
    for (uint32_t id = 0; id < graph.bound; id++)
        graph.nodes[id].layout = (struct local_variable){0, 1, NOT_CHOSEN};
    for_each_instruction (instruction, words, word_count) {
        if (opcode_of(instruction) == SpvOpFunction)
            graph.function = node_at(&graph, instruction, 2);
        else if (graph.function)
            note_uses(&graph, instruction);
        else
            note_declaration(&graph, instruction);
    }
    for (uint32_t i = 0; i < reflection->kernels.count; i++)
        visit(arena, &graph, &reflection->kernels.items[i], i + 1);
}

static bool synchronises(const uint32_t *instruction)
{
    SpvOp opcode = opcode_of(instruction);
    return (opcode >= SpvOpControlBarrier && opcode <= SpvOpAtomicXor) ||
           (opcode == SpvOpDecorate && word_at(instruction, 2) == SpvDecorationCoherent);
}

static void decorate(struct bytes *module, uint32_t id, SpvDecoration decoration)
{
    bytes_append(module, (uint32_t[]){3 << SpvWordCountShift | SpvOpDecorate, id, decoration}, 3 * sizeof(uint32_t));
}

//     OpDecorate %in Binding 1            OpDecorate %in Binding 1
//     OpDecorate %in NonWritable    ->    OpDecorate %in Aliased
//     OpDecorate %in Restrict             OpDecorate %in Coherent     ; if work-items synchronise
struct bytes allow_overlapping_buffers(struct arena *arena, const uint32_t *words, size_t word_count)
{
    uint32_t bound = words[BOUND_WORD];
    bool *is_buffer = arena_array(arena, bool, bound), needs_coherence = false, can_be_coherent = true;
    for_each_instruction (instruction, words, word_count) {
        if (opcode_of(instruction) == SpvOpVariable && word_at(instruction, 2) < bound)
            is_buffer[word_at(instruction, 2)] = word_at(instruction, 3) == SpvStorageClassStorageBuffer;
        if (opcode_of(instruction) == SpvOpMemoryModel)
            can_be_coherent = word_at(instruction, 2) != SpvMemoryModelVulkan;
        needs_coherence |= synchronises(instruction);
    }
    struct bytes module = {.arena = arena};
    bytes_append(&module, words, HEADER_WORDS * sizeof *words);
    for_each_instruction (instruction, words, word_count) {
        uint32_t id = word_at(instruction, 1);
        bool is_on_buffer = opcode_of(instruction) == SpvOpDecorate && id < bound && is_buffer[id];
        switch (is_on_buffer ? word_at(instruction, 2) : SpvDecorationMax) {
        case SpvDecorationRestrict:
        case SpvDecorationAliased:
        case SpvDecorationCoherent:
        case SpvDecorationNonWritable:
        case SpvDecorationNonReadable: continue;
        case SpvDecorationBinding:
            decorate(&module, id, SpvDecorationAliased);
            if (needs_coherence && can_be_coherent)
                decorate(&module, id, SpvDecorationCoherent);
            break;
        default: break;
        }
        bytes_append(&module, instruction, length_of(instruction) * sizeof *instruction);
    }
    return module;
}
