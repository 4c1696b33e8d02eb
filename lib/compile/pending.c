// Stands in for stages that are not in the tree yet. A real definition takes precedence.
#include "builtins/builtins.h"
#include "compile/options.h"
#include "lower/lower.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING(diagnostics)                                                                                           \
    {                                                                                                                  \
        return report_error(diagnostics, "%s is not implemented", __func__);                                           \
    }

WEAK bool finish_pass(struct program *program, const char *name)
{
    return true;
}
WEAK bool find_kernels(struct program *program) MISSING(program->diagnostics) WEAK
    bool link_builtins(struct program *program)
{
    return true;
}
WEAK bool optimise(struct program *program)
{
    return true;
}
WEAK bool link_operations(struct program *program)
{
    return true;
}
WEAK bool lower(struct program *program)
{
    return true;
}
WEAK bool report_unsupported(struct program *program, LLVMValueRef value, const char *format, ...)
    MISSING(program->diagnostics) WEAK bool emit_spirv(struct program *program, const struct spirv_options *options,
                                                       struct bytes *out, struct spirv_interface *interface)
        MISSING(program->diagnostics) WEAK
    bool disassemble_spirv(const struct bytes *module, struct bytes *out, struct diagnostics *diagnostics)
        MISSING(diagnostics) WEAK bool emit_bifrost(struct program *program, const struct bifrost_options *options,
                                                    struct bytes *out, struct bytes *statistics)
            MISSING(program->diagnostics) WEAK struct target bifrost_target(const struct bifrost_options *options)
{
    return (struct target){.pointer_bits = 32};
}
#include "builtins/call.h"
WEAK const struct builtin math_builtins[] = {{0}};
