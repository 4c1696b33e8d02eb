// Turns each call of printf into a record in a buffer, for the host to format.
// Word 0 of the buffer counts the words claimed after it. A record is the id of a format, then each argument padded to
// whole words. The argument of %s is the id of its text. A record that does not fit leaves at most its id.
//
//     printf("%d", x)       =>       at = atomic_add(&buffer[0], 2);  buffer[1 + at] = id;  buffer[2 + at] = x
#include "lower/printf.h"

#include "bridge/analysis.h"
#include "lower/ir.h"
#include "lower/lower.h"
#include "support/map.h"
#include "support/numbers.h"

#include <llvm-c/Target.h>
#include <string.h>

struct lowering {
    struct program *program;
    LLVMBuilderRef builder;
    LLVMTypeRef word;
    LLVMValueRef buffer;
};

// A string operand: one literal, or a choice among several by selects and phis.
struct strings {
    VECTOR(LLVMValueRef) values; // the operand, and all that it is made from
    struct map ids;              // for each of those, the i32 that takes its place
};

// Null unless `pointer` is a constant that points into a terminated string.
static const char *literal_text(struct program *program, LLVMValueRef pointer)
{
    uint64_t offset = 0;
    if (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr &&
        LLVMGetNumOperands(pointer) == 2 && LLVMIsAConstantInt(LLVMGetOperand(pointer, 1))) {
        LLVMTargetDataRef layout = LLVMGetModuleDataLayout(program->module);
        offset = constant_operand(pointer, 1) * LLVMABISizeOfType(layout, LLVMGetGEPSourceElementType(pointer));
        pointer = LLVMGetOperand(pointer, 0);
    }
    LLVMValueRef data =
        LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (data && LLVMIsNull(data))
        return "";
    if (!data || !LLVMIsAConstantDataArray(data) || !LLVMIsConstantString(data))
        return NULL;
    size_t size = 0;
    const char *text = LLVMGetAsString(data, &size);
    return offset < size && memchr(text + offset, 0, size - offset) ? text + offset : NULL;
}

static bool is_choice(LLVMValueRef value)
{
    return LLVMIsASelectInst(value) || LLVMIsAPHINode(value);
}

static unsigned first_alternative(LLVMValueRef choice)
{
    return LLVMIsASelectInst(choice) ? 1 : 0;
}

static void note_string(struct lowering *lowering, struct strings *strings, LLVMValueRef value)
{
    if (map_get(&strings->ids, value))
        return;
    map_put(&strings->ids, value, LLVMGetUndef(lowering->word));
    vector_push(lowering->program->arena, &strings->values, value);
}

// Returns one of the texts, or null if some alternative is not a literal.
static const char *trace_strings(struct lowering *lowering, struct strings *strings, LLVMValueRef operand)
{
    *strings = (struct strings){.ids.arena = lowering->program->arena};
    note_string(lowering, strings, operand);
    const char *text = NULL;
    for (uint32_t i = 0; i < strings->values.count; i++) {
        LLVMValueRef value = strings->values.items[i];
        if (is_choice(value)) {
            for (unsigned j = first_alternative(value); j < (unsigned)LLVMGetNumOperands(value); j++)
                note_string(lowering, strings, LLVMGetOperand(value, j));
        } else if (!LLVMIsUndef(value)) {
            text = literal_text(lowering->program, value);
            if (!text)
                return NULL;
        }
    }
    return text;
}

// The choice among ids that mirrors a choice among strings. Its alternatives are filled in once they all exist.
static LLVMValueRef mirror_choice(struct lowering *lowering, LLVMValueRef choice)
{
    LLVMValueRef unknown = LLVMGetUndef(lowering->word);
    build_before(lowering->builder, choice);
    if (LLVMIsASelectInst(choice)) {
        // The builder would fold a select of constants on a constant condition.
        LLVMValueRef opaque = LLVMBuildFreeze(lowering->builder, unknown, "");
        return LLVMBuildSelect(lowering->builder, LLVMGetOperand(choice, 0), opaque, unknown, "");
    }
    LLVMValueRef phi = LLVMBuildPhi(lowering->builder, lowering->word, "");
    for (unsigned i = 0; i < LLVMCountIncoming(choice); i++)
        LLVMAddIncoming(phi, &unknown, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(choice, i)}, 1);
    return phi;
}

