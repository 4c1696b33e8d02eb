// The aclspv_ attributes, which are written as __attribute__((annotate("aclspv_set(1)"))).
#ifndef ACLC_FRONTEND_ATTRIBUTES_H
#define ACLC_FRONTEND_ATTRIBUTES_H

#include "frontend/frontend.h"
#include "support/map.h"

enum attribute_kind { ATTRIBUTE_SET, ATTRIBUTE_SPEC_ID, ATTRIBUTE_WORK_GROUP_SIZE, ATTRIBUTE_FOREIGN };

struct attribute {
    enum attribute_kind kind;
    uint32_t values[3];
    enum clang_subject subject;
    const char *name; // of the declaration
    unsigned input;
};

// Starts zeroed.
struct attributes {
    struct map by_spec_id; // over all inputs

    // Of the current input
    unsigned input;
    struct map by_declaration;
    VECTOR(uint32_t) spec_ids;
};

// Call before each input.
void start_attributes(struct attributes *attributes, struct arena *arena);

// Returns null, or what is wrong with the annotation. Other tools' annotations are ignored.
const char *add_attribute(struct attributes *attributes, const struct clang_annotation *annotation);
bool is_specialisation(const struct clang_annotation *annotation);

// These give null if there is none.
const struct attribute *attribute_of(const struct attributes *attributes, const void *declaration);
const struct attribute *specialisation_written_as(const struct attributes *attributes, const char *text, size_t length);

#endif
