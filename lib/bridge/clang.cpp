// Drives Clang's IR generator directly, rather than through its code generation actions, which would link and
// construct LLVM's whole pass pipeline.
#include "bridge/clang.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/IR/Module.h>

#include <csetjmp>

using namespace clang;

namespace
{

class CallbackStream final : public llvm::raw_ostream
{
  public:
    explicit CallbackStream(const clang_job &job) : raw_ostream(/*unbuffered=*/true), job(job)
    {
    }

  private:
    void write_impl(const char *text, size_t length) override
    {
        job.print(job.user, text, length);
    }
    uint64_t current_pos() const override
    {
        return 0;
    }
    const clang_job &job;
};

clang_token classify(const Token &token)
{
    switch (token.getKind()) {
    case tok::identifier: return TOKEN_OPERAND;
    case tok::l_brace: return TOKEN_OPEN_BRACE;
    case tok::r_brace: return TOKEN_CLOSE_BRACE;
    case tok::l_paren:
    case tok::l_square: return TOKEN_OPEN_BRACKET;
    case tok::r_paren:
    case tok::r_square: return TOKEN_CLOSE_BRACKET;
    case tok::comma: return TOKEN_COMMA;
    case tok::semi: return TOKEN_SEMICOLON;
    case tok::equal: return TOKEN_ASSIGN;
    case tok::kw_do: return TOKEN_DO;
    case tok::kw_else: return TOKEN_ELSE;
    case tok::kw_enum: return TOKEN_ENUM;
    case tok::kw_while: return TOKEN_WHILE;
    default:
        return token.isLiteral()                          ? TOKEN_OPERAND
               : tok::getKeywordSpelling(token.getKind()) ? TOKEN_KEYWORD
                                                          : TOKEN_OPERATOR;
    }
}

bool is_kernel(const Decl *decl)
{
    return isa<FunctionDecl>(decl) && decl->hasAttr<DeviceKernelAttr>();
}

clang_subject classify(const Decl *decl)
{
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable)
        return is_kernel(decl) ? SUBJECT_KERNEL : SUBJECT_OTHER;
    QualType type = variable->getType();
    if (isa<ParmVarDecl>(variable)) {
        bool is_buffer = type->isPointerType() && type->getPointeeType().getAddressSpace() != LangAS::opencl_local;
        bool is_resource = is_buffer || type->isImageType() || type->isSamplerT();
        return is_resource && is_kernel(cast<Decl>(decl->getDeclContext())) ? SUBJECT_KERNEL_RESOURCE : SUBJECT_OTHER;
    }
    if (type->isArrayType() && type.getAddressSpace() == LangAS::opencl_local)
        return SUBJECT_LOCAL_ARRAY;
    if (variable->isReferenced() && !variable->hasAttr<WeakAttr>())
        return SUBJECT_ALREADY_READ;
    const Expr *value = variable->getAnyInitializer();
    bool is_constant = value && !value->isValueDependent() && value->isEvaluatable(decl->getASTContext());
    if (is_constant && type->isBooleanType())
        return SUBJECT_BOOLEAN;
    return is_constant && (type->isIntegerType() || type->isRealFloatingType()) ? SUBJECT_SCALAR : SUBJECT_OTHER;
}

// The IR generator puts off functions that no other file can call until it meets a use.
void emit_only_if_used(FunctionDecl *function)
{
    if (is_kernel(function) || !function->doesThisDeclarationHaveABody() || function->getLangOpts().CPlusPlus)
        return;
    for (FunctionDecl *declaration : function->redecls()) {
        declaration->addAttr(InternalLinkageAttr::CreateImplicit(function->getASTContext()));
        declaration->invalidateCachedLinkage();
    }
}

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

LLVMModuleRef take_module(const clang_job &job, CodeGenerator &generator)
{
    for (llvm::Function &function : *generator.GetModule())
        if (!function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
            if (const auto *decl = dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function.getName())))
                show_kernel(job, function, decl);
    return llvm::wrap(generator.ReleaseModule().release());
}

