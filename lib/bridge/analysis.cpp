#include "bridge/analysis.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

known_bits bridge_known_bits(LLVMModuleRef module, LLVMValueRef value)
{
    KnownBits bits = computeKnownBits(unwrap(value), unwrap(module)->getDataLayout()).anyextOrTrunc(64);
    return {bits.Zero.getZExtValue(), bits.One.getZExtValue()};
}

unsigned bridge_sign_bits(LLVMModuleRef module, LLVMValueRef value)
{
    return ComputeNumSignBits(unwrap(value), unwrap(module)->getDataLayout());
}

LLVMValueRef bridge_underlying_object(LLVMValueRef pointer)
{
    return wrap(getUnderlyingObjectAggressive(unwrap(pointer)));
}

bool bridge_can_speculate(LLVMValueRef instruction)
{
    return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

bool bridge_are_identical(LLVMValueRef first, LLVMValueRef second)
{
    return unwrap<Instruction>(first)->isIdenticalTo(unwrap<Instruction>(second));
}

LLVMValueRef bridge_fold_constant(LLVMModuleRef module, LLVMValueRef constant)
{
    return wrap(ConstantFoldConstant(unwrap<Constant>(constant), unwrap(module)->getDataLayout()));
}

LLVMValueRef bridge_fold_instruction(LLVMValueRef instruction, const LLVMValueRef *operands)
{
    const auto *model = unwrap<Instruction>(instruction);
    ArrayRef constants(reinterpret_cast<Constant *const *>(operands), model->getNumOperands());
    return wrap(ConstantFoldInstOperands(model, constants, model->getDataLayout()));
}

LLVMValueRef bridge_strip_constant_offsets(LLVMModuleRef module, LLVMValueRef pointer, int64_t *offset)
{
    return wrap(GetPointerBaseWithConstantOffset(unwrap(pointer), *offset, unwrap(module)->getDataLayout()));
}

void bridge_integer_bytes(LLVMValueRef constant, uint8_t *bytes, unsigned size)
{
    StoreIntToMemory(unwrap<ConstantInt>(constant)->getValue(), bytes, size);
}

LLVMValueRef bridge_integer_of_bytes(LLVMTypeRef type, const uint8_t *bytes, unsigned size)
{
    APInt value(8 * size, 0);
    LoadIntFromMemory(value, bytes, size);
    return wrap(ConstantInt::get(unwrap(type), value.trunc(unwrap(type)->getIntegerBitWidth())));
}

void bridge_replace_initialiser(LLVMValueRef variable, LLVMValueRef initialiser)
{
    unwrap<GlobalVariable>(variable)->replaceInitializer(unwrap<Constant>(initialiser));
}

bool bridge_inline_call(LLVMValueRef call, void (*found)(void *context, LLVMValueRef call), void *context)
{
    InlineFunctionInfo info;
    if (!InlineFunction(*unwrap<CallBase>(call), info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
        return false;
    if (found)
        for (CallBase *copied : info.InlinedCallSites)
            found(context, wrap(copied));
    return true;
}

LLVMBasicBlockRef bridge_split_block_before(LLVMValueRef instruction)
{
    auto *unwrapped = unwrap<Instruction>(instruction);
    return wrap(unwrapped->getParent()->splitBasicBlockBefore(unwrapped));
}

void bridge_copy_blocks(const LLVMBasicBlockRef *blocks, unsigned count, LLVMBasicBlockRef *copies)
{
    ValueToValueMapTy mapping;
    for (unsigned i = 0; i < count; i++) {
        BasicBlock *block = unwrap(blocks[i]);
        copies[i] = wrap(CloneBasicBlock(block, mapping, "", block->getParent()));
        mapping[block] = unwrap(copies[i]);
    }
    remapInstructionsInBlocks(ArrayRef(reinterpret_cast<BasicBlock **>(copies), count), mapping);
}

void bridge_speculate_before(LLVMValueRef instruction, LLVMValueRef position)
{
    unwrap<Instruction>(instruction)->dropUBImplyingAttrsAndMetadata();
    unwrap<Instruction>(instruction)->moveBefore(unwrap<Instruction>(position)->getIterator());
}

LLVMValueRef bridge_constant_as_instruction(LLVMValueRef expression)
{
    return wrap(unwrap<ConstantExpr>(expression)->getAsInstruction());
}

void bridge_promote_accesses(LLVMValueRef *accesses, unsigned count)
{
    SmallVector<Instruction *> instructions(ArrayRef(unwrap<Instruction>(accesses, count), count));
    SSAUpdater updater;
    LoadAndStorePromoter(instructions, updater).run(instructions);
}

void bridge_merge_metadata(LLVMValueRef wide, LLVMValueRef *accesses, unsigned count)
{
    propagateMetadata(unwrap<Instruction>(wide), ArrayRef(unwrap(accesses), count));
}

void bridge_erase_accesses(LLVMValueRef *accesses, unsigned count)
{
    SmallVector<WeakTrackingVH> addresses;
    for (Value *access : ArrayRef(unwrap(accesses), count)) {
        addresses.emplace_back(getLoadStorePointerOperand(access));
        cast<Instruction>(access)->eraseFromParent();
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
}

LLVMValueRef bridge_copy_function(LLVMValueRef function)
{
    ValueToValueMapTy mapping;
    return wrap(CloneFunction(unwrap<Function>(function), mapping));
}

void bridge_take_name(LLVMValueRef value, LLVMValueRef from)
{
    unwrap(value)->takeName(unwrap(from));
}

void bridge_delete_body(LLVMValueRef function)
{
    unwrap<Function>(function)->deleteBody();
    unwrap<Function>(function)->setComdat(nullptr);
    unwrap<Function>(function)->removeDeadConstantUsers();
}

void bridge_remove_unreachable_blocks(LLVMValueRef function)
{
    EliminateUnreachableBlocks(*unwrap<Function>(function));
}
