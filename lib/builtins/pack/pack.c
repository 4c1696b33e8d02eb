// The build step that cuts one module of the library into pieces: pack MODULE PIECES.inc
//
// Each external function becomes an optimised bitcode module of its own, once for every combination of the properties
// that it asks about. The output is rows for library.c's table. It depends on LLVM alone, so that changes to the
// compiler do not rebuild the library.
#include "builtins/piece.h"

#include <err.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const queries[] = {
#define PROPERTY(name, value) CALLEE_PREFIX "__acl_" #name,
#include "builtins/properties.def"
};
enum { PROPERTY_COUNT = sizeof queries / sizeof *queries };

static const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

static void add_prefix(LLVMValueRef value, const char *prefix, const char *middle)
{
    char *name = NULL;
    int length = asprintf(&name, "%s%s%s", prefix, middle, name_of(value));
    if (length < 0)
        err(1, "%s", name_of(value));
    LLVMSetValueName2(value, name, (size_t)length);
    free(name);
}

static void run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
    if (error)
        errx(1, "%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static bool is_exported(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) != LLVMInternalLinkage;
}

static void use_default_convention(LLVMValueRef function)
{
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
}

// Only `__acl_native_...` and the exponent intrinsics are both cheap and harmless.
static void allow_speculation(LLVMValueRef function)
{
    static const char *const prefixes[] = {"__acl_native_", "__acl_ldexp", "__acl_mantissa", "__acl_exponent"};
    unsigned kind = LLVMGetEnumAttributeKindForName("speculatable", strlen("speculatable"));
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (!strncmp(name_of(function), prefixes[i], strlen(prefixes[i])))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                    LLVMCreateEnumAttribute(LLVMGetValueContext(function), kind, 0));
}

// Pieces share their tables by name, and reach one another only through declarations.
static void separate_exports(LLVMModuleRef module, const char *unit)
{
    for (LLVMValueRef table = LLVMGetFirstGlobal(module); table; table = LLVMGetNextGlobal(table)) {
        add_prefix(table, PIECE_PREFIX, unit);
        LLVMSetLinkage(table, LLVMLinkOnceODRLinkage);
    }
    for (LLVMValueRef function = LLVMGetLastFunction(module); function; function = LLVMGetPreviousFunction(function)) {
        if (LLVMGetIntrinsicID(function))
            continue;
        use_default_convention(function);
        if (LLVMIsDeclaration(function)) {
            allow_speculation(function);
            add_prefix(function, CALLEE_PREFIX, "");
        }
        if (is_exported(function)) {
            LLVMValueRef declaration = LLVMAddFunction(module, "", LLVMGlobalGetValueType(function));
            LLVMReplaceAllUsesWith(function, declaration);
            add_prefix(declaration, CALLEE_PREFIX, name_of(function));
            add_prefix(function, PIECE_PREFIX, "");
        }
    }
}

static LLVMModuleRef extract(LLVMModuleRef whole, const char *name)
{
    LLVMModuleRef module = LLVMCloneModule(whole);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (is_exported(function))
            LLVMSetLinkage(function, strcmp(name_of(function), name) ? LLVMInternalLinkage : LLVMExternalLinkage);
    run_passes(module, "globaldce");
    return module;
}

static void answer_queries(LLVMModuleRef module, unsigned answers)
{
    for (unsigned i = 0; i < PROPERTY_COUNT; i++) {
        LLVMValueRef query = LLVMGetNamedFunction(module, queries[i]);
        while (query && LLVMGetFirstUse(query)) {
            LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(query));
            LLVMReplaceAllUsesWith(call, LLVMConstInt(LLVMTypeOf(call), answers >> i & 1, false));
            LLVMInstructionEraseFromParent(call);
        }
    }
}

static void write_bitcode(FILE *output, LLVMModuleRef module)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    const unsigned char *bytes = (const unsigned char *)LLVMGetBufferStart(bitcode);
    fprintf(output, "%zu, \"", LLVMGetBufferSize(bitcode));
    for (size_t i = 0; i < LLVMGetBufferSize(bitcode); i++)
        fprintf(output, "\\%o", bytes[i]);
    fputc('"', output);
    LLVMDisposeMemoryBuffer(bitcode);
}

static void write_pieces(FILE *output, LLVMModuleRef whole, LLVMValueRef function)
{
    LLVMModuleRef general = extract(whole, name_of(function));
    char *result = LLVMPrintTypeToString(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    unsigned asked = 0;
    for (unsigned i = 0; i < PROPERTY_COUNT; i++)
        asked |= (unsigned)(LLVMGetNamedFunction(general, queries[i]) != NULL) << i;
    for (unsigned answers = 0; answers <= asked; answers++) {
        if (answers & ~asked)
            continue;
        LLVMModuleRef module = LLVMCloneModule(general);
        answer_queries(module, answers);
        run_passes(module, "default<O2>,globaldce");
        fprintf(output, "{\"%s\", \"%s\", %u, %u, ", name_of(function) + strlen(PIECE_PREFIX), result, asked, answers);
        write_bitcode(output, module);
        fputs("},\n", output);
        LLVMDisposeModule(module);
    }
    LLVMDisposeMessage(result);
    LLVMDisposeModule(general);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(1, "usage: pack MODULE PIECES.inc");
    // Work-items that disagree run both sides of a branch anyway, so a branch that is not RARELY becomes a select.
    const char *const options[] = {"pack",
                                   "-vectorize-loops=false",
                                   "-vectorize-slp=false",
                                   "-two-entry-phi-node-folding-threshold=64",
                                   "-phi-node-folding-threshold=64",
                                   "-max-speculation-depth=64"};
    LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, NULL);
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef input = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &input, &message) ||
        LLVMParseIRInContext2(context, input, &module, &message))
        errx(1, "%s: %s", argv[1], message);
    LLVMDisposeMemoryBuffer(input);
    LLVMSetSourceFileName(module, "", 0);
    separate_exports(module, basename(argv[1]));

    FILE *output = fopen(argv[2], "w");
    if (!output)
        err(1, "%s", argv[2]);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (is_exported(function))
            write_pieces(output, module, function);
    if (fclose(output))
        err(1, "%s", argv[2]);
    LLVMContextDispose(context);
    return 0;
}
