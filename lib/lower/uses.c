// Records what the finished code does to each object, for the back ends to declare.
#include "lower/lowering.h"

static struct object_use *use_of(struct program *program, LLVMValueRef call, unsigned operand)
{
    struct object_use *use = &program->objects.items[constant_operand(call, operand)].use;
    use->is_used = true;
    return use;
}

static void record_memory_access(struct program *program, LLVMValueRef call, enum intrinsic intrinsic)
{
    struct object_use *use = use_of(program, call, 0);
    use->has_variable_offset |= !LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    if (intrinsic == INTRINSIC_ATOMIC) {
        use->atomic_sizes |= 1U << scalar_bits(LLVMTypeOf(call)) / 8;
        use->is_read = true;
        use->is_written |= constant_operand(call, 2) != ATOMIC_LOAD;
        return;
    }
    use->sizes |= 1U << constant_operand(call, 2);
    use->is_volatile |= constant_operand(call, 4) & ACCESS_VOLATILE;
    use->is_read |= intrinsic == INTRINSIC_LOAD;
    use->is_written |= intrinsic == INTRINSIC_STORE;
}

static void record_image_access(struct program *program, LLVMValueRef call, enum intrinsic intrinsic)
{
    struct object_use *use = use_of(program, call, 0);
    use->texel_kinds |= 1U << constant_operand(call, 1);
    use->is_read |= intrinsic != INTRINSIC_IMAGE_WRITE;
    use->is_written |= intrinsic == INTRINSIC_IMAGE_WRITE;
    if (intrinsic == INTRINSIC_IMAGE_SAMPLE)
        use_of(program, call, LLVMGetNumArgOperands(call) - 1);
}

void record_uses(struct lowering *lowering, LLVMValueRef function)
{
    struct program *program = lowering->program;
    for_each_instruction_in_function (instruction, function) {
        enum intrinsic intrinsic = called_intrinsic(instruction);
        switch (intrinsic) {
        case INTRINSIC_LOAD:
        case INTRINSIC_STORE:
        case INTRINSIC_ATOMIC: record_memory_access(program, instruction, intrinsic); break;
        case INTRINSIC_IMAGE_READ:
        case INTRINSIC_IMAGE_SAMPLE:
        case INTRINSIC_IMAGE_WRITE: record_image_access(program, instruction, intrinsic); break;
        case INTRINSIC_ADDRESS:
        case INTRINSIC_BUFFER_SIZE:
        case INTRINSIC_IMAGE_QUERY: use_of(program, instruction, 0); break;
        case INTRINSIC_BARRIER: kernel_of(program, function)->has_barrier = true; break;
        default: break;
        }
    }
}
