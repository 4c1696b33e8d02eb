// The hardware's rules, as far as they can be checked without running the code. docs/simulator.md lists them.
#ifndef ACLC_BIFROST_ISA_RULES_H
#define ACLC_BIFROST_ISA_RULES_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/program.h"

// What a program is launched with.
struct bi_launch_state {
    const struct bi_gpu *gpu;
    unsigned register_count, push_words;
    bool has_barrier;
    bool takes_stored_code; // aclbi 0.1 emitted WMASK for every GPU, and its files must still run
};

// Reports the first broken rule, on any path. It also links the program's clauses.
bool bi_check_program(struct bi_program *program, const struct bi_launch_state *state);

// Checks the code of `kernel` against its launch state, on every path. Reports the first broken rule, as
// "kernel NAME, clause_N: H23: ...".
bool bi_check_kernel(const struct bi_gpu *gpu, const struct bi_kernel *kernel, bool takes_stored_code,
                     struct diagnostics *diagnostics);

#endif
