#include "bridge/clang_watcher.h"

#include "bridge/clang_overloads.h"

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace
{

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

clang_annotation describe(const Decl *decl, const AnnotateAttr *attribute)
{
    StringRef text = attribute->getAnnotation();
    const auto *named = dyn_cast<NamedDecl>(decl);
    StringRef name = named && named->getIdentifier() ? named->getName() : "";
    return {text.data(), name.data(), text.size(), name.size(), classify(decl), decl->getCanonicalDecl()};
}

class JobWatcher final : public Watcher
{
  public:
    JobWatcher(const clang_job &job, CompilerInstance &compiler) : job(job), compiler(compiler)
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

    void AddedVisibleDecl(const DeclContext *scope, const Decl *decl) override
    {
        if (scope->isTranslationUnit() && compiler.hasSema())
            overloads.saw_global(compiler.getSema(), *cast<NamedDecl>(decl));
    }

    void saw_designators(const DesignatedInitExpr &expression)
    {
        const ASTContext &context = compiler.getASTContext();
        auto index = [&](const Expr *value) {
            return value->isValueDependent() ? 0 : value->EvaluateKnownConstInt(context).getLimitedValue(UINT32_MAX);
        };
        ranges.clear();
        for (const auto &step : expression.designators())
            if (step.isArrayDesignator())
                ranges.push_back({index(expression.getArrayIndex(step)), index(expression.getArrayIndex(step))});
            else if (step.isArrayRangeDesignator())
                ranges.push_back(
                    {index(expression.getArrayRangeStart(step)), index(expression.getArrayRangeEnd(step))});
        stop_if(job.saw_designators(job.user, ranges.data(), ranges.size()), expression.getBeginLoc());
    }

    void saw_declaration(Decl *decl) override
    {
        overloads.leave_function(compiler.getSema());
        for (auto [array, type] : hidden_lengths)
            array->setType(type);
        hidden_lengths.clear();
        if (has_annotations)
            show_annotations(decl);
        auto *function = dyn_cast<FunctionDecl>(decl);
        if (function && !job.emits_unused_functions)
            emit_only_if_used(function);
    }

  private:
    void report(const char *error, SourceLocation location)
    {
        DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
        if (error)
            diagnostics.Report(location, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << error;
    }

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
        overloads.saw_name(compiler.getSema(), token.getIdentifierInfo());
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
    BuiltinOverloads overloads;
    std::vector<clang_index_range> ranges;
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
    explicit PreprocessorWatcher(JobWatcher &watcher) : watcher(watcher)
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
    JobWatcher &watcher;
};

} // namespace

std::unique_ptr<Watcher> Watcher::create(const clang_job &job, CompilerInstance &compiler)
{
    auto watcher = std::make_unique<JobWatcher>(job, compiler);
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<PreprocessorWatcher>(*watcher));
    compiler.getASTContext().setASTMutationListener(watcher.get());
    return watcher;
}

// Clang tells no listener of a designator before it makes room for every element up to it. So the linker sends its
// calls of Sema::ActOnDesignatedInitializer through here.
using DesignatorAction = ExprResult(Sema *, Designation &, SourceLocation, bool, ExprResult);
DesignatorAction clang_designator_action __asm__("__real_" DESIGNATOR_ACTION);
DesignatorAction watched_designator_action __asm__("__wrap_" DESIGNATOR_ACTION);

ExprResult watched_designator_action(Sema *sema, Designation &steps, SourceLocation equals, bool is_gnu,
                                     ExprResult value)
{
    ExprResult result = clang_designator_action(sema, steps, equals, is_gnu, value);
    if (const auto *expression = dyn_cast_or_null<DesignatedInitExpr>(result.get()))
        static_cast<JobWatcher *>(sema->Context.getASTMutationListener())->saw_designators(*expression);
    return result;
}
