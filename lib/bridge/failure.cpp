#include "bridge/failure.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm/Support/ErrorHandling.h>

void set_llvm_failure_handler(void (*handler)(const char *reason))
{
    LLVMInstallFatalErrorHandler(handler);
    llvm::install_bad_alloc_error_handler(
        [](void *user, const char *, bool) { reinterpret_cast<decltype(handler)>(user)("out of memory"); },
        reinterpret_cast<void *>(handler));
    llvm::install_out_of_memory_new_handler();
}
