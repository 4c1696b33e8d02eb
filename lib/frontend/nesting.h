// Bounds the depth of the syntax tree, and the work of making it, from the tokens alone: before Clang recurses.
#ifndef ACLC_FRONTEND_NESTING_H
#define ACLC_FRONTEND_NESTING_H

#include "frontend/frontend.h"

// What lies between one pair of brackets. A part is a statement, a declaration or an item of an initialiser.
struct nesting_level {
    uint32_t outer_depth;    // of the tree above the bracket
    uint32_t nodes;          // operators and keywords in this part, any of which may be a parent of the rest
    uint32_t deepest_inner;  // the deepest tree between brackets in this part
    uint32_t deepest_part;   // of those that are finished
    uint32_t unfinished_dos; // that wait for their `while`
    uint32_t designated;     // elements up to the highest designator so far
    bool is_initialiser;     // or the body of an enum
};

// Set `arena` and `stack_base`, and leave the rest zero.
struct nesting {
    struct arena *arena;
    uintptr_t stack_base;
    struct nesting_level level;
    struct nesting_level closed; // the last to end
    VECTOR(struct nesting_level) outer_levels;
    enum clang_token previous;
    bool is_enum_head; // the last tokens were `enum`, and perhaps a name
    uint32_t preprocessed_tokens, parsed_tokens;
    uint64_t designated_elements;
};

// These return null, or a message that names the limit passed.
const char *count_token(struct nesting *nesting, enum clang_token token, size_t length);
// Call after the token that follows the designated value.
const char *count_designators(struct nesting *nesting, const struct clang_index_range *ranges, size_t count);

#endif
