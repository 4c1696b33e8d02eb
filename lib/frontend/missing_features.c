#include "frontend/missing_features.h"

#include "lower/ir.h"
#include "support/numbers.h"

#include <fnmatch.h>
#include <string.h>

#define FLOAT_ATOMICS(type, operation)                                                                                 \
    "__opencl_c_ext_" type "_global_atomic_" operation " __opencl_c_ext_" type "_local_atomic_" operation " "

// The first row that fits a use names it.
static const struct feature {
    const char *description;
    const char *extensions; // the first is the one that a device offers or lacks; Clang needs the rest too
    const char *builtins;   // a pattern for their mangled names
    unsigned float_bits;    // or the width of its type
} features[] = {
    {"floating-point atomic arithmetic",
     "cl_ext_float_atomics " FLOAT_ATOMICS("fp32", "add") FLOAT_ATOMICS("fp32", "min_max") FLOAT_ATOMICS("fp64", "add")
         FLOAT_ATOMICS("fp64", "min_max"),
     "*atomic_fetch_*_Atomic[fd]*", 0},
    {"64-bit atomics", "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", "*atom*V?(U7_Atomic)[lmd]*", 0},
    {"'double'", "cl_khr_fp64 __opencl_c_fp64", NULL, 64},
    {"'half' arithmetic", "cl_khr_fp16", NULL, 16},
    {"depth images", "cl_khr_depth_images", "*ocl_image*_depth*", 0},
    {"multisample images", "cl_khr_gl_msaa_sharing", "*ocl_image*_msaa*", 0},
    {"mipmapped images", "cl_khr_mipmap_image cl_khr_mipmap_image_writes",
     "*@(mip_levels*|ocl_sampler?(Dv[24]_)f@(f|S|Dv)*|_wo?(Dv[24]_)ii@(S|Dv)*)", 0},
    {"images", "__opencl_c_images", "*ocl_image*", 0},
    {"work-group functions", "__opencl_c_work_group_collective_functions", "*[0-9]work_group_@(a|br|reduce|scan)*", 0},
    {"clustered subgroup reductions", "cl_khr_subgroup_clustered_reduce", "*sub_group_clustered_reduce*", 0},
    {"non-uniform subgroup arithmetic", "cl_khr_subgroup_non_uniform_arithmetic",
     "*sub_group_non_uniform_@(reduce|scan)*", 0},
};

static const char *main_extension(struct arena *arena, const struct feature *feature)
{
    return arena_string(arena, feature->extensions, strcspn(feature->extensions, " "));
}

string_list list_missing_extensions(struct arena *arena, const string_list *offered)
{
    string_list missing = {0};
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        if (!string_list_has(offered, main_extension(arena, feature)))
            string_list_split(arena, &missing, feature->extensions, " ");
    return missing;
}

static bool has_float_bits(LLVMValueRef value, unsigned bits)
{
    return is_float_type(scalar_type(LLVMTypeOf(value))) && value_bits(value) == bits;
}

static bool uses_feature(LLVMValueRef instruction, const struct feature *feature)
{
    LLVMValueRef callee = called_function(instruction);
    if (feature->builtins)
        return callee && LLVMIsDeclaration(callee) && !strncmp(value_name(callee), "_Z", strlen("_Z")) &&
               !fnmatch(feature->builtins, value_name(callee), FNM_EXTMATCH);
    bool is_used = has_float_bits(instruction, feature->float_bits);
    for (unsigned i = 0; i < operand_count(instruction) && !calls_function_named(instruction, "printf"); i++)
        is_used |= has_float_bits(LLVMGetOperand(instruction, i), feature->float_bits);
    return is_used;
}

// Where there is double, C passes a float to printf as one.
static void undo_promotions(LLVMModuleRef module)
{
    LLVMValueRef print = LLVMGetNamedFunction(module, "printf");
    for (LLVMUseRef use = print ? LLVMGetFirstUse(print) : NULL; use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        for (unsigned i = 0; LLVMIsACallInst(call) && i < operand_count(call); i++) {
            LLVMValueRef argument = LLVMGetOperand(call, i);
            if (LLVMIsAFPExtInst(argument) && has_one_use(argument)) {
                LLVMSetOperand(call, i, LLVMGetOperand(argument, 0));
                replace_instruction(argument, NULL);
            }
        }
    }
}

static void build_refusal(struct arena *arena, LLVMBuilderRef builder, LLVMModuleRef module,
                          const struct feature *feature)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    const char *extension = main_extension(arena, feature), *name = arena_printf(arena, "missing.%s", extension);
    LLVMValueRef refusal = LLVMGetNamedFunction(module, name);
    if (!refusal) {
        refusal = LLVMAddFunction(module, name, type);
        LLVMAddTargetDependentFunctionAttr(
            refusal, "dontcall-error",
            arena_printf(arena, "this uses %s (%s), which the target lacks", feature->description, extension));
    }
    LLVMBuildCall2(builder, type, refusal, NULL, 0, "");
}

typedef VECTOR(const struct feature *) feature_list;

// One error for a function is enough.
static void mark_first_use(struct arena *arena, LLVMBuilderRef builder, LLVMValueRef function,
                           const feature_list *lacked)
{
    for_each_instruction_in_function (instruction, function) {
        vector_for_each (feature, lacked) {
            if (LLVMIsAPHINode(instruction) || !uses_feature(instruction, *feature))
                continue;
            // The stores of the parameters have no position.
            while (!LLVMGetDebugLocLine(instruction) && LLVMGetNextInstruction(instruction))
                instruction = LLVMGetNextInstruction(instruction);
            build_before(builder, instruction);
            build_refusal(arena, builder, LLVMGetGlobalParent(function), *feature);
            return;
        }
    }
}

void mark_missing_features(struct arena *arena, LLVMModuleRef module, const string_list *missing)
{
    feature_list lacked = {0};
    for (const struct feature *feature = features; feature < features + COUNT_OF(features); feature++)
        if (string_list_has(missing, main_extension(arena, feature)))
            vector_push(arena, &lacked, feature);
    undo_promotions(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for_each_function (function, module)
        if (!LLVMIsDeclaration(function))
            mark_first_use(arena, builder, function, &lacked);
    LLVMDisposeBuilder(builder);
}