// Gives each literal an entry like `format`, and returns the id of the one that the operand is.
static LLVMValueRef build_id(struct lowering *lowering, struct strings *strings, struct printf_format format)
{
    struct program *program = lowering->program;
    vector_for_each (value, &strings->values) {
        const char *text = literal_text(program, *value);
        if (text) {
            map_put(&strings->ids, *value, constant_of(lowering->word, program->printf_formats.count));
            format.text = arena_string(program->arena, text, strlen(text));
            vector_push(program->arena, &program->printf_formats, format);
        } else if (is_choice(*value)) {
            map_put(&strings->ids, *value, mirror_choice(lowering, *value));
        }
    }
    vector_for_each (value, &strings->values)
        for (unsigned i = first_alternative(*value); is_choice(*value) && i < (unsigned)LLVMGetNumOperands(*value); i++)
            LLVMSetOperand(map_get(&strings->ids, *value), i, map_get(&strings->ids, LLVMGetOperand(*value, i)));
    return map_get(&strings->ids, strings->values.items[0]);
}

// Moves past the next conversion that takes an argument, and returns its letter, or zero at the end.
static char next_conversion(const char **format)
{
    for (const char *percent = strchr(*format, '%'); percent; percent = strchr(*format, '%')) {
        const char *letter = percent + 1 + strspn(percent + 1, "-+ #.0123456789vhl");
        *format = *letter ? letter + 1 : letter;
        if (*letter != '%')
            return *letter;
    }
    return 0;
}

// C passes a float as a double. The host goes by the size, so undoing that keeps doubles out of the kernel.
static LLVMValueRef without_promotion(LLVMBuilderRef builder, LLVMValueRef value)
{
    if (!is_float_type(LLVMTypeOf(value)))
        return value;
    LLVMValueRef original = LLVMIsAFPExtInst(value) ? LLVMGetOperand(value, 0) : value;
    if (scalar_bits(LLVMTypeOf(original)) == 16)
        return LLVMBuildFPExt(builder, original, LLVMFloatTypeInContext(LLVMGetValueContext(value)), "");
    return original;
}

// An i32 or a vector of them.
static LLVMValueRef as_words(struct lowering *lowering, LLVMValueRef value)
{
    LLVMBuilderRef builder = lowering->builder;
    if (is_pointer_type(LLVMTypeOf(value)))
        value = LLVMBuildPtrToInt(builder, value, integers_like(lowering->word, lowering->program->target.pointer_bits),
                                  "");
    value = without_promotion(builder, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_integer_type(type) && scalar_bits(type) < 32)
        return LLVMBuildZExt(builder, value, lowering->word, "");
    unsigned padded_bits = (unsigned)align_up((uint64_t)scalar_bits(type) * lane_count(type), 32);
    unsigned lanes = padded_bits / scalar_bits(type);
    if (lanes != lane_count(type)) {
        LLVMValueRef *mask = arena_array(lowering->program->arena, LLVMValueRef, lanes);
        for (unsigned i = 0; i < lanes; i++)
            mask[i] = constant_of(lowering->word, i);
        value = LLVMBuildShuffleVector(builder, value, LLVMConstNull(type), LLVMConstVector(mask, lanes), "");
    }
    return LLVMBuildBitCast(builder, value, vector_of(lowering->word, padded_bits / 32), "");
}

// Null after reporting an error.
static LLVMValueRef encode_argument(struct lowering *lowering, LLVMValueRef call, unsigned index, char conversion)
{
    LLVMValueRef argument = LLVMGetOperand(call, index);
    struct strings strings;
    if (conversion == 's') {
        if (trace_strings(lowering, &strings, argument))
            return build_id(lowering, &strings, (struct printf_format){0});
        report_unsupported(lowering->program, call, "printf's %%s takes only string literals");
        return NULL;
    }
    if (!is_pointer_type(LLVMTypeOf(argument)) && !scalar_bits(LLVMTypeOf(argument))) {
        report_unsupported(lowering->program, call, "printf cannot print its argument %u", index + 1);
        return NULL;
    }
    build_before(lowering->builder, call);
    return as_words(lowering, argument);
}

