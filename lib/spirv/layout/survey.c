// Visits the calls of each intrinsic, so that the interface can be laid out before any code is written.
#include "spirv/layout/survey.h"

#include "lower/calls/calls.h"

struct surveyor {
    struct survey *survey;
    struct program *program;
    const struct spirv_options *options;
    struct map spec_defaults; // for each id's constant
};

// The front end has checked each file, but files that are linked may still disagree.
static void note_spec_use(struct surveyor *s, LLVMValueRef id, LLVMValueRef initial, LLVMValueRef where)
{
    LLVMValueRef earlier = map_get(&s->spec_defaults, id);
    uint32_t number = (uint32_t)LLVMConstIntGetZExtValue(id);
    if (!earlier)
        vector_push(s->program->arena, &s->survey->spec_ids, number);
    else if (earlier != initial)
        report_unsupported(s->program, where, "aclspv_specid(%u) is given to two different constants", number);
    map_put(&s->spec_defaults, id, initial);
}

static void note_fences(struct survey *survey, LLVMValueRef call, unsigned flags)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    map_put_number(&survey->fences_of, function, map_get_number(&survey->fences_of, function) | flags);
}

static void gather_fences(struct survey *survey, const struct program *program, const struct kernel *kernel)
{
    value_list functions = order_own_functions(program, program->arena, kernel->function);
    unsigned flags = 0;
    vector_for_each (function, &functions)
        flags |= map_get_number(&survey->fences_of, *function);
    map_put_number(&survey->fences_of, kernel->function, flags);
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
    case INTRINSIC_SPEC_CONSTANT: note_spec_use(s, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), call); break;
    default: break;
    }
}

static void note_spec_lengths(struct surveyor *s)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(s->program->module));
    vector_for_each (object, &s->program->objects)
        if (object->kind == OBJECT_LOCAL_VARIABLE && object->length_spec_id != NOT_CHOSEN)
            note_spec_use(s, constant_of(word, object->length_spec_id),
                          constant_of(word, object->size / object->element_size), object->function);
}

// The host may set an id even though no code reads it any more.
static void note_declared_spec_ids(struct survey *survey, const struct program *program)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(program->module, "acl.spec_ids");
    LLVMValueRef *nodes = arena_array(program->arena, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(program->module, "acl.spec_ids", nodes);
    for (unsigned i = 0; i < count; i++)
        vector_push(program->arena, &survey->spec_ids, constant_operand(nodes[i], 0));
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

    struct surveyor s = {.survey = survey, .program = program, .options = options, .spec_defaults.arena = arena};
    for_each_function (function, program->module) {
        if (!LLVMIsDeclaration(function) || !LLVMGetFirstUse(function))
            continue;
        enum intrinsic intrinsic = called_intrinsic(LLVMGetUser(LLVMGetFirstUse(function)));
        map_put_number(&survey->intrinsic_of, function, intrinsic);
        for_each_use (use, function)
            note_call(&s, intrinsic, LLVMGetUser(use));
    }
    vector_for_each (object, &program->objects)
        survey->has_volatile_variable |=
            object->use.is_volatile && (object->kind == OBJECT_PRIVATE_VARIABLE || object->kind == OBJECT_STACK);
    vector_for_each (kernel, &program->kernels)
        gather_fences(survey, program, kernel);
    note_spec_lengths(&s);
    note_declared_spec_ids(survey, program);
    return !program->diagnostics->error_count;
}
