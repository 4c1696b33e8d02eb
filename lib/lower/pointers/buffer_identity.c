// Refuses, under logical addressing, code whose result depends on where buffers really lie. Two arguments may be one
// buffer, which a shader cannot find out, and the addresses that addresses.c makes up hold for one launch only.
//
//     (uintptr_t)to <= (uintptr_t)from       refused: the host may have passed one buffer twice
//     *slot = a;     or     x = **slot;      refused: another launch would read it, or wrote it
//     p = c ? a : b;  (p + n) - p            fine: whichever buffer it is, both point into it
//     ((uintptr_t)a | (uintptr_t)b) & 15     fine: every buffer is aligned
//     pool[i].next = &pool[j];               fine: a buffer that holds addresses of itself always gets the same ones
//
// It expects variables to be out of memory already, and runs before any pass that rewrites arithmetic. It changes no
// code.
#include "lower/pointers/origins.h"

#define NEEDS_ADDRESSES " needs -physical-storage-buffers"

static bool needs_tracing(const struct program *program, struct arena *arena, LLVMValueRef kernel)
{
    value_list functions = order_own_functions(program, arena, kernel);
    vector_for_each (function, &functions) {
        for_each_instruction_in_function (instruction, *function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            LLVMValueRef moved = opcode == LLVMLoad   ? instruction
                                 : opcode == LLVMICmp ? LLVMGetOperand(instruction, 1)
                                                      : stored_value(instruction);
            if (opcode == LLVMPtrToInt || opcode == LLVMPtrToAddr || opcode == LLVMIntToPtr ||
                (moved && holds_pointers(LLVMTypeOf(moved)) && !LLVMIsNull(moved)))
                return true;
        }
    }
    return false;
}

// The first buffer in a set other than `except`, or 0.
static uint32_t find_buffer(const struct origin_tracer *tracer, struct object_set set, uint32_t except)
{
    for (uint32_t i = 0; i < set.count; i++)
        if (set.objects[i] != except && is_traced_buffer(tracer, set.objects[i]))
            return set.objects[i];
    return 0;
}

static bool refuse_rivals(struct origin_tracer *tracer, LLVMValueRef instruction, struct object_set a,
                          struct object_set b)
{
    uint32_t rivals[2] = {0};
    find_rivals(tracer, a, b, rivals);
    if (rivals[0] == FOREIGN || rivals[1] == FOREIGN)
        return report_unsupported(tracer->program, instruction,
                                  "comparing '%s' with an address that this launch did not make" NEEDS_ADDRESSES,
                                  traced_argument(tracer, MAX(rivals[0], rivals[1]))->name);
    return report_unsupported(tracer->program, instruction,
                              "comparing the buffer arguments '%s' and '%s'" NEEDS_ADDRESSES,
                              traced_argument(tracer, rivals[0])->name, traced_argument(tracer, rivals[1])->name);
}

// A number that the host or an earlier launch supplied is an address if it is compared with one.
static struct object_set compared_objects(struct origin_tracer *tracer, LLVMValueRef value)
{
    struct object_set objects = origin_of(tracer, value).objects;
    while (LLVMIsACastInst(value))
        value = LLVMGetOperand(value, 0);
    bool is_supplied = LLVMIsAArgument(value) && is_kernel(LLVMGetParamParent(value));
    if (LLVMIsALoadInst(value) && space_of_type(LLVMTypeOf(accessed_pointer(value))) == ADDRESS_GLOBAL)
        is_supplied = true;
    bool is_number = !objects.count && is_integer_type(LLVMTypeOf(value));
    return is_number && is_supplied ? single_object(tracer->arena, FOREIGN) : objects;
}

static bool check_comparison(struct origin_tracer *tracer, LLVMValueRef compare)
{
    LLVMValueRef left = LLVMGetOperand(compare, 0), right = LLVMGetOperand(compare, 1);
    struct object_set a = compared_objects(tracer, left), b = compared_objects(tracer, right);
    uint32_t rivals[2];
    if (!find_rivals(tracer, a, b, rivals))
        return true;
    bool is_traced = origin_of(tracer, left).objects.count && origin_of(tracer, right).objects.count;
    return (is_traced && !may_be_rivals(tracer, left, right)) || refuse_rivals(tracer, compare, a, b);
}

static bool refuse_storing(struct origin_tracer *tracer, LLVMValueRef instruction, uint32_t buffer)
{
    return report_unsupported(tracer->program, instruction,
                              "storing the address of '%s' where another launch can read it" NEEDS_ADDRESSES,
                              traced_argument(tracer, buffer)->name);
}

