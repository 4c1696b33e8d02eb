#include "bridge/transfer.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>

using namespace llvm;

LLVMMemoryBufferRef bridge_write_exact_bitcode(LLVMModuleRef module)
{
    SmallVector<char, 0> bytes;
    {
        BitcodeWriter writer(bytes);
        writer.writeModule(*unwrap(module), /*ShouldPreserveUseListOrder=*/true);
        writer.writeStrtab();
    }
    return wrap(new SmallVectorMemoryBuffer(std::move(bytes), /*RequiresNullTerminator=*/false));
}

void bridge_read_body(LLVMValueRef function)
{
    if (Error error = unwrap<Function>(function)->materialize())
        report_fatal_error(std::move(error));
}

void bridge_move_body(LLVMValueRef from, LLVMValueRef to)
{
    Function &source = *unwrap<Function>(from), &destination = *unwrap<Function>(to);
    destination.dropAllReferences();
    destination.stealArgumentListFrom(source);
    destination.splice(destination.end(), &source);
    destination.setAttributes(source.getAttributes());
    destination.copyMetadata(&source, 0);
}

void bridge_move_declaration(LLVMValueRef function, LLVMModuleRef module)
{
    unwrap<Function>(function)->removeFromParent();
    unwrap(module)->getFunctionList().push_back(unwrap<Function>(function));
}