// What is built next runs before `instruction`, and only if `condition` holds. Returns the instruction that ends it.
static LLVMValueRef build_guard(struct lowering *lowering, LLVMValueRef instruction, LLVMValueRef condition)
{
    LLVMBasicBlockRef head = bridge_split_block_before(instruction);
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(LLVMGetValueContext(instruction), tail, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(lowering->builder, head);
    LLVMBuildCondBr(lowering->builder, condition, body, tail);
    LLVMPositionBuilderAtEnd(lowering->builder, body);
    LLVMValueRef end = LLVMBuildBr(lowering->builder, tail);
    LLVMPositionBuilderBefore(lowering->builder, end);
    return end;
}

static LLVMValueRef has_room(struct lowering *lowering, LLVMValueRef start, uint32_t words)
{
    uint32_t buffer_words = lowering->program->options.printf_buffer_size / 4;
    LLVMValueRef limit = constant_of(lowering->word, buffer_words > words ? buffer_words - words : 0);
    return LLVMBuildICmp(lowering->builder, LLVMIntULT, start, limit, "");
}

// `fields` are the id and the arguments. Returns whether they fit.
static LLVMValueRef append_record(struct lowering *lowering, LLVMValueRef call, LLVMValueRef *fields, unsigned count)
{
    LLVMBuilderRef builder = lowering->builder;
    uint32_t words = 0;
    for (unsigned i = 0; i < count; i++)
        words += lane_count(LLVMTypeOf(fields[i]));
    build_before(builder, call);
    LLVMValueRef start = LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, lowering->buffer,
                                            constant_of(lowering->word, words), LLVMAtomicOrderingMonotonic, false);
    LLVMValueRef fits = has_room(lowering, start, words);
    LLVMValueRef end = build_guard(lowering, call, has_room(lowering, start, 1));
    uint32_t position = 1;
    for (unsigned i = 0; i < count; i++) {
        if (i == 1)
            build_guard(lowering, end, fits);
        LLVMValueRef index = LLVMBuildAdd(builder, start, constant_of(lowering->word, position), "");
        LLVMValueRef address = LLVMBuildGEP2(builder, lowering->word, lowering->buffer, &index, 1, "");
        LLVMSetAlignment(LLVMBuildStore(builder, fields[i], address), 4);
        position += lane_count(LLVMTypeOf(fields[i]));
    }
    return fits;
}

// The conversions of all the formats that a call may have, so far as they concern us: 's' or '?' for each argument.
static const char *string_positions(struct program *program, const char *format, unsigned count)
{
    char *positions = arena_array(program->arena, char, count + 1);
    for (unsigned i = 0; i < count; i++)
        positions[i] = next_conversion(&format) == 's' ? 's' : '?';
    return positions;
}

static bool lower_call(struct lowering *lowering, LLVMValueRef call)
{
    struct program *program = lowering->program;
    unsigned count = LLVMGetNumArgOperands(call);
    struct strings formats;
    const char *text = count ? trace_strings(lowering, &formats, LLVMGetOperand(call, 0)) : NULL;
    if (!text)
        return report_unsupported(program, call, "printf's format must be a string literal");
    struct printf_format format = {.argument_count = count - 1,
                                   .argument_sizes = arena_array(program->arena, uint32_t, count)};
    const char *conversions = string_positions(program, text, count - 1);
    vector_for_each (value, &formats.values) {
        const char *other = literal_text(program, *value);
        if (other && strcmp(conversions, string_positions(program, other, count - 1)) != 0)
            return report_unsupported(program, call,
                                      "printf's possible formats disagree on which arguments are strings");
    }

    LLVMValueRef *fields = arena_array(program->arena, LLVMValueRef, count);
    fields[0] = build_id(lowering, &formats, format);
    for (unsigned i = 1; i < count; i++) {
        fields[i] = encode_argument(lowering, call, i, conversions[i - 1]);
        if (!fields[i])
            return false;
        format.argument_sizes[i - 1] = 4 * lane_count(LLVMTypeOf(fields[i]));
    }
    LLVMValueRef fits = append_record(lowering, call, fields, count);
    build_before(lowering->builder, call);
    replace_instruction(
        call, LLVMBuildSExt(lowering->builder, LLVMBuildNot(lowering->builder, fits, ""), LLVMTypeOf(call), ""));
    return true;
}

bool lower_printf(struct program *program)
{
    LLVMValueRef function = LLVMGetNamedFunction(program->module, "printf");
    if (!function || !LLVMIsDeclaration(function) || !LLVMGetFirstUse(function))
        return true;
    LLVMContextRef context = LLVMGetModuleContext(program->module);
    struct lowering lowering = {program, LLVMCreateBuilderInContext(context), LLVMInt32TypeInContext(context), NULL};
    LLVMTypeRef type = LLVMArrayType2(lowering.word, MAX(program->options.printf_buffer_size / 4, 1));
    lowering.buffer = LLVMAddGlobalInAddressSpace(program->module, type, PRINTF_BUFFER_NAME, ADDRESS_GLOBAL);

    // Uses are listed newest first, and ids are easier to follow in the order of the source.
    VECTOR(LLVMValueRef) calls = {0};
    for_each_use (use, function)
        vector_push(program->arena, &calls, LLVMGetUser(use));
    bool is_lowered = true;
    while (calls.count && is_lowered)
        is_lowered = lower_call(&lowering, vector_pop(&calls));
    LLVMDisposeBuilder(lowering.builder);
    return is_lowered;
}
