#include "frontend/inline_functions.h"

#include "lower/ir.h"

#include <llvm-c/Comdat.h>
#include <string.h>

#define INLINE_ONLY "acl.inline_only"
#define SYMBOL "acl.inline_symbol" // the name that a separated function had

static LLVMAttributeRef find_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, (unsigned)strlen(name));
}

void inline_mark_function(LLVMValueRef function, bool is_inline_only)
{
    if (LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage) // as C++ has already
        LLVMSetLinkage(function, LLVMWeakODRLinkage);
    if (is_inline_only)
        LLVMAddTargetDependentFunctionAttr(function, INLINE_ONLY, "");
}

void inline_separate_functions(struct arena *arena, LLVMModuleRef module, unsigned input)
{
    for_each_function (function, module) {
        LLVMLinkage linkage = LLVMGetLinkage(function);
        if ((linkage != LLVMWeakODRLinkage && linkage != LLVMLinkOnceODRLinkage) || is_kernel(function))
            continue;
        if (!find_attribute(function, SYMBOL))
            LLVMAddTargetDependentFunctionAttr(function, SYMBOL, value_name(function));
        const char *name = arena_printf(arena, "%s.%u", value_name(function), input);
        LLVMSetValueName2(function, name, strlen(name));
        LLVMSetLinkage(function, LLVMWeakODRLinkage); // the linker would drop an unused linkonce function
        LLVMSetComdat(function, NULL);
    }
}

// The declaration that a separated function could define, or null.
static LLVMValueRef declaration_for(LLVMValueRef function)
{
    LLVMAttributeRef symbol = find_attribute(function, SYMBOL);
    unsigned length = 0;
    const char *name = symbol ? LLVMGetStringAttributeValue(symbol, &length) : NULL;
    LLVMValueRef named = name ? LLVMGetNamedFunctionWithLength(LLVMGetGlobalParent(function), name, length) : NULL;
    return named && LLVMIsDeclaration(named) ? named : NULL;
}

void inline_resolve_declarations(struct arena *arena, LLVMModuleRef module)
{
    struct map body_counts = {.arena = arena};
    for_each_function (function, module) {
        LLVMValueRef declaration = declaration_for(function);
        if (declaration && find_attribute(function, INLINE_ONLY))
            map_put_number(&body_counts, declaration, map_get_number(&body_counts, declaration) + 1);
        else if (declaration)
            LLVMReplaceAllUsesWith(declaration, function);
    }
    for_each_function (function, module) {
        LLVMValueRef declaration = declaration_for(function);
        if (declaration && map_get_number(&body_counts, declaration) == 1)
            LLVMReplaceAllUsesWith(declaration, function);
    }
}
