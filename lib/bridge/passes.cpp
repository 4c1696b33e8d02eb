#include "bridge/passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/IVUsers.h>
#include <llvm/Analysis/LastRunTrackingAnalysis.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/MemoryDependenceAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/GVN.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/InferAlignment.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopDeletion.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopStrengthReduce.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimpleLoopUnswitch.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace
{

loop_summary summarise(pass_runner *runner, Loop *loop)
{
    return {reinterpret_cast<const LLVMBasicBlockRef *>(loop->getBlocks().data()), loop->getNumBlocks(),
            wrap(loop->getLoopPreheader()), loop->isInnermost(), runner};
}

// Puts LLVM's questions about the target to a cost_model.
class Costs final : public TargetTransformInfoImplCRTPBase<Costs>
{
    const cost_model &model;
    pass_runner *runner;

  public:
    Costs(const DataLayout &layout, const cost_model &model, pass_runner *runner)
        : TargetTransformInfoImplCRTPBase(layout), model(model), runner(runner)
    {
    }

    bool hasBranchDivergence(const Function * /*function*/) const override
    {
        return true;
    }

    bool isLoweredToCall(const Function *function) const override
    {
        return !function->isDeclaration();
    }

    unsigned getNumberOfRegisters(unsigned /*class*/) const override
    {
        return model.register_count;
    }

    InstructionCost getBranchMispredictPenalty() const override
    {
        return model.branch_cost;
    }

    bool isLegalAddImmediate(int64_t /*value*/) const override
    {
        return true;
    }

    bool isLegalICmpImmediate(int64_t /*value*/) const override
    {
        return true;
    }

    bool isLegalAddressingMode(Type * /*type*/, GlobalValue *global, int64_t offset, bool hasBase, int64_t scale,
                               unsigned /*space*/, Instruction * /*access*/ = nullptr,
                               int64_t /*scalable*/ = 0) const override
    {
        return model.is_free_address(model.context, hasBase || global, offset, scale);
    }

    bool isLSRCostLess(const TTI::LSRCost &a, const TTI::LSRCost &b) const override
    {
        auto convert = [](const TTI::LSRCost &cost) -> induction_cost {
            return {cost.Insns, cost.NumRegs, cost.AddRecCost, cost.NumIVMuls, cost.NumBaseAdds, cost.SetupCost};
        };
        induction_cost first = convert(a), second = convert(b);
        return model.is_cheaper_induction(model.context, &first, &second);
    }

    void getUnrollingPreferences(Loop *loop, ScalarEvolution & /*evolution*/, TTI::UnrollingPreferences &preferences,
                                 OptimizationRemarkEmitter * /*remarks*/) const override
    {
        loop_summary summary = summarise(runner, loop);
        unroll_limits limits = model.unroll_limits(model.context, &summary);
        preferences.Threshold = limits.full_size;
        preferences.PartialThreshold = limits.partial_size;
        preferences.MaxCount = preferences.DefaultUnrollRuntimeCount = limits.partial_count;
        preferences.Partial = limits.partial_count > 1;
        preferences.Runtime = limits.allow_remainder_loop;
        preferences.AllowExpensiveTripCount = limits.allow_costly_trip_count;
    }

    void getPeelingPreferences(Loop * /*loop*/, ScalarEvolution & /*evolution*/,
                               TTI::PeelingPreferences &preferences) const override
    {
        preferences.AllowPeeling = false;
    }
};

// Puts LLVM's questions about aliasing between address spaces to a cost_model.
struct SpaceAliasing : AnalysisInfoMixin<SpaceAliasing> {
    struct Result : AAResultBase {
        const cost_model &model;

        explicit Result(const cost_model &model) : model(model)
        {
        }

        static unsigned spaceOf(const MemoryLocation &location)
        {
            return location.Ptr->getType()->getPointerAddressSpace();
        }

        AliasResult alias(const MemoryLocation &a, const MemoryLocation &b, AAQueryInfo & /*query*/,
                          const Instruction * /*position*/) const
        {
            bool pointers = a.Ptr->getType()->isPointerTy() && b.Ptr->getType()->isPointerTy();
            return !pointers || model.spaces_may_alias(spaceOf(a), spaceOf(b)) ? AliasResult::MayAlias
                                                                               : AliasResult::NoAlias;
        }

        ModRefInfo getModRefInfoMask(const MemoryLocation &location, AAQueryInfo & /*query*/, bool /*locals*/) const
        {
            return spaceOf(location) == model.constant_space ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
        }

        static bool invalidate(Function & /*function*/, const PreservedAnalyses & /*preserved*/,
                               FunctionAnalysisManager::Invalidator & /*invalidator*/)
        {
            return false;
        }
    };

    static AnalysisKey Key;
    const cost_model &model;

    explicit SpaceAliasing(const cost_model &model) : model(model)
    {
    }

    Result run(Function & /*function*/, FunctionAnalysisManager & /*manager*/) const
    {
        return Result(model);
    }
};

AnalysisKey SpaceAliasing::Key;

// Strength reduction, of the loops that a cost_model chooses.
struct ChosenLoopReduction : PassInfoMixin<ChosenLoopReduction> {
    const cost_model &model;

    explicit ChosenLoopReduction(const cost_model &model) : model(model)
    {
    }

    PreservedAnalyses run(Loop &loop, LoopAnalysisManager &manager, LoopStandardAnalysisResults &results,
                          LPMUpdater &updater) const
    {
        loop_summary summary = summarise(nullptr, &loop);
        return model.is_worth_reducing(&summary) ? LoopStrengthReducePass().run(loop, manager, results, updater)
                                                 : PreservedAnalyses::all();
    }
};

template <typename... Analyses, typename Manager> void registerAnalyses(Manager &manager)
{
    (manager.registerPass([] { return Analyses(); }), ...);
}

} // namespace

