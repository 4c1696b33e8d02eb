// Reads and checks the attributes' text. A declaration has at most one, and a specialisation id belongs to one
// variable.
#include "frontend/attributes.h"

#include "support/numbers.h"

#include <string.h>

#define PREFIX "aclspv_"

static const struct form {
    const char *name;
    const char *operands;
    unsigned count;
    uint32_t least, most;
    unsigned subjects; // bit n is set if it applies to clang_subject n
    const char *subject_names;
} forms[] = {
    [ATTRIBUTE_SET] = {PREFIX "set", "N", 1, 0, 255, 1 << SUBJECT_KERNEL_RESOURCE,
                       "a kernel's buffer, image or sampler argument"},
    [ATTRIBUTE_SPEC_ID] = {PREFIX "specid", "N", 1, 0, INT32_MAX,
                           1 << SUBJECT_SCALAR | 1 << SUBJECT_BOOLEAN | 1 << SUBJECT_LOCAL_ARRAY,
                           "a scalar variable with a constant initialiser, or a local array"},
    [ATTRIBUTE_WORK_GROUP_SIZE] = {PREFIX "wrkgroup_size", "X, Y, Z", 3, 1, INT32_MAX, 1 << SUBJECT_KERNEL, "a kernel"},
};

struct cursor {
    const char *next, *end;
};

static void skip_spaces(struct cursor *cursor)
{
    while (cursor->next < cursor->end && (*cursor->next == ' ' || *cursor->next == '\t'))
        cursor->next++;
}

static bool take(struct cursor *cursor, const char *text)
{
    skip_spaces(cursor);
    size_t length = strlen(text);
    if ((size_t)(cursor->end - cursor->next) < length || memcmp(cursor->next, text, length) != 0)
        return false;
    cursor->next += length;
    return true;
}

static bool take_number(struct cursor *cursor, const struct form *form, uint32_t *number)
{
    skip_spaces(cursor);
    const char *start = cursor->next;
    uint64_t value = 0;
    while (cursor->next < cursor->end && *cursor->next >= '0' && *cursor->next <= '9' && value <= form->most)
        value = value * 10 + (uint64_t)(*cursor->next++ - '0');
    *number = (uint32_t)value;
    return cursor->next > start && value >= form->least && value <= form->most;
}

static bool take_operands(struct cursor *cursor, struct attribute *attribute)
{
    const struct form *form = &forms[attribute->kind];
    for (unsigned i = 0; i < form->count; i++)
        if (!take(cursor, i ? "," : "(") || !take_number(cursor, form, &attribute->values[i]))
            return false;
    bool is_closed = take(cursor, ")");
    skip_spaces(cursor);
    return is_closed && cursor->next == cursor->end;
}

static enum attribute_kind take_name(struct cursor *cursor)
{
    enum attribute_kind kind = 0;
    while (kind < ATTRIBUTE_FOREIGN && !take(cursor, forms[kind].name))
        kind++;
    return kind;
}

static const void *spec_id_key(uint32_t id)
{
    return (const void *)((uintptr_t)id + 1);
}

static const char *record(struct attributes *attributes, const void *declaration, const struct attribute *attribute)
{
    struct arena *arena = attributes->by_declaration.arena;
    const struct attribute *earlier = attribute_of(attributes, declaration);
    if (earlier) {
        bool is_same = memcmp(earlier->values, attribute->values, sizeof attribute->values) == 0;
        return is_same ? NULL
                       : arena_printf(arena, "'%s' is given twice, with different values", forms[attribute->kind].name);
    }
    struct attribute *kept = arena_copy(arena, attribute, sizeof *attribute);
    map_put(&attributes->by_declaration, declaration, kept);
    if (attribute->kind != ATTRIBUTE_SPEC_ID)
        return NULL;
    // Two inputs may include the same declaration.
    const struct attribute *owner = map_get(&attributes->by_spec_id, spec_id_key(attribute->values[0]));
    if (owner && (owner->input == attribute->input || strcmp(owner->name, attribute->name) != 0))
        return arena_printf(arena, "specialisation id %u already belongs to '%s'", attribute->values[0], owner->name);
    map_put(&attributes->by_spec_id, spec_id_key(attribute->values[0]), kept);
    vector_push(arena, &attributes->spec_ids, attribute->values[0]);
    return NULL;
}

void start_attributes(struct attributes *attributes, struct arena *arena)
{
    *attributes = (struct attributes){
        .by_spec_id = attributes->by_spec_id, .input = attributes->input + 1, .by_declaration.arena = arena};
    attributes->by_spec_id.arena = arena;
}

const char *add_attribute(struct attributes *attributes, const struct clang_annotation *annotation)
{
    struct arena *arena = attributes->by_declaration.arena;
    struct cursor cursor = {annotation->text, annotation->text + annotation->length};
    struct attribute attribute = {.kind = take_name(&cursor), .subject = annotation->subject};
    if (attribute.kind == ATTRIBUTE_FOREIGN) {
        if (!take(&cursor, PREFIX))
            return NULL;
        return arena_printf(
            arena, "unsupported attribute '%.*s'; there are aclspv_set, aclspv_specid and aclspv_wrkgroup_size",
            (int)annotation->length, annotation->text);
    }
    const struct form *form = &forms[attribute.kind];
    if (!take_operands(&cursor, &attribute))
        return arena_printf(arena, "malformed attribute '%.*s'; write %s(%s), in decimal from %u to %u",
                            (int)annotation->length, annotation->text, form->name, form->operands, form->least,
                            form->most);
    if (attribute.kind == ATTRIBUTE_SPEC_ID && annotation->subject == SUBJECT_ALREADY_READ)
        return "'aclspv_specid' applies only to a scalar variable with a constant initialiser, outside classes, and "
               "must come before its first use";
    if (!(form->subjects >> annotation->subject & 1))
        return arena_printf(arena, "'%s' applies only to %s", form->name, form->subject_names);
    attribute.name = arena_string(arena, annotation->name, annotation->name_length);
    attribute.input = attributes->input;
    return record(attributes, annotation->declaration, &attribute);
}

bool is_specialisation(const struct clang_annotation *annotation)
{
    struct cursor cursor = {annotation->text, annotation->text + annotation->length};
    return take_name(&cursor) == ATTRIBUTE_SPEC_ID && forms[ATTRIBUTE_SPEC_ID].subjects >> annotation->subject & 1;
}

const struct attribute *attribute_of(const struct attributes *attributes, const void *declaration)
{
    return map_get(&attributes->by_declaration, declaration);
}

const struct attribute *specialisation_written_as(const struct attributes *attributes, const char *text, size_t length)
{
    struct cursor cursor = {text, text + length};
    struct attribute attribute = {.kind = take_name(&cursor)};
    if (attribute.kind != ATTRIBUTE_SPEC_ID || !take_operands(&cursor, &attribute))
        return NULL;
    return map_get(&attributes->by_spec_id, spec_id_key(attribute.values[0]));
}
