// Operations that one unit lacks, as the other would do them. The scheduler picks whichever unit is free.
#ifndef ACLC_BIFROST_CODEGEN_TWINS_H
#define ACLC_BIFROST_CODEGEN_TWINS_H

#include "bifrost/bir/bir.h"

// Turns `instr` into the same computation for the unit that cannot run it, or returns false. No value is added to those
// that it reads.
bool bir_become_twin(struct bir_instr *instr);

#endif