struct pass_runner {
    cost_model model;
    TargetLibraryInfoImpl library;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    ModuleAnalysisManager modules;

    pass_runner(const Module &module, const cost_model &costs) : model(costs), library(module.getTargetTriple())
    {
    }

    template <typename Analysis> typename Analysis::Result &analyse(LLVMBasicBlockRef block)
    {
        return functions.getResult<Analysis>(*unwrap(block)->getParent());
    }

    const SCEVAddRecExpr *recurrenceOf(LLVMValueRef pointer, LLVMBasicBlockRef header)
    {
        const auto *found = dyn_cast<SCEVAddRecExpr>(analyse<ScalarEvolutionAnalysis>(header).getSCEV(unwrap(pointer)));
        return found && found->isAffine() && found->getLoop()->getHeader() == unwrap(header) ? found : nullptr;
    }

    PreservedAnalyses run(Function &function, llvm_pass pass)
    {
        switch (pass) {
#define FUNCTION_PASS(id, name, constructor)                                                                           \
    case PASS_##id: return (constructor).run(function, functions);
#define LOOP_PASS(id, name, constructor, usesMemorySSA)                                                                \
    case PASS_##id: return createFunctionToLoopPassAdaptor(constructor, usesMemorySSA).run(function, functions);
#include "bridge/passes.def"
        default: return PreservedAnalyses::all();
        }
    }
};

pass_runner *bridge_create_pass_runner(LLVMModuleRef module, const cost_model *costs)
{
    auto *runner = new pass_runner(*unwrap(module), *costs);
    runner->library.disableAllFunctions();

    registerAnalyses<PassInstrumentationAnalysis, IVUsersAnalysis, ShouldRunExtraSimpleLoopUnswitch>(runner->loops);
    registerAnalyses<PassInstrumentationAnalysis, ProfileSummaryAnalysis, GlobalsAA>(runner->modules);
    registerAnalyses<PassInstrumentationAnalysis, AssumptionAnalysis, BasicAA, BlockFrequencyAnalysis,
                     BranchProbabilityAnalysis, DemandedBitsAnalysis, DominatorTreeAnalysis, LastRunTrackingAnalysis,
                     LazyValueAnalysis, LoopAnalysis, MemoryDependenceAnalysis, MemorySSAAnalysis,
                     OptimizationRemarkEmitterAnalysis, PostDominatorTreeAnalysis, ScalarEvolutionAnalysis,
                     ScopedNoAliasAA>(runner->functions);
    runner->loops.registerPass([=] { return FunctionAnalysisManagerLoopProxy(runner->functions); });
    runner->functions.registerPass([=] { return LoopAnalysisManagerFunctionProxy(runner->loops); });
    runner->functions.registerPass([=] { return ModuleAnalysisManagerFunctionProxy(runner->modules); });
    runner->functions.registerPass([=] { return TargetLibraryAnalysis(runner->library); });
    runner->functions.registerPass([=] { return SpaceAliasing(runner->model); });
    runner->functions.registerPass([=] {
        return TargetIRAnalysis([=](const Function &function) {
            return TargetTransformInfo(std::make_unique<Costs>(function.getDataLayout(), runner->model, runner));
        });
    });
    runner->functions.registerPass([] {
        AAManager aliasing;
        aliasing.registerFunctionAnalysis<SpaceAliasing>();
        aliasing.registerFunctionAnalysis<BasicAA>();
        aliasing.registerFunctionAnalysis<ScopedNoAliasAA>();
        return aliasing;
    });
    return runner;
}

bool bridge_set_llvm_option(const char *name, const char *value)
{
    cl::Option *option = cl::getRegisteredOptions().lookup(name);
    return option && !option->addOccurrence(0, name, value);
}

