// Drives Clang's IR generator directly, rather than through its code generation actions, which would link and
// construct LLVM's whole pass pipeline.
#include "bridge/clang_watcher.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace
{

class CallbackStream final : public llvm::raw_ostream
{
  public:
    CallbackStream(clang_printer *print, void *user) : raw_ostream(/*unbuffered=*/true), print(print), user(user)
    {
    }

  private:
    void write_impl(const char *text, size_t length) override
    {
        print(user, text, length);
    }
    uint64_t current_pos() const override
    {
        return 0;
    }
    clang_printer *print;
    void *user;
};

clang_parameter describe(const ParmVarDecl *parameter)
{
    QualType type = parameter->getType();
    if (type->isOpenCLSpecificType())
        return {parameter, 0, 0};
    if (type->isPointerOrReferenceType())
        type = type->getPointeeType();
    if (type->isIncompleteType())
        return {parameter, 1, 1};
    TypeInfoChars info = parameter->getASTContext().getTypeInfoInChars(type);
    return {parameter, unsigned(info.Width.getQuantity()), unsigned(info.Align.getQuantity())};
}

void show_kernel(const clang_job &job, llvm::Function &function, const FunctionDecl *decl)
{
    ASTContext &context = decl->getASTContext();
    SmallVector<clang_parameter> parameters;
    for (const ParmVarDecl *parameter : decl->parameters())
        parameters.push_back(describe(parameter));
    std::string attributes;
    llvm::raw_string_ostream stream(attributes);
    for (const Attr *attribute : decl->attrs())
        if (isa<ReqdWorkGroupSizeAttr, WorkGroupSizeHintAttr, VecTypeHintAttr, OpenCLIntelReqdSubGroupSizeAttr>(
                attribute))
            attribute->printPretty(stream, context.getPrintingPolicy());
    PresumedLoc place = context.getSourceManager().getPresumedLoc(decl->getLocation());
    clang_kernel kernel = {llvm::wrap(&function), decl->getCanonicalDecl(), place.getFilename(), place.getLine(),
                           place.getColumn(),     parameters.data(),        attributes.c_str()};
    job.saw_kernel(job.user, &kernel);
}

// As C99 has it, and not as -fgnu89-inline does.
bool is_inline_only(const FunctionDecl *function)
{
    return llvm::all_of(function->redecls(), [](const FunctionDecl *decl) {
        return decl->isInlineSpecified() && decl->getStorageClass() != SC_Extern;
    });
}

// Under -fgnu89-inline, the IR generator would make no definition of an `extern inline` function.
void emit_extern_inline(FunctionDecl *function)
{
    if (function && function->isInlineSpecified() && function->getStorageClass() == SC_Extern) {
        function->setInlineSpecified(false);
        function->setImplicitlyInline(true);
    }
}

LLVMModuleRef take_module(const clang_job &job, CodeGenerator &generator)
{
    for (llvm::Function &function : *generator.GetModule()) {
        const auto *decl = function.isDeclaration()
                               ? nullptr
                               : dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function.getName()));
        if (decl && function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
            show_kernel(job, function, decl);
        else if (decl && decl->isInlined() && !is_kernel(decl) && !function.hasLocalLinkage())
            job.saw_inline_function(job.user, llvm::wrap(&function), is_inline_only(decl));
    }
    return llvm::wrap(generator.ReleaseModule().release());
}

// Clang's OpenCL gives it 128 bits, and no builtins.
void make_long_long_long(CompilerInstance &compiler)
{
    TargetInfo &target = compiler.getTarget();
    target.LongLongWidth = target.LongWidth;
    target.LongLongAlign = target.LongAlign;
    ASTContext &context = compiler.getASTContext();
    context.LongLongTy = context.LongTy;
    context.UnsignedLongLongTy = context.UnsignedLongTy;
}

class ExtensionCallbacks final : public PPCallbacks
{
  public:
    ExtensionCallbacks(const clang_job &job, Preprocessor &preprocessor) : job(job), preprocessor(preprocessor)
    {
    }

