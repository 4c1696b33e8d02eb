// The one port through which a tuple reads uniforms and literals, 64 bits at a time.
//
// The push buffer's layout is ours, and any word may be in it many times. So whenever a tuple wants two uniforms, or a
// uniform and a literal, that pair gets an entry of its own while there is room.
#ifndef ACLC_BIFROST_CODEGEN_FAU_H
#define ACLC_BIFROST_CODEGEN_FAU_H

#include "bifrost/bir/bir.h"

// Each has a place in the push buffer. The rest of the buffer is for pairs, and further uniforms are loaded.
#define FAU_MAX_UNIFORM_WORDS 96

struct fau_use {
    struct bir_pair pair;
    uint8_t count; // of different words, not counting a branch's target; 3 stands for any more than two
    bool has_uniform, has_special;
    bool must_embed; // only the clause's own constants will do
    bool has_target;
};

bool fau_supplies(const struct bir_instr *instr, enum bi_unit unit, struct bir_operand source);
struct fau_use fau_use_of(const struct bir_instr *instr, enum bi_unit unit);
void fau_use_add(struct fau_use *use, const struct fau_use *other);
// Whether one tuple could read all this, given a push entry if it has a uniform.
bool fau_use_fits(const struct fau_use *use);

// The entry of function->pairs that has the words, or -1.
int fau_find_pair(const struct bir_function *function, const struct fau_use *use);
bool fau_can_push(const struct bir_function *function, const struct fau_use *use);
void fau_reserve_push(struct bir_function *function, const struct fau_use *use);

#endif