void bridge_dispose_pass_runner(pass_runner *runner)
{
    delete runner;
}

bool bridge_run_pass(pass_runner *runner, LLVMValueRef function, llvm_pass pass)
{
    Function &unwrapped = *unwrap<Function>(function);
    PreservedAnalyses preserved = runner->run(unwrapped, pass);
    runner->functions.invalidate(unwrapped, preserved);
    return !preserved.areAllPreserved();
}

void bridge_forget_analyses(pass_runner *runner)
{
    runner->loops.clear();
    runner->functions.clear();
}

const char *bridge_pass_name(llvm_pass pass)
{
    static const char *const names[] = {
        "",
#define FUNCTION_PASS(id, name, ...) name,
#define LOOP_PASS(id, name, ...) name,
#include "bridge/passes.def"
    };
    return names[pass];
}

void bridge_visit_loops(pass_runner *runner, LLVMValueRef function,
                        void (*visit)(void *context, const loop_summary *loop), void *context)
{
    LLVMBasicBlockRef entry = wrap(&unwrap<Function>(function)->getEntryBlock());
    for (Loop *loop : runner->analyse<LoopAnalysis>(entry).getLoopsInPreorder()) {
        loop_summary summary = summarise(runner, loop);
        visit(context, &summary);
    }
}

unsigned bridge_trip_count(pass_runner *runner, LLVMBasicBlockRef header, bool may_leave_sooner)
{
    const Loop *loop = runner->analyse<LoopAnalysis>(header).getLoopFor(unwrap(header));
    ScalarEvolution &evolution = runner->analyse<ScalarEvolutionAnalysis>(header);
    return may_leave_sooner ? evolution.getSmallConstantMaxTripCount(loop) : evolution.getSmallConstantTripCount(loop);
}

unsigned bridge_loop_depth(pass_runner *runner, LLVMBasicBlockRef block)
{
    return runner->analyse<LoopAnalysis>(block).getLoopDepth(unwrap(block));
}

bool bridge_dominates(pass_runner *runner, LLVMBasicBlockRef first, LLVMBasicBlockRef second)
{
    return runner->analyse<DominatorTreeAnalysis>(first).dominates(unwrap(first), unwrap(second));
}

bool bridge_can_reorder(pass_runner *runner, LLVMValueRef access, LLVMValueRef other)
{
    auto *moved = unwrap<Instruction>(access), *fixed = unwrap<Instruction>(other);
    ModRefInfo effect =
        runner->analyse<AAManager>(wrap(moved->getParent())).getModRefInfo(fixed, MemoryLocation::get(moved));
    return isGuaranteedToTransferExecutionToSuccessor(fixed) &&
           !(isa<LoadInst>(moved) ? isModSet(effect) : isModOrRefSet(effect));
}

// The loops are not told of the new blocks. Those lie outside the loop and all that come after it, so none is misled.
void bridge_add_loop_entries_and_exits(pass_runner *runner, LLVMValueRef function)
{
    for (Loop *loop : runner->functions.getResult<LoopAnalysis>(*unwrap<Function>(function)).getLoopsInPreorder()) {
        if (!loop->getLoopPreheader())
            InsertPreheaderForLoop(loop, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
        formDedicatedExitBlocks(loop, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
    }
    bridge_forget_analyses(runner);
}

bool bridge_constant_stride(pass_runner *runner, LLVMValueRef pointer, LLVMBasicBlockRef header, int64_t *stride)
{
    const SCEVAddRecExpr *recurrence = runner->recurrenceOf(pointer, header);
    const auto *step = recurrence ? dyn_cast<SCEVConstant>(recurrence->getOperand(1)) : nullptr;
    if (step)
        *stride = step->getAPInt().getSExtValue();
    return step;
}

bool bridge_expand_recurrence(pass_runner *runner, LLVMValueRef pointer, LLVMBasicBlockRef header,
                              recurrence *recurrence)
{
    const SCEVAddRecExpr *found = runner->recurrenceOf(pointer, header);
    if (!found)
        return false;
    ScalarEvolution &evolution = runner->analyse<ScalarEvolutionAnalysis>(header);
    SCEVExpander expander(evolution, "");
    Instruction *position = found->getLoop()->getLoopPreheader()->getTerminator();
    const SCEV *parts[] = {evolution.getPointerBase(found), evolution.removePointerBase(found->getStart()),
                           found->getOperand(1)};
    if (!all_of(parts, [&](const SCEV *part) { return expander.isSafeToExpandAt(part, position); }))
        return false;
    auto expand = [&](const SCEV *part) { return wrap(expander.expandCodeFor(part, part->getType(), position)); };
    *recurrence = {expand(parts[0]), expand(parts[1]), expand(parts[2])};
    return true;
}