    // Clang would warn of an extension that it does not know, or that needs no pragma. One that has a macro is fine.
    void PragmaOpenCLExtension(SourceLocation start, const IdentifierInfo *name, SourceLocation end, unsigned) override
    {
        if (!preprocessor.getMacroInfo(name))
            return;
        DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
        diagnostics.pushMappings(start);
        for (diag::kind warning : {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
            diagnostics.setSeverity(warning, diag::Severity::Ignored, start);
        diagnostics.popMappings(end);
    }

    // The table of builtins goes by this flag, but #ifdef by the definition itself.
    void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override
    {
        for (const char *name : ArrayRef(job.hidden_extensions, job.hidden_extension_count))
            preprocessor.getIdentifierInfo(name)->setHasMacroDefinition(true);
    }

  private:
    const clang_job &job;
    Preprocessor &preprocessor;
};

class GenerateAction final : public ASTFrontendAction
{
  public:
    explicit GenerateAction(const clang_job &job) : job(job)
    {
    }
    CodeGenerator *generator = nullptr;
    bool was_stopped = false;

  private:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        make_long_long_long(compiler);
        compiler.getPreprocessor().addPPCallbacks(
            std::make_unique<ExtensionCallbacks>(job, compiler.getPreprocessor()));
        std::unique_ptr<CodeGenerator> consumer = CreateLLVMCodeGen(compiler, file, *llvm::unwrap(job.context));
        generator = consumer.get();
        return consumer;
    }

    // Unlike Clang's own, this frees the parser and its scopes when the watcher jumps out of them.
    void ExecuteAction() override
    {
        CompilerInstance &compiler = getCompilerInstance();
        watcher = Watcher::create(job, compiler);
        compiler.createSema(TU_Complete, nullptr);
        auto parser = job.print_preprocessed
                          ? nullptr
                          : std::make_unique<Parser>(compiler.getPreprocessor(), compiler.getSema(), false);
        if (!setjmp(watcher->stopped))
            return parser ? parse(*parser) : preprocess(compiler);
        was_stopped = true;
        compiler.getDiagnostics().setSuppressAllDiagnostics(true);
        while (parser && parser->getCurScope() && parser->getCurScope()->getParent())
            parser->ExitScope();
    }

    void preprocess(CompilerInstance &compiler)
    {
        DoPrintPreprocessedInput(compiler.getPreprocessor(), &preprocessed, compiler.getPreprocessorOutputOpts());
    }

    void parse(Parser &parser)
    {
        parser.getPreprocessor().EnterMainSourceFile();
        parser.Initialize();
        EnterExpressionEvaluationContext evaluated(parser.getActions(),
                                                   Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
        Parser::DeclGroupPtrTy group;
        Sema::ModuleImportState state;
        for (bool is_end = parser.ParseFirstTopLevelDecl(group, state); !is_end;
             is_end = parser.ParseTopLevelDecl(group, state)) {
            for (Decl *decl : group.get()) {
                watcher->saw_declaration(decl);
                if (job.emits_unused_functions)
                    emit_extern_inline(dyn_cast<FunctionDecl>(decl));
            }
            generator->HandleTopLevelDecl(group.get());
        }
        generator->HandleTranslationUnit(parser.getActions().getASTContext());
    }

    const clang_job &job;
    std::unique_ptr<Watcher> watcher;
    CallbackStream preprocessed{job.print_preprocessed, job.user};
};

class WatchedDisk final : public llvm::vfs::ProxyFileSystem
{
  public:
    explicit WatchedDisk(const clang_job &job) : ProxyFileSystem(llvm::vfs::getRealFileSystem()), job(job)
    {
    }
    llvm::ErrorOr<llvm::vfs::Status> status(const Twine &path) override
    {
        return watch(path, ProxyFileSystem::status(path));
    }
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &path) override
    {
        return watch(path, ProxyFileSystem::openFileForRead(path));
    }

  private:
    template <typename Result> Result watch(const Twine &path, Result result)
    {
        if (!result)
            job.missed_file(job.user, path.str().c_str());
        return result;
    }
    const clang_job &job;
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const clang_job &job)
{
    auto disk = llvm::makeIntrusiveRefCnt<WatchedDisk>(job);
    auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(disk);
    auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    overlay->pushOverlay(memory);
    for (const clang_file &file : ArrayRef(job.files, job.file_count))
        memory->addFile(file.name, 0, llvm::MemoryBuffer::getMemBuffer({file.data, file.size}, file.name));
    return overlay;
}

bool read_arguments(const clang_job &job, CompilerInvocation &invocation, llvm::raw_ostream &stream)
{
    DiagnosticOptions options;
    DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, new TextDiagnosticPrinter(stream, options));
    return CompilerInvocation::CreateFromArgs(invocation, {job.arguments, job.argument_count}, diagnostics);
}

// This leaves out CompilerInstance::ExecuteAction, which would have Clang assume a stack of 8 MiB.
clang_outcome generate(const clang_job &job, CompilerInstance &compiler, LLVMModuleRef *module)
{
    GenerateAction action(job);
    FrontendInputFile input(job.main_file, compiler.getFrontendOpts().DashX);
    if (!compiler.createTarget() || !action.BeginSourceFile(compiler, input))
        return CLANG_STOPPED;
    llvm::consumeError(action.Execute());
    if (!compiler.getDiagnostics().hasErrorOccurred() && !job.print_preprocessed)
        *module = take_module(job, *action.generator);
    action.EndSourceFile();
    if (!compiler.getDiagnosticClient().getNumErrors())
        return CLANG_SUCCEEDED;
    bool is_fatal = action.was_stopped || compiler.getDiagnosticOpts().VerifyDiagnostics;
    return is_fatal ? CLANG_STOPPED : CLANG_FAILED;
}

} // namespace

clang_outcome clang_compile(const clang_job *job, LLVMModuleRef *module)
{
    CallbackStream stream(job->print, job->user);
    auto compiler = std::make_unique<CompilerInstance>();
    *module = nullptr;
    if (!read_arguments(*job, compiler->getInvocation(), stream))
        return CLANG_STOPPED;
    stream.enable_colors(compiler->getDiagnosticOpts().ShowColors);
    compiler->setVirtualFileSystem(file_system(*job));
    compiler->createDiagnostics(new TextDiagnosticPrinter(stream, compiler->getDiagnosticOpts()));
    clang_outcome outcome = generate(*job, *compiler, module);
    if (compiler->getFrontendOpts().DisableFree)
        llvm::BuryPointer(std::move(compiler));
    return outcome;
}