clang_annotation describe(const Decl *decl, const AnnotateAttr *attribute)
{
    StringRef text = attribute->getAnnotation();
    const auto *named = dyn_cast<NamedDecl>(decl);
    StringRef name = named && named->getIdentifier() ? named->getName() : "";
    return {text.data(), name.data(), text.size(), name.size(), classify(decl), decl->getCanonicalDecl()};
}

// Shows the job's callbacks what they ask to see.
class Watcher final : public ASTMutationListener
{
  public:
    Watcher(const clang_job &job, CompilerInstance &compiler) : job(job), compiler(compiler)
    {
    }

    void watch_tokens()
    {
        Preprocessor &preprocessor = compiler.getPreprocessor();
        annotate = {preprocessor.getIdentifierInfo("annotate"), preprocessor.getIdentifierInfo("__annotate__")};
        preprocessor.setPreprocessToken(true);
        preprocessor.setTokenWatcher([this](const Token &token) { saw_token(token); });
    }

    void saw_include(SourceLocation location, FileEntryRef file)
    {
        stop_if(job.saw_include(job.user, file.getName().str().c_str(), file.getSize()), location);
    }

    void saw_macro(const Token &name)
    {
        stop_if(job.saw_token(job.user, TOKEN_PREPROCESSED, 0), name.getLocation());
    }

    void CompletedTagDefinition(const TagDecl *tag) override
    {
        const auto *record = dyn_cast<RecordDecl>(tag);
        if (!record)
            return;
        show_new_types(record->getLocation());
        parts.clear();
        for (const FieldDecl *field : record->fields())
            parts.push_back(field->getType().getCanonicalType().getTypePtr());
        if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
            for (const CXXBaseSpecifier &base : derived->bases())
                parts.push_back(base.getType().getCanonicalType().getTypePtr());
        const Type *identity = record->getASTContext().getCanonicalTagType(record).getTypePtr();
        show_type({identity, parts.data(), parts.size(), /*is_record=*/true, 0}, record->getLocation());
    }

    void AddedCXXTemplateSpecialization(const ClassTemplateDecl *pattern,
                                        const ClassTemplateSpecializationDecl *) override
    {
        saw_specialisation(pattern);
    }
    void AddedCXXTemplateSpecialization(const VarTemplateDecl *pattern, const VarTemplateSpecializationDecl *) override
    {
        saw_specialisation(pattern);
    }
    void AddedCXXTemplateSpecialization(const FunctionTemplateDecl *pattern, const FunctionDecl *) override
    {
        saw_specialisation(pattern);
    }

    // Comes before the IR generator sees the declaration.
    void saw_declaration(Decl *decl)
    {
        for (auto [array, type] : hidden_lengths)
            array->setType(type);
        hidden_lengths.clear();
        if (has_annotations)
            show_annotations(decl);
        auto *function = dyn_cast<FunctionDecl>(decl);
        if (function && !job.emits_unused_functions)
            emit_only_if_used(function);
    }

    std::jmp_buf stopped;

  private:
    void report(const char *error, SourceLocation location)
    {
        DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
        if (error)
            diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << error;
    }

    // Clang has no way to be interrupted. Its own crash recovery also jumps out and then destroys the compiler.
    void stop_if(const char *error, SourceLocation location)
    {
        if (!error)
            return;
        report(error, compiler.getSourceManager().getExpansionLoc(location));
        std::longjmp(stopped, 1);
    }

    void saw_specialisation(const Decl *pattern)
    {
        stop_if(job.saw_specialisation(job.user), pattern->getLocation());
    }

    void show_type(const clang_type &type, SourceLocation location)
    {
        stop_if(job.saw_type(job.user, &type), location);
    }

