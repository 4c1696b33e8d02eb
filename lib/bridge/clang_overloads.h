// Clang declares a builtin only when nothing else has its name, so a program's own `int mix(int, int, int)` would take
// the calls with floats too. This declares the builtins beside such a function. C++, and private to the bridge.
#ifndef ACLC_BRIDGE_CLANG_OVERLOADS_H
#define ACLC_BRIDGE_CLANG_OVERLOADS_H

#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

class BuiltinOverloads
{
  public:
    void saw_global(clang::Sema &sema, const clang::NamedDecl &decl)
    {
        const clang::FunctionDecl *function = decl.getUnderlyingDecl()->getAsFunction();
        clang::IdentifierInfo *name = decl.getIdentifier();
        if (!function || function->isImplicit() || !name || name->getBuiltinID() || decl.isLocalExternDecl())
            return;
        clang::LookupResult found(sema, name, decl.getLocation(), clang::Sema::LookupOrdinaryName);
        found.suppressDiagnostics();
        if (!families.contains(name) && sema.LookupBuiltin(found))
            families[name].builtins.assign(found.begin(), found.end());
        // A function with a builtin's own parameters takes its place.
        if (auto family = families.find(name); family != families.end())
            llvm::erase_if(family->second.builtins, [&](clang::NamedDecl *builtin) {
                return !function->isTemplated() &&
                       llvm::equal(function->parameters(), builtin->getAsFunction()->parameters(),
                                   [&](const clang::ParmVarDecl *own, const clang::ParmVarDecl *other) {
                                       return sema.Context.hasSameUnqualifiedType(own->getType(), other->getType());
                                   });
            });
    }

    // C calls functions only from within one. Elsewhere the builtins stay away, so that no declaration can conflict.
    void saw_name(clang::Sema &sema, const clang::IdentifierInfo *name)
    {
        auto family = families.find(name);
        bool is_cxx = sema.getLangOpts().CPlusPlus;
        if (family == families.end() || family->second.is_declared || (!is_cxx && sema.CurContext->isFileContext()))
            return;
        family->second.is_declared = true;
        for (clang::NamedDecl *builtin : family->second.builtins) {
            if (is_cxx)
                sema.Context.getTranslationUnitDecl()->makeDeclVisibleInContext(builtin);
            else if (sema.IdResolver.tryAddTopLevelDecl(builtin, name))
                declared_in_function.push_back(builtin);
        }
    }

    void leave_function(clang::Sema &sema)
    {
        for (clang::NamedDecl *builtin : std::exchange(declared_in_function, {})) {
            sema.IdResolver.RemoveDecl(builtin);
            families[builtin->getIdentifier()].is_declared = false;
        }
    }

  private:
    struct Family {
        std::vector<clang::NamedDecl *> builtins;
        bool is_declared = false;
    };
    llvm::DenseMap<const clang::IdentifierInfo *, Family> families; // of the builtins that the program overloads
    std::vector<clang::NamedDecl *> declared_in_function;
};

#endif