static bool check_store(struct origin_tracer *tracer, LLVMValueRef store)
{
    struct object_set to = origin_of(tracer, accessed_pointer(store)).objects;
    struct object_set stored = origin_of(tracer, stored_value(store)).objects;
    if (!find_buffer(tracer, to, 0) && !set_has(to, MODULE_DATA))
        return true;
    bool is_in_pool = to.count == 1 && to.objects[0] == tracer->pool;
    uint32_t buffer = find_buffer(tracer, stored, is_in_pool ? tracer->pool : 0);
    if (!buffer)
        return true;
    // As a number it may be meant for the host, and a kernel that follows or compares it is refused itself.
    tracer->program->needs_device_addresses = true;
    return !holds_pointers(LLVMTypeOf(stored_value(store))) || refuse_storing(tracer, store, buffer);
}

static bool check_address(struct origin_tracer *tracer, LLVMValueRef access, LLVMValueRef pointer)
{
    unsigned space = space_of_type(LLVMTypeOf(pointer));
    return (space != ADDRESS_GLOBAL && space != ADDRESS_GENERIC) ||
           !set_has(origin_of(tracer, pointer).objects, FOREIGN) ||
           report_unsupported(tracer->program, access,
                              "following an address that this launch did not make" NEEDS_ADDRESSES);
}

// A struct is copied whole, so the addresses in it show only in what its destination holds.
static bool check_copy(struct origin_tracer *tracer, LLVMValueRef call)
{
    struct object_set to = origin_of(tracer, LLVMGetOperand(call, 0)).objects;
    for (uint32_t i = 0; i < to.count; i++) {
        uint32_t object = to.objects[i];
        uint32_t buffer =
            find_buffer(tracer, tracer->contents.items[object].pointers, tracer->pool == object ? object : 0);
        if (buffer && (object == MODULE_DATA || is_traced_buffer(tracer, object)))
            return refuse_storing(tracer, call, buffer);
    }
    return true;
}

// Arithmetic on two buffers' addresses is harmless until its result is put to use.
static bool check_operands(struct origin_tracer *tracer, LLVMValueRef instruction)
{
    bool uses_operands = LLVMIsACmpInst(instruction) || LLVMIsASwitchInst(instruction) ||
                         accessed_pointer(instruction) ||
                         (LLVMIsACallInst(instruction) && !is_pure_arithmetic(instruction) &&
                          !map_get(&tracer->calls, LLVMGetCalledValue(instruction)));
    for (unsigned i = 0; uses_operands && i < operand_count(instruction); i++) {
        struct origin origin = origin_of(tracer, LLVMGetOperand(instruction, i));
        if (origin.mixer)
            return refuse_rivals(tracer, origin.mixer, origin.objects, origin.objects);
    }
    return true;
}

static bool check(struct origin_tracer *tracer, LLVMValueRef instruction)
{
    if (!check_operands(tracer, instruction))
        return false;
    if (LLVMIsACmpInst(instruction))
        return check_comparison(tracer, instruction);
    if (accessed_pointer(instruction))
        return check_address(tracer, instruction, accessed_pointer(instruction)) &&
               (!stored_value(instruction) || check_store(tracer, instruction));
    if (!LLVMIsAMemIntrinsic(instruction))
        return true;
    return check_address(tracer, instruction, LLVMGetOperand(instruction, 0)) &&
           (LLVMIsAMemSetInst(instruction) ||
            (check_address(tracer, instruction, LLVMGetOperand(instruction, 1)) && check_copy(tracer, instruction)));
}

static void check_kernel(struct program *program, struct arena *arena, struct kernel *kernel)
{
    struct origin_tracer tracer = trace_origins(program, arena, kernel);
    if (tracer.pool)
        kernel->pool_object = kernel->first_argument_object + tracer.pool - FIRST_ARGUMENT;
    vector_for_each (instruction, &tracer.instructions) {
        if (!check(&tracer, *instruction)) {
            program->needs_device_addresses = true;
            return;
        }
    }
}

bool refuse_buffer_comparisons(struct program *program)
{
    struct arena scratch = {0};
    vector_for_each (kernel, &program->kernels) {
        if (!program->target.flat_global && needs_tracing(program, &scratch, kernel->function))
            check_kernel(program, &scratch, kernel);
        arena_free(&scratch);
    }
    return !program->diagnostics->error_count;
}
