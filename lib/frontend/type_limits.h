// Bounds the types that a source builds. Each declaration can deepen or double the last, so tokens do not show their
// cost, and Clang walks them by recursion.
#ifndef ACLC_FRONTEND_TYPE_LIMITS_H
#define ACLC_FRONTEND_TYPE_LIMITS_H

#include "bridge/clang.h"
#include "support/map.h"

// Set the maps' arenas, and leave the rest zero.
struct type_limits {
    struct map depths, member_counts; // by identity
    unsigned specialisations;
};

// These return null, or a message that names the limit passed.
const char *count_type(struct type_limits *limits, const struct clang_type *type);
const char *count_specialisation(struct type_limits *limits);

#endif
