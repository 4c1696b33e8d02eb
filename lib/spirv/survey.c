// Visits the calls of each intrinsic, so that the interface can be laid out before any code is written.
#include "spirv/survey.h"

#include "lower/ir.h"

#include <stdlib.h>

// One use of a spec id. Uses of the same id must agree in `initial`.
struct spec_use {
    uint32_t id, sequence;
    LLVMValueRef initial, where;
};

struct surveyor {
    struct survey *survey;
    struct program *program;
    const struct spirv_options *options;
    VECTOR(struct spec_use) spec_uses;
};

static void note_spec_use(struct surveyor *s, uint32_t id, LLVMValueRef initial, LLVMValueRef where)
{
    vector_push(s->program->arena, &s->spec_uses, (struct spec_use){id, s->spec_uses.count, initial, where});
}

static void note_fences(struct survey *survey, LLVMValueRef call, unsigned flags)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    map_put_number(&survey->fences_of, function, map_get_number(&survey->fences_of, function) | flags);
}

static void note_image_call(struct surveyor *s, enum intrinsic intrinsic, LLVMValueRef call)
{
    const struct argument *image = s->survey->arguments[constant_operand(call, 0)];
    struct object_needs *needs = &s->survey->needs[constant_operand(call, 0)];
    if (intrinsic == INTRINSIC_IMAGE_QUERY) {
        needs->channel_order |= constant_operand(call, 1) == IMAGE_CHANNEL_ORDER;
        needs->channel_type |= constant_operand(call, 1) == IMAGE_CHANNEL_TYPE;
    } else if (intrinsic == INTRINSIC_IMAGE_READ) {
        needs->channel_order |= swaps_bgra(s->options, image);
    } else {
        struct object_needs *sampler = &s->survey->needs[constant_operand(call, 6)];
        sampler->samples_deep_image |= is_deep_image(image);
        sampler->samples_flat_image |= !is_deep_image(image);
    }
}

static void note_call(struct surveyor *s, enum intrinsic intrinsic, LLVMValueRef call)
{
    struct survey *survey = s->survey;
    survey->is_called[intrinsic] = true;
    switch (intrinsic) {
    case INTRINSIC_STORE:
        survey->needs[constant_operand(call, 0)].stored_sizes |= 1U << constant_operand(call, 2);
        break;
    case INTRINSIC_BUFFER_SIZE: survey->needs[constant_operand(call, 0)].has_size_query = true; break;
    case INTRINSIC_ATOMIC: note_fences(survey, call, constant_operand(call, 4) ? FENCE_GLOBAL : 0); break;
    case INTRINSIC_FENCE:
    case INTRINSIC_BARRIER: note_fences(survey, call, constant_operand(call, 2)); break;
    case INTRINSIC_IMAGE_READ:
    case INTRINSIC_IMAGE_SAMPLE:
    case INTRINSIC_IMAGE_QUERY: note_image_call(s, intrinsic, call); break;
    case INTRINSIC_SPEC_CONSTANT: note_spec_use(s, constant_operand(call, 0), LLVMGetOperand(call, 1), call); break;
    default: break;
    }
}

static int compare_spec_uses(const void *first, const void *second)
{
    const struct spec_use *a = first, *b = second;
    return a->id != b->id ? (a->id < b->id ? -1 : 1) : (int)(a->sequence - b->sequence);
}

static bool collect_spec_ids(struct surveyor *s)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(s->program->module));
    vector_for_each (object, &s->program->objects)
        if (object->kind == OBJECT_LOCAL_VARIABLE && object->length_spec_id != NOT_CHOSEN)
            note_spec_use(s, object->length_spec_id, constant_of(word, object->size / object->element_size),
                          object->function);
    if (s->spec_uses.count)
        qsort(s->spec_uses.items, s->spec_uses.count, sizeof(struct spec_use), compare_spec_uses);
    vector_for_each (use, &s->spec_uses) {
        if (use == s->spec_uses.items || use->id != use[-1].id)
            vector_push(s->program->arena, &s->survey->spec_ids, use->id);
        else if (use->initial != use[-1].initial)
            return report_unsupported(s->program, use->where, "aclspv_specid(%u) is given to two different constants",
                                      use->id);
    }
    return true;
}

bool survey_program(struct survey *survey, struct program *program, const struct spirv_options *options)
{
    struct arena *arena = program->arena;
    *survey = (struct survey){.intrinsic_of.arena = arena,
                              .fences_of.arena = arena,
                              .needs = arena_array(arena, struct object_needs, program->objects.count),
                              .arguments = arena_array(arena, const struct argument *, program->objects.count)};
    vector_for_each (kernel, &program->kernels)
        for (uint32_t i = 0; i < kernel->signature.argument_count; i++)
            survey->arguments[kernel->first_argument_object + i] = &kernel->signature.arguments[i];

    struct surveyor s = {.survey = survey, .program = program, .options = options};
    for_each_function (function, program->module) {
        if (!LLVMIsDeclaration(function) || !LLVMGetFirstUse(function))
            continue;
        enum intrinsic intrinsic = called_intrinsic(LLVMGetUser(LLVMGetFirstUse(function)));
        map_put_number(&survey->intrinsic_of, function, intrinsic);
        for_each_use (use, function)
            note_call(&s, intrinsic, LLVMGetUser(use));
    }
    return collect_spec_ids(&s);
}
