#include "builtins/library.h"

#include "builtins/call.h"
#include "builtins/piece.h"
#include "builtins/text.h"
#include "lower/lower.h"
#include "support/numbers.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <stdlib.h>

static const struct piece pieces[] = {
#include "pieces.inc"
};

static const struct piece *find_piece(const struct program *program, const char *symbol)
{
    const bool properties[] = {
#define PROPERTY(name, value) value,
#include "builtins/properties.def"
    };
    unsigned answers = 0;
    for (unsigned i = 0; i < COUNT_OF(properties); i++)
        answers |= (unsigned)properties[i] << i;
    for (const struct piece *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++)
        if ((answers & piece->asked) == piece->answers && !strcmp(piece->symbol, symbol))
            return piece;
    return NULL;
}

static LLVMTypeRef parse_type(LLVMContextRef context, const char *text)
{
    char *scalar = NULL;
    switch (text[0]) {
    case '<': {
        unsigned lanes = (unsigned)strtoul(text + 1, &scalar, 10);
        return LLVMVectorType(parse_type(context, scalar + strlen(" x ")), lanes);
    }
    case 'i': return LLVMIntTypeInContext(context, (unsigned)strtoul(text + 1, NULL, 10));
    case 'h': return LLVMHalfTypeInContext(context);
    case 'f': return LLVMFloatTypeInContext(context);
    case 'd': return LLVMDoubleTypeInContext(context);
    default: return LLVMVoidTypeInContext(context);
    }
}

LLVMValueRef build_library_call(struct program *program, LLVMBuilderRef builder, const char *symbol,
                                LLVMValueRef *arguments, unsigned count)
{
    const struct piece *piece = find_piece(program, symbol);
    if (!piece)
        return NULL;
    const char *name = arena_printf(program->arena, PIECE_PREFIX "%s", symbol);
    LLVMValueRef function = LLVMGetNamedFunction(program->module, name);
    if (!function) {
        LLVMTypeRef result = parse_type(LLVMGetModuleContext(program->module), piece->result);
        function = LLVMAddFunction(program->module, name, function_type_for(result, arguments, count));
    }
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

static LLVMModuleRef parse_piece(struct program *program, const struct piece *piece)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(piece->bitcode, piece->size, "", false);
    LLVMModuleRef module = NULL;
    bool failed = LLVMParseBitcodeInContext2(LLVMGetModuleContext(program->module), buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        return NULL;
    LLVMSetTarget(module, LLVMGetTarget(program->module));
    LLVMSetModuleDataLayout(module, LLVMGetModuleDataLayout(program->module));
    for_each_function (function, module)
        if (!LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, LIBRARY_ATTRIBUTE, "");
    return module;
}

// Linking scans the whole destination, so the pieces are joined to one another before they join the program.
bool load_pieces(struct program *program)
{
    LLVMModuleRef joined = NULL;
    bool failed = false;
    for_each_function (function, program->module) {
        const char *symbol = after_prefix(value_name(function), PIECE_PREFIX);
        if (!symbol || !LLVMIsDeclaration(function))
            continue;
        const struct piece *piece = find_piece(program, symbol);
        LLVMModuleRef module = piece ? parse_piece(program, piece) : NULL;
        failed |= !module || (joined && LLVMLinkModules2(joined, module));
        joined = joined ? joined : module;
    }
    failed |= joined && LLVMLinkModules2(program->module, joined);
    return !failed || report_error(program->diagnostics, "internal error: cannot load the builtin library");
}

static void seal(struct program *program, LLVMValueRef value)
{
    const char *symbol = after_prefix(value_name(value), PIECE_PREFIX);
    if (!symbol)
        return;
    size_t length = strlen(symbol);
    LLVMSetValueName2(value, arena_string(program->arena, symbol, length), length);
    LLVMSetLinkage(value, LLVMInternalLinkage);
}

void seal_pieces(struct program *program)
{
    for_each_function (function, program->module)
        seal(program, function);
    for (LLVMValueRef table = LLVMGetFirstGlobal(program->module); table; table = LLVMGetNextGlobal(table))
        seal(program, table);
}
