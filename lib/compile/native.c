#include "compile/native.h"

#include "lower/ir.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

// Each name is between spaces.
static const char math_builtins[] =
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil clamp copysign cos cosh cospi cross"
    " degrees distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim floor fma"
    " fmax fmin fmod fract frexp half_cos half_divide half_exp half_exp10 half_exp2 half_log half_log10 half_log2"
    " half_powr half_recip half_rsqrt half_sin half_sqrt half_tan hypot ilogb isequal isfinite isgreater isgreaterequal"
    " isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered ldexp length lgamma"
    " lgamma_r log log10 log1p log2 logb mad max maxmag min minmag mix modf nan nextafter normalize pow pown powr"
    " radians remainder remquo rint rootn round rsqrt sign signbit sin sincos sinh sinpi smoothstep sqrt step tan tanh"
    " tanpi tgamma trunc ";
static const char native_forms[] = " cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan ";

static bool has_word(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *found = words; (found = strstr(found + 1, name));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

bool is_math_builtin(const char *name)
{
    return has_word(math_builtins, name);
}

static const char *native_form(const char *name)
{
    if (strncmp(name, "half_", strlen("half_")) == 0)
        name += strlen("half_");
    return has_word(native_forms, name) ? name : NULL;
}

// `function` has the mangled name _Z<length><name><parameters>.
static void use_native_form(struct program *program, const struct options *options, LLVMValueRef function)
{
    char *start;
    size_t length = strtoul(value_name(function) + 2, &start, 10);
    if (!length || length > strlen(start))
        return;
    const char *name = arena_string(program->arena, start, length);
    const char *form = native_form(name);
    if (!form || !(options->native_math || is_listed(&options->native_builtins, name)))
        return;
    const char *symbol =
        arena_printf(program->arena, "_Z%zunative_%s%s", strlen("native_") + strlen(form), form, start + length);
    LLVMValueRef native = LLVMGetNamedFunction(program->module, symbol);
    if (native) {
        LLVMReplaceAllUsesWith(function, native);
        LLVMDeleteFunction(function);
    } else {
        LLVMSetValueName2(function, symbol, strlen(symbol));
    }
}

void use_native_builtins(struct program *program, const struct options *options)
{
    if (!options->native_math && !options->native_builtins.count)
        return;
    for_each_function (function, program->module) {
        LLVMTypeRef result = scalar_type(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
        if (LLVMIsDeclaration(function) && LLVMGetTypeKind(result) == LLVMFloatTypeKind &&
            strncmp(value_name(function), "_Z", 2) == 0)
            use_native_form(program, options, function);
    }
}
