// Follows Clang's parse, and shows a job's callbacks what they ask to see. C++, and private to the bridge.
#ifndef ACLC_BRIDGE_CLANG_WATCHER_H
#define ACLC_BRIDGE_CLANG_WATCHER_H

#include "bridge/clang.h"

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>

#include <csetjmp>

class Watcher : public clang::ASTMutationListener
{
  public:
    // Call once the compiler has a preprocessor.
    static std::unique_ptr<Watcher> create(const clang_job &job, clang::CompilerInstance &compiler);
    // Call for each declaration at file scope, before the IR generator sees it.
    virtual void saw_declaration(clang::Decl *decl) = 0;

    // Clang has no way to be interrupted, so a callback's error jumps here. Its own crash recovery does the like.
    std::jmp_buf stopped;
};

inline bool is_kernel(const clang::Decl *decl)
{
    return llvm::isa<clang::FunctionDecl>(decl) && decl->hasAttr<clang::DeviceKernelAttr>();
}

#endif
