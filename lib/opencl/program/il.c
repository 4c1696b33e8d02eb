// clCreateProgramWithIL, and specialisation constants, which are set by editing the program's working copy.
#include "opencl/program/il.h"

#include "opencl/program/program.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5 };

#define for_each_instruction(words, module, size)                                                                      \
    for (uint32_t *words = (module) + HEADER_WORDS; words < (module) + (size) / 4; words += length_of(words))

static uint32_t length_of(const uint32_t *words)
{
    return *words >> SpvWordCountShift;
}

static bool is_instruction(const uint32_t *words, SpvOp opcode, uint32_t least_length)
{
    return (*words & SpvOpCodeMask) == opcode && length_of(words) >= least_length;
}

// Only so far as to walk through the instructions; the translator judges the rest.
static const char *find_problem(uint32_t *module, size_t size)
{
    if (size % 4 || size <= 4 * HEADER_WORDS || module[0] != SpvMagicNumber)
        return "is not SPIR-V";
    bool is_opencl = false;
    for_each_instruction (words, module, size) {
        if (!length_of(words) || length_of(words) > size / 4 - (size_t)(words - module))
            return "is damaged";
        is_opencl |= is_instruction(words, SpvOpMemoryModel, 3) && words[2] == SpvMemoryModelOpenCL;
    }
    return is_opencl ? NULL : "is not SPIR-V for OpenCL";
}

// Returns 0 unless the type is a number or bool.
static uint32_t scalar_bits(cl_program program, uint32_t type)
{
    for_each_instruction (words, program->il, program->il_size) {
        if (is_instruction(words, SpvOpTypeBool, 2) && words[1] == type)
            return 1;
        if ((is_instruction(words, SpvOpTypeInt, 4) || is_instruction(words, SpvOpTypeFloat, 3)) && words[1] == type)
            return words[2] <= 64 ? words[2] : 0;
        if (is_instruction(words, SpvOpFunction, 1))
            break;
    }
    return 0;
}

// Clang writes a scalar zero as OpConstantNull, which older translators abort on. The copy may be twice as long.
static size_t copy_with_plain_zeros(cl_program program, uint32_t *copy)
{
    uint32_t *end = mempcpy(copy, program->il, 4 * HEADER_WORDS);
    for_each_instruction (words, program->il, program->il_size) {
        uint32_t bits = is_instruction(words, SpvOpConstantNull, 3) ? scalar_bits(program, words[1]) : 0;
        uint32_t length = 3 + (bits > 1) + (bits > 32);
        const uint32_t *zero =
            (uint32_t[5]){length << SpvWordCountShift | (bits > 1 ? SpvOpConstant : SpvOpConstantFalse),
                          bits ? words[1] : 0, bits ? words[2] : 0};
        end = bits ? mempcpy(end, zero, 4 * length) : mempcpy(end, words, 4 * length_of(words));
    }
    return 4 * (size_t)(end - copy);
}

static cl_int take_module(cl_program program, const void *il, size_t size)
{
    if (!il_translator())
        return api_fail(program, CL_INVALID_OPERATION, "SPIR-V input needs llvm-spirv to be installed");
    if (!il || !size)
        return api_fail(program, CL_INVALID_VALUE, "the IL is null or empty");
    if (!(program->il = malloc(size)) || !(program->specialised = calloc(2, size)))
        return api_fail_for_memory(program);
    const char *problem = find_problem(memcpy(program->il, il, size), program->il_size = size);
    if (problem)
        return api_fail(program, CL_INVALID_VALUE, "the IL %s", problem);
    program->specialised_size = copy_with_plain_zeros(program, program->specialised);
    return CL_SUCCESS;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t size, cl_int *code_out)
{
    cl_int code;
    cl_program program = program_create(context, NULL, 0, &code);
    return return_object(program, code ? code : take_module(program, il, size), code_out);
}

static cl_int specialise(cl_program program, uint32_t constant, size_t size, const uint8_t *value)
{
    for_each_instruction (words, program->specialised, program->specialised_size) {
        bool is_bool =
            is_instruction(words, SpvOpSpecConstantTrue, 3) || is_instruction(words, SpvOpSpecConstantFalse, 3);
        if ((!is_bool && !is_instruction(words, SpvOpSpecConstant, 4)) || words[2] != constant)
            continue;
        size_t room = is_bool ? 1 : 4 * (length_of(words) - 3);
        if (!value || !size || size != howmany(scalar_bits(program, words[1]), 8) || size > room)
            return CL_INVALID_VALUE;
        if (is_bool)
            *words = (*words & ~SpvOpCodeMask) | (*value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
        else
            memcpy(memset(words + 3, 0, room), value, size);
        return CL_SUCCESS;
    }
    return CL_INVALID_SPEC_ID;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void *value)
{
    if (!handle_is(program, HANDLE_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!program->il)
        return api_fail(program, il_translator() ? CL_INVALID_PROGRAM : CL_INVALID_OPERATION,
                        "only a program that was made from SPIR-V has specialisation constants");
    cl_int code = CL_INVALID_SPEC_ID;
    pthread_mutex_lock(&program->lock);
    for_each_instruction (words, program->il, program->il_size)
        if (is_instruction(words, SpvOpDecorate, 4) && words[2] == SpvDecorationSpecId && words[3] == id &&
            (code = specialise(program, words[1], size, value)))
            break;
    pthread_mutex_unlock(&program->lock);
    return code ? api_fail(program, code, "there is no specialisation constant %u of %zu bytes, or no value", id, size)
                : code;
}