    // Clang reports no type as it is made, but lists them all.
    void show_new_types(SourceLocation location)
    {
        const auto &types = compiler.getASTContext().getTypes();
        while (shown_types < types.size()) {
            const Type *type = types[shown_types++];
            const auto *array = dyn_cast<ArrayType>(type);
            const auto *vector = dyn_cast<VectorType>(type);
            const void *part = (array                ? array->getElementType()
                                : isa<TagType>(type) ? type->getCanonicalTypeInternal()
                                                     : type->getLocallyUnqualifiedSingleStepDesugaredType())
                                   .getTypePtr();
            if (part != type || vector)
                show_type({type, &part, part != type, /*is_record=*/false, vector ? vector->getNumElements() : 0},
                          location);
        }
    }

    void saw_token(const Token &token)
    {
        unsigned count = compiler.getPreprocessor().getTokenCount();
        bool is_parsed = std::exchange(parsed_tokens, count) != count;
        size_t length = token.isAnnotation() ? 0 : token.getLength();
        if (const char *error = job.saw_token(job.user, is_parsed ? classify(token) : TOKEN_PREPROCESSED, length))
            stop_if(error, token.getLocation());
        if (is_parsed)
            show_new_types(std::exchange(last_location, token.getLocation()));
        if (!is_parsed || token.isNot(tok::identifier))
            return;
        has_annotations = has_annotations || llvm::is_contained(annotate, token.getIdentifierInfo());
        if (has_annotations)
            for (NamedDecl *decl : compiler.getSema().IdResolver.decls(token.getIdentifierInfo()))
                hide_constant(decl);
    }

    // Clang reports no declaration within a function as it is made, so this happens as the name is about to be used.
    // It never folds a weak variable, and cannot measure an array of unknown length.
    void hide_constant(Decl *decl)
    {
        auto *variable = dyn_cast<VarDecl>(decl);
        if (!variable)
            return;
        ASTContext &context = variable->getASTContext();
        for (const auto *attribute : variable->specific_attrs<AnnotateAttr>()) {
            clang_annotation annotation = describe(variable, attribute);
            if (!job.is_variable_at_run_time(&annotation))
                continue;
            if (const ConstantArrayType *array = context.getAsConstantArrayType(variable->getType())) {
                hidden_lengths.emplace_back(variable, variable->getType());
                variable->setType(
                    context.getIncompleteArrayType(array->getElementType(), ArraySizeModifier::Normal, 0));
            } else if (annotation.subject != SUBJECT_LOCAL_ARRAY && !variable->hasAttr<WeakAttr>()) {
                variable->addAttr(WeakAttr::CreateImplicit(context));
            }
            return;
        }
    }

    void show_annotations(Decl *decl)
    {
        if (decl->hasAttr<AnnotateAttr>() && classify(decl) != SUBJECT_LOCAL_ARRAY)
            hide_constant(decl);
        for (const auto *attribute : decl->specific_attrs<AnnotateAttr>()) {
            clang_annotation annotation = describe(decl, attribute);
            report(job.saw_annotation(job.user, &annotation), attribute->getLocation());
        }
        if (const auto *function = dyn_cast<FunctionDecl>(decl))
            for (ParmVarDecl *parameter : function->parameters())
                show_annotations(parameter);
        if (const auto *pattern = dyn_cast<TemplateDecl>(decl); pattern && pattern->getTemplatedDecl())
            show_annotations(pattern->getTemplatedDecl());
        if (const auto *scope = dyn_cast<DeclContext>(decl))
            for (Decl *member : scope->decls())
                if (!isa<ParmVarDecl>(member))
                    show_annotations(member);
    }

    const clang_job &job;
    CompilerInstance &compiler;
    std::array<const IdentifierInfo *, 2> annotate{};
    std::vector<std::pair<VarDecl *, QualType>> hidden_lengths;
    std::vector<const void *> parts;
    size_t shown_types = 0;
    SourceLocation last_location; // the parser reads one token ahead
    unsigned parsed_tokens = 0;
    bool has_annotations = false;
};

