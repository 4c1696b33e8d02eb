// What the build step that cuts up the library and the code that loads it agree on.
#ifndef ACLC_BUILTINS_PIECE_H
#define ACLC_BUILTINS_PIECE_H

#include <stdbool.h>

// These keep the library's symbols apart from the source's, which may define any name.
#define PIECE_PREFIX "acl.piece."   // what a piece defines
#define CALLEE_PREFIX "acl.callee." // what a piece calls, to be resolved like a call in the source

struct piece {
    const char *symbol;
    const char *result; // its type, as LLVM prints it
    unsigned asked;     // bit n is set if the function asks about row n of properties.def
    unsigned answers;   // those of them that are true for this piece
    unsigned size;
    const char *bitcode;
};

#endif
