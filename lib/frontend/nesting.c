// A chain such as a + b + c + ... is read by a loop, but makes a tree that Clang then walks by recursion. So the depth
// is estimated, from above, rather than measured. Only the preprocessor's own recursion is left to a check of the
// stack.
#include "frontend/nesting.h"

#include "lower/limits.h"
#include "support/numbers.h"
#include "support/threads.h"

enum {
    MOST_DEPTH = 10000,
    MOST_PARSED_TOKENS = 10000000,
    MOST_PREPROCESSED_TOKENS = 10000000,               // that the preprocessor reads on the way
    MOST_DESIGNATED_ELEMENTS = MOST_MODULE_DATA_BYTES, // no variable may have more
};

static uint32_t part_depth(const struct nesting_level *level)
{
    return level->nodes + level->deepest_inner;
}

static void finish_part(struct nesting_level *level)
{
    level->deepest_part = MAX(level->deepest_part, part_depth(level));
    level->nodes = level->deepest_inner = 0;
}

static bool starts_part(const struct nesting *nesting, enum clang_token token)
{
    if (token == TOKEN_ELSE || (token == TOKEN_WHILE && nesting->level.unfinished_dos))
        return false;
    switch (nesting->previous) {
    case TOKEN_SEMICOLON: return true;
    case TOKEN_COMMA: return nesting->level.is_initialiser;
    // A brace may also end a compound literal, in the middle of an expression.
    case TOKEN_CLOSE_BRACE: return token != TOKEN_OPERATOR && token != TOKEN_COMMA && token != TOKEN_ASSIGN;
    default: return false;
    }
}

static void open_level(struct nesting *nesting, bool is_brace)
{
    struct nesting_level outer = nesting->level;
    outer.nodes++;
    vector_push(nesting->arena, &nesting->outer_levels, outer);
    nesting->level = (struct nesting_level){
        .outer_depth = outer.outer_depth + outer.nodes,
        .is_initialiser =
            is_brace && (outer.is_initialiser || nesting->previous == TOKEN_ASSIGN || nesting->is_enum_head),
    };
}

static void close_level(struct nesting *nesting)
{
    if (!nesting->outer_levels.count)
        return;
    finish_part(&nesting->level);
    nesting->closed = nesting->level;
    nesting->level = vector_pop(&nesting->outer_levels);
    nesting->level.deepest_inner = MAX(nesting->level.deepest_inner, nesting->closed.deepest_part);
}

static void follow_syntax(struct nesting *nesting, enum clang_token token)
{
    struct nesting_level *level = &nesting->level;
    if (starts_part(nesting, token))
        finish_part(level);
    if (token == TOKEN_DO)
        level->unfinished_dos++;
    else if (token == TOKEN_WHILE && level->unfinished_dos)
        level->unfinished_dos--;

    if (token == TOKEN_OPEN_BRACE || token == TOKEN_OPEN_BRACKET)
        open_level(nesting, token == TOKEN_OPEN_BRACE);
    else if (token == TOKEN_CLOSE_BRACE || token == TOKEN_CLOSE_BRACKET)
        close_level(nesting);
    else if (token != TOKEN_OPERAND && token != TOKEN_SEMICOLON)
        level->nodes++;
    nesting->is_enum_head = token == TOKEN_ENUM || (nesting->is_enum_head && token == TOKEN_OPERAND);
    nesting->previous = token;
}

const char *count_token(struct nesting *nesting, enum clang_token token, size_t length)
{
    if (length > MOST_SOURCE_BYTES) // ## can double a token again and again
        return arena_printf(nesting->arena, "a token passes the limit of %d MiB", MOST_SOURCE_BYTES >> 20);
    if (token == TOKEN_PREPROCESSED && ++nesting->preprocessed_tokens > MOST_PREPROCESSED_TOKENS)
        return arena_printf(nesting->arena, "expanding the macros passes the limit of %d tokens",
                            MOST_PREPROCESSED_TOKENS);
    if (nesting->stack_base - (uintptr_t)__builtin_frame_address(0) > COMPILER_STACK_BYTES / 2)
        return arena_printf(nesting->arena, "nesting passes the limit of %d MiB of stack", COMPILER_STACK_BYTES >> 21);
    if (token == TOKEN_PREPROCESSED)
        return NULL;
    if (++nesting->parsed_tokens > MOST_PARSED_TOKENS)
        return arena_printf(nesting->arena, "the source passes the limit of %d tokens", MOST_PARSED_TOKENS);
    follow_syntax(nesting, token);
    if (nesting->level.outer_depth + part_depth(&nesting->level) > MOST_DEPTH)
        return arena_printf(nesting->arena,
                            "nesting passes the limit of %d operators, keywords and brackets in one statement",
                            MOST_DEPTH);
    return NULL;
}

// Clang makes room for every element up to a designator. Going back over elements costs nothing more.
const char *count_designators(struct nesting *nesting, const struct clang_index_range *ranges, size_t count)
{
    struct nesting_level *list = nesting->previous == TOKEN_CLOSE_BRACE ? &nesting->closed : &nesting->level;
    if (!count || ranges->last < list->designated)
        return NULL;
    uint64_t rows = 1; // that the earlier ranges cover
    for (size_t i = 0; i < count; i++) {
        nesting->designated_elements += rows * (ranges[i].last + 1 - (i ? 0 : list->designated));
        if (nesting->designated_elements > MOST_DESIGNATED_ELEMENTS)
            return arena_printf(nesting->arena, "array designators pass the limit of %d elements",
                                MOST_DESIGNATED_ELEMENTS);
        rows = MIN(rows * (ranges[i].last - ranges[i].first + 1), MOST_DESIGNATED_ELEMENTS);
    }
    list->designated = (uint32_t)ranges->last + 1;
    return NULL;
}
