// Finds the row that expands a call.
#include "builtins/expand/tables.h"

#include "support/numbers.h"

#include <string.h>

static const struct builtin *const tables[] = {
    work_item_builtins,  integer_builtins,    math_builtins,     common_builtins, geometric_builtins,
    relational_builtins, conversion_builtins, vector_builtins,   atomic_builtins, synchronisation_builtins,
    image_builtins,      work_group_builtins, subgroup_builtins, ballot_builtins, dot_product_builtins,
};

static bool is_number(LLVMTypeRef type)
{
    return is_integer_type(scalar_type(type)) || is_float_type(scalar_type(type));
}

static bool is_words(LLVMTypeRef type, unsigned lanes)
{
    return is_integer_type(scalar_type(type)) && scalar_bits(type) == 32 && lane_count(type) == lanes;
}

static bool fits_letter(char letter, LLVMTypeRef type, struct source_type source, LLVMTypeRef generic)
{
    switch (letter) {
    case 'T': return type == generic && is_number(type);
    case 'F': return type == generic && is_float_type(scalar_type(type));
    case 'I': return type == generic && is_integer_type(scalar_type(type));
    case 't': return type == generic || type == scalar_type(generic);
    case 'n': return is_number(type) && lane_count(type) == lane_count(generic);
    case 'j': return is_integer_type(scalar_type(type)) && lane_count(type) == lane_count(generic);
    case 'N': return is_number(type);
    case 's': return is_integer_type(type);
    case 'w': return is_words(type, 1);
    case 'q': return is_words(type, 4);
    case 'p': return is_pointer_type(type) && source.bits;
    case 'P': return is_pointer_type(type);
    case 'm': return source.kind == TYPE_IMAGE && !source.is_pointer;
    case 'a': return source.kind == TYPE_SAMPLER && !source.is_pointer;
    case 'v': return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
    case 'e': return LLVMGetTypeKind(type) == LLVMTargetExtTypeKind || is_pointer_type(type);
    default: return false;
    }
}

static bool fits(const struct builtin_call *call, const char *letters)
{
    const char *parameters = letters + strlen("T:");
    if (strlen(parameters) != call->count)
        return false;
    size_t first = strcspn(parameters, "TFI");
    LLVMTypeRef generic = first < call->count ? LLVMTypeOf(call->arguments[first]) : call->result;
    for (unsigned i = 0; i < call->count; i++)
        if (!fits_letter(parameters[i], LLVMTypeOf(call->arguments[i]), call->types[i], generic))
            return false;
    return fits_letter(letters[0], call->result, (struct source_type){0}, generic);
}

// What follows the part of `name` that a row's name spells, or null if they do not match.
static const char *match_name(const char *name, const char *pattern)
{
    for (; *pattern == *name && *name; name++)
        pattern++;
    return *pattern == '*' || *pattern == *name ? name : NULL;
}

LLVMValueRef expand_from_table(const struct builtin_call *call)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct builtin *row = tables[i]; row->name; row++) {
            const char *suffix = match_name(call->name, row->name);
            if (!suffix || !fits(call, row->types))
                continue;
            struct builtin_call copy = *call;
            copy.suffix = suffix;
            copy.variant = row->variant;
            LLVMValueRef value = row->expand(&copy);
            if (value)
                return value;
        }
    return NULL;
}
