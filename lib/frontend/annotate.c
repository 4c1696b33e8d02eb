#include "frontend/annotate.h"

#include "lower/ir.h"
#include "support/numbers.h"

#include <string.h>

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

static LLVMMetadataRef number_node(LLVMContextRef context, uint32_t number)
{
    return LLVMValueAsMetadata(constant_of(LLVMInt32TypeInContext(context), number));
}

static LLVMMetadataRef text_node(LLVMContextRef context, const char *text)
{
    return LLVMMDStringInContext2(context, text, strlen(text));
}

static LLVMMetadataRef numbers_node(LLVMContextRef context, const uint32_t *numbers, unsigned count)
{
    LLVMMetadataRef nodes[3];
    for (unsigned i = 0; i < count; i++)
        nodes[i] = number_node(context, numbers[i]);
    return LLVMMDNodeInContext2(context, nodes, count);
}

static void attach(LLVMValueRef global, const char *name, LLVMMetadataRef node)
{
    LLVMGlobalSetMetadata(global, LLVMGetMDKindIDInContext(context_of(global), name, (unsigned)strlen(name)), node);
}

static bool has_other_attachment(LLVMValueRef global, const char *name, LLVMMetadataRef node)
{
    unsigned kind = LLVMGetMDKindIDInContext(context_of(global), name, (unsigned)strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    bool found = false;
    for (unsigned i = 0; i < count; i++)
        found |= LLVMValueMetadataEntriesGetKind(entries, i) == kind &&
                 LLVMValueMetadataEntriesGetMetadata(entries, i) != node;
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

// OpenCL's form of the attributes has no __attribute__(( )) around each, and spaces only between them.
static const char *attribute_text(struct arena *arena, const char *written)
{
    static const char opening[] = "__attribute__((";
    struct bytes text = {.arena = arena};
    unsigned depth = 0;
    for (const char *next = written; *next; next++) {
        if (!depth) {
            next = strstr(next, opening);
            if (!next)
                break;
            next += strlen(opening);
            depth = 1;
            if (text.size)
                bytes_append(&text, " ", 1);
        }
        depth += (unsigned)((*next == '(') - (*next == ')'));
        if (depth && (*next != ' ' || next[-1] != ','))
            bytes_append(&text, next, 1);
    }
    return bytes_text(&text);
}

static void attach_arguments(struct arena *arena, const struct attributes *attributes,
                             const struct clang_kernel *kernel)
{
    LLVMContextRef context = context_of(kernel->function);
    unsigned count = LLVMCountParams(kernel->function);
    LLVMMetadataRef *nodes = arena_array(arena, LLVMMetadataRef, count);
    for (unsigned i = 0; i < count; i++) {
        const struct clang_parameter *parameter = &kernel->parameters[i];
        const struct attribute *set = attribute_of(attributes, parameter->declaration);
        uint32_t numbers[] = {parameter->size, parameter->alignment, set ? set->values[0] : NOT_CHOSEN};
        nodes[i] = numbers_node(context, numbers, COUNT_OF(numbers));
    }
    attach(kernel->function, "acl.arguments", LLVMMDNodeInContext2(context, nodes, count));
}

bool annotate_kernel(struct program *program, const struct attributes *attributes, const struct clang_kernel *kernel)
{
    LLVMContextRef context = context_of(kernel->function);
    LLVMMetadataRef place[] = {text_node(context, kernel->file), number_node(context, kernel->line),
                               number_node(context, kernel->column)};
    attach(kernel->function, "acl.location", LLVMMDNodeInContext2(context, place, COUNT_OF(place)));
    LLVMMetadataRef text = text_node(context, attribute_text(program->arena, kernel->attributes));
    attach(kernel->function, "acl.attributes", LLVMMDNodeInContext2(context, &text, 1));
    attach_arguments(program->arena, attributes, kernel);

    const struct attribute *size = attribute_of(attributes, kernel->declaration);
    if (!size)
        return true;
    LLVMMetadataRef node = numbers_node(context, size->values, 3);
    if (has_other_attachment(kernel->function, "reqd_work_group_size", node))
        return report_error_at(program->diagnostics, (struct location){kernel->file, kernel->line, kernel->column},
                               "aclspv_wrkgroup_size and reqd_work_group_size disagree");
    attach(kernel->function, "reqd_work_group_size", node);
    return true;
}

struct specialiser {
    struct program *program;
    const struct attributes *attributes;
    LLVMBuilderRef builder; // null when the defaults are to stay
};

// `text` is the global that holds an annotation.
static const struct attribute *specialisation_named_by(const struct specialiser *specialiser, LLVMValueRef text)
{
    LLVMValueRef characters = LLVMIsAGlobalVariable(text) ? LLVMGetInitializer(text) : NULL;
    if (!characters || !LLVMIsAConstantDataArray(characters))
        return NULL;
    size_t size;
    const char *data = LLVMGetAsString(characters, &size);
    return specialisation_written_as(specialiser->attributes, data, size - 1);
}

// A bool is a byte in memory, but must not need bytes of the device.
static LLVMValueRef build_specialised(LLVMBuilderRef builder, const struct attribute *attribute, LLVMValueRef fallback)
{
    LLVMContextRef context = context_of(fallback);
    LLVMTypeRef stored_type = LLVMTypeOf(fallback);
    if (attribute->subject == SUBJECT_BOOLEAN)
        fallback = constant_of(LLVMInt1TypeInContext(context), !LLVMIsNull(fallback));
    LLVMValueRef id = constant_of(LLVMInt32TypeInContext(context), attribute->values[0]);
    LLVMValueRef value = BUILD_INTRINSIC(builder, INTRINSIC_SPEC_CONSTANT, LLVMTypeOf(fallback), id, fallback);
    return LLVMBuildZExtOrBitCast(builder, value, stored_type, "");
}

// Constants outlive their last use, as the rows of the annotation table do.
static bool is_live(LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return true;
    for_each_use (use, value)
        if (is_live(LLVMGetUser(use)))
            return true;
    return false;
}

// `pointer` is the variable or a constant made from it.
static bool specialise_reads(const struct specialiser *specialiser, const struct attribute *attribute,
                             LLVMValueRef variable, LLVMValueRef pointer)
{
    LLVMValueRef fallback = LLVMGetInitializer(variable);
    for_each_use (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMAddrSpaceCast) {
            if (!specialise_reads(specialiser, attribute, variable, user))
                return false;
        } else if (LLVMIsALoadInst(user) && LLVMTypeOf(user) == LLVMTypeOf(fallback)) {
            if (specialiser->builder) {
                build_before(specialiser->builder, user);
                replace_instruction(user, build_specialised(specialiser->builder, attribute, fallback));
            }
        } else if (is_live(user)) {
            return report_unsupported(specialiser->program, LLVMIsAInstruction(user) ? user : variable,
                                      "specialisation constant '%s' can only be read: it has no address",
                                      value_name(variable));
        }
    }
    return true;
}

static bool specialise_global(const struct specialiser *specialiser, const struct attribute *attribute,
                              LLVMValueRef variable)
{
    if (attribute->subject != SUBJECT_LOCAL_ARRAY) {
        // Another file that merely declared it would read the default.
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        return !LLVMGetInitializer(variable) || specialise_reads(specialiser, attribute, variable, variable);
    }
    if (specialiser->builder)
        attach(variable, "acl.length_spec_id", numbers_node(context_of(variable), attribute->values, 1));
    return true;
}

static bool specialise_globals(const struct specialiser *specialiser, LLVMModuleRef module)
{
    LLVMValueRef table = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (!table)
        return true;
    struct found {
        const struct attribute *attribute;
        LLVMValueRef variable;
    };
    VECTOR(struct found) found = {0};
    LLVMValueRef rows = LLVMGetInitializer(table);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(rows); i++) {
        LLVMValueRef row = LLVMGetOperand(rows, i);
        LLVMValueRef subject = LLVMGetOperand(row, 0);
        const struct attribute *attribute = specialisation_named_by(specialiser, LLVMGetOperand(row, 1));
        if (attribute)
            vector_push(specialiser->program->arena, &found,
                        {attribute, LLVMIsAConstantExpr(subject) ? LLVMGetOperand(subject, 0) : subject});
    }
    LLVMDeleteGlobal(table);
    vector_for_each (item, &found) {
        if (!specialise_global(specialiser, item->attribute, item->variable))
            return false;
    }
    return true;
}

