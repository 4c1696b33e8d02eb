#include "frontend/type_limits.h"

#include "support/numbers.h"

enum {
    MOST_TYPE_DEPTH = 1024,
    MOST_MEMBERS = 4000000,
    MOST_LANES = 1024,
    MOST_SPECIALISATIONS = 100000,
};

const char *count_type(struct type_limits *limits, const struct clang_type *type)
{
    struct arena *arena = limits->depths.arena;
    uint32_t depth = 0;
    uint64_t members = type->is_record ? type->part_count : 0;
    for (size_t i = 0; i < type->part_count; i++) {
        depth = MAX(depth, 1 + map_get_number(&limits->depths, type->parts[i]));
        members += map_get_number(&limits->member_counts, type->parts[i]);
    }
    if (depth > MOST_TYPE_DEPTH)
        return arena_printf(arena, "a type passes the limit of %d structs, arrays and typedefs within one another",
                            MOST_TYPE_DEPTH);
    if (members > MOST_MEMBERS)
        return arena_printf(arena, "a type passes the limit of %d members, counting those of its members",
                            MOST_MEMBERS);
    if (type->lanes > MOST_LANES)
        return arena_printf(arena, "a vector passes the limit of %d components", MOST_LANES);
    map_put_number(&limits->depths, type->identity, depth);
    map_put_number(&limits->member_counts, type->identity, (uint32_t)members);
    return NULL;
}

const char *count_specialisation(struct type_limits *limits)
{
    if (++limits->specialisations <= MOST_SPECIALISATIONS)
        return NULL;
    return arena_printf(limits->depths.arena, "this passes the limit of %d template specialisations",
                        MOST_SPECIALISATIONS);
}
