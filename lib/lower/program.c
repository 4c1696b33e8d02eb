// Messages about a program, and the dumps and checks that follow a pass.
#include "lower/ir.h"
#include "lower/lowering.h"

#include <llvm-c/Analysis.h>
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
    program->wants_line_tables |= !kernel_of(program, value);
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(program->diagnostics, source_location(program, value), format, arguments);
    va_end(arguments);
    return false;
}

// Pass names are spelled with '-' on the command line and with '_' in the source.
bool wants_dump(const struct program *program, const char *name)
{
    const char *wanted = program->options.print_after;
    if (!wanted || !strcmp(wanted, "all"))
        return wanted;
    while (*name && *wanted == (*name == '_' ? '-' : *name))
        name++, wanted++;
    return !*name && !*wanted;
}

bool finish_function_pass(struct program *program, LLVMValueRef function, const char *name)
{
    if (wants_dump(program, name)) {
        char *text = function ? LLVMPrintValueToString(function) : LLVMPrintModuleToString(program->module);
        bytes_printf(&program->diagnostics->text, "; after %s\n%s\n", name, text);
        LLVMDisposeMessage(text);
    }
    // Only the check of a whole module says what is wrong.
    if (program->options.verify_each && !program->diagnostics->error_count &&
        (!function || LLVMVerifyFunction(function, LLVMReturnStatusAction))) {
        char *message = NULL;
        if (LLVMVerifyModule(program->module, LLVMReturnStatusAction, &message))
            report_error(program->diagnostics, "internal error: invalid IR after %s: %s", name, message);
        LLVMDisposeMessage(message);
    }
    return !program->diagnostics->error_count;
}

bool finish_pass(struct program *program, const char *name)
{
    return finish_function_pass(program, NULL, name);
}

bool is_library_function(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LIBRARY_ATTRIBUTE,
                                         strlen(LIBRARY_ATTRIBUTE));
}