// Clang annotates a private variable just before it stores the initial value.
static void specialise_private(const struct specialiser *specialiser, LLVMValueRef annotation)
{
    const struct attribute *attribute = specialisation_named_by(specialiser, LLVMGetOperand(annotation, 1));
    LLVMValueRef store = attribute ? LLVMGetNextInstruction(annotation) : NULL;
    while (store && !(LLVMIsAStoreInst(store) && LLVMGetOperand(store, 1) == LLVMGetOperand(annotation, 0)))
        store = LLVMGetNextInstruction(store);
    if (store && LLVMIsAConstant(LLVMGetOperand(store, 0))) {
        build_before(specialiser->builder, store);
        LLVMSetOperand(store, 0, build_specialised(specialiser->builder, attribute, LLVMGetOperand(store, 0)));
    } else if (attribute) {
        report_unsupported(specialiser->program, annotation,
                           "a specialisation constant's default must be a plain constant");
    }
}

// Calls that annotate a private variable give nothing; those for a member give its address.
static void consume_annotation_calls(const struct specialiser *specialiser, LLVMModuleRef module)
{
    for_each_function (function, module) {
        const char *name = value_name(function);
        bool is_for_variable = strncmp(name, "llvm.var.annotation", strlen("llvm.var.annotation")) == 0;
        if (!is_for_variable && strncmp(name, "llvm.ptr.annotation", strlen("llvm.ptr.annotation")) != 0)
            continue;
        for_each_use (use, function) {
            LLVMValueRef call = LLVMGetUser(use);
            if (is_for_variable && specialiser->builder)
                specialise_private(specialiser, call);
            replace_instruction(call, is_for_variable ? NULL : LLVMGetOperand(call, 0));
        }
        LLVMDeleteFunction(function);
    }
}

bool consume_annotations(struct program *program, LLVMModuleRef module, const struct attributes *attributes,
                         bool keeps_specialisations)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    vector_for_each (id, &attributes->spec_ids)
        LLVMAddNamedMetadataOperand(module, "acl.spec_ids", LLVMMetadataAsValue(context, numbers_node(context, id, 1)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    struct program part = *program; // so that errors are placed in this module
    part.module = module;
    struct specialiser specialiser = {&part, attributes, keeps_specialisations ? builder : NULL};
    specialise_globals(&specialiser, module);
    consume_annotation_calls(&specialiser, module);
    LLVMDisposeBuilder(builder);
    program->wants_line_tables |= part.wants_line_tables;
    return !program->diagnostics->error_count;
}
