// Bifrost's own passes on LLVM IR, and its costs for LLVM's. codegen/passes.c gives their order.
#ifndef ACLC_BIFROST_CODEGEN_TUNE_TUNE_H
#define ACLC_BIFROST_CODEGEN_TUNE_TUNE_H

#include "lower/pass_table.h"

function_pass convert_ifs;
function_pass promote_arrays;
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

// costs.c
void tune_bifrost_costs(struct cost_model *costs);
// About how many machine instructions these become.
unsigned estimate_size(LLVMValueRef instruction);
unsigned estimate_loop_size(const struct loop_summary *loop);

#endif
