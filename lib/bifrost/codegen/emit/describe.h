// What a .bi file and --stats say about a program, apart from its code.
#ifndef ACLC_BIFROST_CODEGEN_DESCRIBE_H
#define ACLC_BIFROST_CODEGEN_DESCRIBE_H

#include "bifrost/codegen/passes.h"
#include "lower/program.h"

// Its data and printf formats.
void describe_module(const struct program *program, struct bi_binary *binary);
// Its name, arguments and launch requirements.
struct bi_kernel describe_kernel_interface(const struct program *program, const struct kernel *kernel);
void describe_statistics(struct bytes *text, const struct bir_function *function, const struct bi_kernel *kernel,
                         const struct spill_counts *spills);

#endif
