// Bifrost's own passes on LLVM IR, and its costs for LLVM's. codegen/passes.c gives their order.
#ifndef ACLC_BIFROST_CODEGEN_TUNE_TUNE_H
#define ACLC_BIFROST_CODEGEN_TUNE_TUNE_H

#include "lower/pass_table.h"

function_pass convert_ifs;
function_pass promote_arrays;
function_pass unpack_bytes;
function_pass rebuild_addresses;
function_pass hoist_common;
function_pass sink_displacements;

extern const struct pass bifrost_passes[];
extern const uint32_t bifrost_pass_count;

void tune_bifrost_costs(struct cost_model *costs);

#endif
