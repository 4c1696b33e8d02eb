// Bifrost's own passes on LLVM IR, and its costs for LLVM's. codegen/passes.c gives their order.
#ifndef ACLC_BIFROST_CODEGEN_TUNE_TUNE_H
#define ACLC_BIFROST_CODEGEN_TUNE_TUNE_H

#include "lower/pass_table.h"

function_pass convert_ifs;
function_pass multiply_fixed_point;
function_pass promote_arrays;
function_pass peel_for_alignment;
function_pass version_alignment;
function_pass bypass_division;
function_pass unpack_bytes;
function_pass pack_lanes;
function_pass merge_counters;
function_pass rebuild_addresses;
function_pass hoist_common;
function_pass sink_displacements;

extern const struct pass bifrost_passes[];
extern const uint32_t bifrost_pass_count;

// sink_displacements.c
bool adds_constant(LLVMValueRef value);

// costs.c
// A loop whose accesses would merge is unrolled this many times, if its body has at most this many instructions.
enum { MERGING_COUNT = 4, LARGEST_MERGING_BODY = 160 };
// Whether a load or a store could merge with itself in the loop's next iteration.
bool adjoins_next_iteration(const struct program *program, const struct loop_summary *loop, LLVMValueRef access);
void tune_bifrost_costs(struct cost_model *costs);
// About how many machine instructions these become.
unsigned estimate_size(LLVMValueRef instruction);
unsigned estimate_loop_size(const struct loop_summary *loop);

#endif
