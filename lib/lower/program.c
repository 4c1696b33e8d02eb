// Messages about a program, placed in its source.
#include "lower/ir.h"
#include "lower/lowering.h"

#include <string.h>

struct location source_location(struct program *program, LLVMValueRef value)
{
    bool is_instruction = LLVMIsAInstruction(value);
    if ((is_instruction || (LLVMIsAFunction(value) && !kernel_of(program, value))) && LLVMGetDebugLocLine(value)) {
        unsigned length = 0;
        const char *file = LLVMGetDebugLocFilename(value, &length);
        return (struct location){arena_string(program->arena, file, length), LLVMGetDebugLocLine(value),
                                 is_instruction ? LLVMGetDebugLocColumn(value) : 0};
    }
    if (is_instruction)
        return source_location(program, LLVMGetBasicBlockParent(LLVMGetInstructionParent(value)));
    const struct kernel *kernel = kernel_of(program, value);
    if (kernel)
        return kernel->signature.location;
    size_t length = 0;
    const char *file = LLVMGetSourceFileName(program->module, &length);
    return (struct location){arena_string(program->arena, file, length), 1, 1};
}

bool report_unsupported(struct program *program, LLVMValueRef value, const char *format, ...)
{
    // A kernel's position is known without line tables, so it stands for the function that holds its body.
    if (LLVMIsAFunction(value) && LLVMGetNamedFunction(program->module, source_name(value)))
        value = LLVMGetNamedFunction(program->module, source_name(value));
    program->wants_line_tables |=
        !kernel_of(program, value) && !(LLVMIsAInstruction(value) && LLVMGetDebugLocLine(value));
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(program->diagnostics, source_location(program, value), format, arguments);
    va_end(arguments);
    return false;
}

void blame_function(struct program *program, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value))
        value = LLVMGetBasicBlockParent(LLVMGetInstructionParent(value));
    if (!program->diagnostics->error_count)
        program->function_past_limit = arena_printf(program->arena, "%s", source_name(value));
}

bool is_library_function(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LIBRARY_ATTRIBUTE,
                                         strlen(LIBRARY_ATTRIBUTE));
}