class PreprocessorWatcher final : public PPCallbacks
{
  public:
    explicit PreprocessorWatcher(Watcher &watcher) : watcher(watcher)
    {
    }
    void InclusionDirective(SourceLocation hash, const Token &, StringRef, bool, CharSourceRange,
                            OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                            SrcMgr::CharacteristicKind) override
    {
        if (file)
            watcher.saw_include(hash, *file);
    }
    void EmbedDirective(SourceLocation hash, StringRef, bool, OptionalFileEntryRef file,
                        const LexEmbedParametersResult &) override
    {
        if (file)
            watcher.saw_include(hash, *file);
    }
    // A macro may expand to no tokens, and still take time.
    void MacroExpands(const Token &name, const MacroDefinition &, SourceRange, const MacroArgs *) override
    {
        watcher.saw_macro(name);
    }

  private:
    Watcher &watcher;
};

class GenerateAction final : public ASTFrontendAction
{
  public:
    GenerateAction(const clang_job &job, Watcher &watcher) : job(job), watcher(watcher)
    {
    }
    CodeGenerator *generator = nullptr;

  private:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        watcher.watch_tokens();
        compiler.getPreprocessor().addPPCallbacks(std::make_unique<PreprocessorWatcher>(watcher));
        std::unique_ptr<CodeGenerator> consumer = CreateLLVMCodeGen(compiler, file, *llvm::unwrap(job.context));
        generator = consumer.get();
        return consumer;
    }

    // Unlike Clang's own, this frees the parser and its scopes when the watcher jumps out of them.
    void ExecuteAction() override
    {
        CompilerInstance &compiler = getCompilerInstance();
        compiler.getASTContext().setASTMutationListener(&watcher);
        compiler.createSema(TU_Complete, nullptr);
        auto parser = std::make_unique<Parser>(compiler.getPreprocessor(), compiler.getSema(), false);
        if (!setjmp(watcher.stopped))
            return parse(*parser);
        compiler.getDiagnostics().setSuppressAllDiagnostics(true);
        while (parser->getCurScope() && parser->getCurScope()->getParent())
            parser->ExitScope();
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
            for (Decl *decl : group.get())
                watcher.saw_declaration(decl);
            generator->HandleTopLevelDecl(group.get());
        }
        generator->HandleTranslationUnit(parser.getActions().getASTContext());
    }

    const clang_job &job;
    Watcher &watcher;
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
LLVMModuleRef generate(const clang_job &job, CompilerInstance &compiler)
{
    Watcher watcher(job, compiler);
    GenerateAction action(job, watcher);
    FrontendInputFile input(job.main_file, compiler.getFrontendOpts().DashX);
    if (!compiler.createTarget() || !action.BeginSourceFile(compiler, input))
        return nullptr;
    llvm::consumeError(action.Execute());
    bool failed = compiler.getDiagnostics().hasErrorOccurred();
    LLVMModuleRef module = failed ? nullptr : take_module(job, *action.generator);
    action.EndSourceFile();
    return module;
}

} // namespace

bool clang_compile(const clang_job *job, LLVMModuleRef *module)
{
    CallbackStream stream(*job);
    auto compiler = std::make_unique<CompilerInstance>();
    *module = nullptr;
    if (!read_arguments(*job, compiler->getInvocation(), stream))
        return false;
    stream.enable_colors(compiler->getDiagnosticOpts().ShowColors);
    compiler->setVirtualFileSystem(file_system(*job));
    compiler->createDiagnostics(new TextDiagnosticPrinter(stream, compiler->getDiagnosticOpts()));
    *module = generate(*job, *compiler);
    bool succeeded = compiler->getDiagnosticClient().getNumErrors() == 0;
    if (compiler->getFrontendOpts().DisableFree)
        llvm::BuryPointer(std::move(compiler));
    return succeeded;
}
