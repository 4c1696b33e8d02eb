// Cuts vectors into the pieces that the target has, and removes variable lane indices.
// A value of a legal type stays one value. On packed targets a mask has no width of its own, and is cut like the data
// that it came from.
//
//     c = add <8 x i32> a, b         =>       c0 = add <4 x i32> a0, b0;  c1 = add <4 x i32> a1, b1
//     x = extractelement c, 5                 x = extractelement c1, 1
#include "lower/calls/calls.h"
#include "lower/splitter.h"

enum { WIDEST_PIECE = 4, ANY_WIDTH = 0, MOST_OPERANDS = 8 };

// How many lanes of this type make a full piece.
static unsigned piece_width(const struct target *target, LLVMTypeRef type)
{
    unsigned bits = scalar_bits(type);
    if (is_integer_type(scalar_type(type)) && !is_legal_integer(target, bits))
        return 1;
    if (!target->packed_vectors)
        return WIDEST_PIECE;
    return bits == 1 ? ANY_WIDTH : MAX(32 / bits, 1);
}

static unsigned next_piece_lanes(const struct target *target, unsigned width, unsigned remaining)
{
    if (remaining >= width)
        return width;
    return target->packed_vectors ? 1 : remaining;
}

static bool is_whole(const struct target *target, LLVMTypeRef type)
{
    unsigned lanes = lane_count(type);
    return !is_vector_type(type) || (lanes > 1 && piece_width(target, type) != ANY_WIDTH &&
                                     next_piece_lanes(target, piece_width(target, type), lanes) == lanes);
}

// Poison for each piece.
static struct parts shape_of(struct splitter *splitter, LLVMTypeRef type, unsigned width)
{
    struct parts shape = {new_parts(splitter, lane_count(type)).values, 0};
    for (unsigned remaining = lane_count(type), lanes; remaining; remaining -= lanes) {
        lanes = next_piece_lanes(splitter->lowering->target, MAX(width, 1), remaining);
        shape.values[shape.count++] = LLVMGetPoison(vector_of(scalar_type(type), lanes));
    }
    return shape;
}

static struct parts natural_shape(struct splitter *splitter, LLVMTypeRef type)
{
    return shape_of(splitter, type, piece_width(splitter->lowering->target, type));
}

static unsigned lanes_in(LLVMValueRef value)
{
    return lane_count(LLVMTypeOf(value));
}

// One lane of a piece. A null piece stands for a lane whose value does not matter.
struct lane {
    LLVMValueRef piece;
    unsigned index;
};

static struct lane find_lane(struct splitter *splitter, LLVMValueRef value, unsigned index)
{
    const struct parts *parts = find_parts(splitter, value);
    if (parts) {
        unsigned part = 0;
        for (; index >= lanes_in(parts->values[part]); part++)
            index -= lanes_in(parts->values[part]);
        value = parts->values[part];
    }
    if (LLVMIsPoison(value))
        return (struct lane){0};
    if (LLVMIsConstant(value) && is_vector_type(LLVMTypeOf(value)) && LLVMGetAggregateElement(value, index))
        return (struct lane){LLVMGetAggregateElement(value, index), 0};
    return (struct lane){value, index};
}

static LLVMValueRef lane_value(struct splitter *splitter, struct lane lane, LLVMTypeRef scalar)
{
    if (!lane.piece)
        return LLVMGetPoison(scalar);
    if (!is_vector_type(LLVMTypeOf(lane.piece)))
        return lane.piece;
    return LLVMBuildExtractElement(splitter->builder, lane.piece, constant_i32(splitter->lowering, lane.index), "");
}

// Gathers with one shuffle, or none, if the lanes come from at most two vectors of one type. Otherwise gives null.
static LLVMValueRef gather_by_shuffle(struct splitter *splitter, const struct lane *lanes, LLVMTypeRef type)
{
    LLVMValueRef sources[2] = {0}, mask[WIDEST_PIECE];
    bool is_identity = true;
    for (unsigned i = 0; i < lane_count(type); i++) {
        LLVMValueRef piece = lanes[i].piece;
        mask[i] = LLVMGetPoison(splitter->lowering->i32);
        if (!piece)
            continue;
        unsigned source = sources[0] && sources[0] != piece;
        if (!is_vector_type(LLVMTypeOf(piece)) || (sources[source] && sources[source] != piece) ||
            (source && LLVMTypeOf(piece) != LLVMTypeOf(sources[0])) ||
            (splitter->lowering->target->packed_vectors && LLVMTypeOf(piece) != type))
            return NULL;
        sources[source] = piece;
        mask[i] = constant_i32(splitter->lowering, source * lanes_in(piece) + lanes[i].index);
        is_identity &= !source && lanes[i].index == i && LLVMTypeOf(piece) == type;
    }
    if (is_identity)
        return sources[0];
    return LLVMBuildShuffleVector(splitter->builder, sources[0],
                                  sources[1] ? sources[1] : LLVMGetPoison(LLVMTypeOf(sources[0])),
                                  LLVMConstVector(mask, lane_count(type)), "");
}

static LLVMValueRef gather(struct splitter *splitter, const struct lane *lanes, LLVMTypeRef type)
{
    if (!is_vector_type(type))
        return lane_value(splitter, lanes[0], type);
    LLVMValueRef result = gather_by_shuffle(splitter, lanes, type);
    if (result)
        return result;
    result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lane_count(type); i++)
        if (lanes[i].piece)
            result =
                LLVMBuildInsertElement(splitter->builder, result, lane_value(splitter, lanes[i], scalar_type(type)),
                                       constant_i32(splitter->lowering, i), "");
    return result;
}

static LLVMValueRef slice(struct splitter *splitter, LLVMValueRef value, unsigned first, unsigned count)
{
    struct lane lanes[WIDEST_PIECE];
    for (unsigned i = 0; i < count; i++)
        lanes[i] = find_lane(splitter, value, first + i);
    return gather(splitter, lanes, vector_of(scalar_type(LLVMTypeOf(value)), count));
}

static struct parts cut_like(struct splitter *splitter, LLVMValueRef value, struct parts shape)
{
    struct parts parts = new_parts(splitter, shape.count);
    for (unsigned i = 0, first = 0; i < shape.count; first += lanes_in(shape.values[i++]))
        parts.values[i] = slice(splitter, value, first, lanes_in(shape.values[i]));
    return parts;
}

static void finish(struct splitter *splitter, LLVMValueRef instruction, struct parts parts)
{
    replace_by_parts(splitter, instruction, parts);
    if (is_whole(splitter->lowering->target, LLVMTypeOf(instruction)))
        LLVMReplaceAllUsesWith(instruction, slice(splitter, instruction, 0, lanes_in(instruction)));
}

static unsigned common_width(struct splitter *splitter, LLVMValueRef instruction)
{
    const struct target *target = splitter->lowering->target;
    unsigned width = piece_width(target, LLVMTypeOf(instruction));
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, i));
        unsigned other = is_vector_type(type) ? piece_width(target, type) : ANY_WIDTH;
        if (other != ANY_WIDTH)
            width = width == ANY_WIDTH || width == other ? other : 1;
    }
    const struct parts *mask = find_parts(splitter, LLVMGetOperand(instruction, 0));
    return width == ANY_WIDTH && mask ? lanes_in(mask->values[0]) : width;
}

static void split_lanewise(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    struct parts parts = shape_of(splitter, type, common_width(splitter, instruction));
    bool is_legal = parts.count == 1 && is_whole(splitter->lowering->target, type);
    for (unsigned i = 0; i < operand_count(instruction); i++)
        is_legal &= is_whole(splitter->lowering->target, LLVMTypeOf(LLVMGetOperand(instruction, i)));
    if (is_legal)
        return;
    for (unsigned part = 0, first = 0; part < parts.count; first += lanes_in(parts.values[part++])) {
        LLVMValueRef operands[MOST_OPERANDS];
        for (unsigned i = 0; i < operand_count(instruction); i++) {
            operands[i] = LLVMGetOperand(instruction, i);
            if (is_vector_type(LLVMTypeOf(operands[i])))
                operands[i] = slice(splitter, operands[i], first, lanes_in(parts.values[part]));
        }
        parts.values[part] = build_like(splitter->builder, instruction, LLVMTypeOf(parts.values[part]), operands);
    }
    finish(splitter, instruction, parts);
}

static LLVMValueRef index_is(struct splitter *splitter, LLVMValueRef index, unsigned lane)
{
    return LLVMBuildICmp(splitter->builder, LLVMIntEQ, index, constant_of(LLVMTypeOf(index), lane), "");
}

static bool is_lane_of(LLVMValueRef index, LLVMValueRef vector)
{
    return LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < lanes_in(vector);
}

static void split_extract(struct splitter *splitter, LLVMValueRef extract)
{
    LLVMValueRef vector = LLVMGetOperand(extract, 0), index = LLVMGetOperand(extract, 1);
    if (is_lane_of(index, vector)) {
        // Rebuilding also gives the index a legal type.
        replace_by_value(splitter, extract, slice(splitter, vector, constant_operand(extract, 1), 1));
        return;
    }
    LLVMValueRef result = slice(splitter, vector, 0, 1);
    for (unsigned i = 1; i < lanes_in(vector); i++) {
        LLVMValueRef lane = slice(splitter, vector, i, 1);
        result = LLVMBuildSelect(splitter->builder, index_is(splitter, index, i), lane, result, "");
    }
    replace_by_value(splitter, extract, result);
}

static void split_insert(struct splitter *splitter, LLVMValueRef insert)
{
    LLVMValueRef vector = LLVMGetOperand(insert, 0), index = LLVMGetOperand(insert, 2);
    struct parts parts = cut_like(splitter, vector, natural_shape(splitter, LLVMTypeOf(insert)));
    for (unsigned part = 0, lane = 0; part < parts.count; part++) {
        LLVMValueRef *piece = &parts.values[part];
        for (unsigned i = 0; i < lanes_in(*piece); i++, lane++) {
            LLVMValueRef value = LLVMGetOperand(insert, 1);
            if (!is_lane_of(index, vector)) {
                LLVMValueRef old = slice(splitter, vector, lane, 1);
                value = LLVMBuildSelect(splitter->builder, index_is(splitter, index, lane), value, old, "");
            } else if (constant_operand(insert, 2) != lane) {
                continue;
            }
            *piece = lanes_in(*piece) == 1 ? value
                                           : LLVMBuildInsertElement(splitter->builder, *piece, value,
                                                                    constant_i32(splitter->lowering, i), "");
        }
    }
    finish(splitter, insert, parts);
}

static void split_shuffle(struct splitter *splitter, LLVMValueRef shuffle)
{
    struct parts parts = natural_shape(splitter, LLVMTypeOf(shuffle));
    unsigned source_lanes = lanes_in(LLVMGetOperand(shuffle, 0));
    for (unsigned part = 0, lane = 0; part < parts.count; part++) {
        struct lane lanes[WIDEST_PIECE] = {0};
        for (unsigned i = 0; i < lanes_in(parts.values[part]); i++) {
            int from = LLVMGetMaskValue(shuffle, lane++);
            if (from >= 0)
                lanes[i] = find_lane(splitter, LLVMGetOperand(shuffle, (unsigned)from / source_lanes),
                                     (unsigned)from % source_lanes);
        }
        parts.values[part] = gather(splitter, lanes, LLVMTypeOf(parts.values[part]));
    }
    finish(splitter, shuffle, parts);
}

// Whether a bitcast may take or give this type without help from any other pass.
static bool is_castable(const struct target *target, LLVMTypeRef type)
{
    unsigned bits = scalar_bits(type);
    return is_whole(target, type) && bits > 1 && (!is_integer_type(type) || is_legal_integer(target, bits));
}

// Bits of `value` from `start` on, as a `type`, if whole lanes make them up and one bitcast will do. Otherwise null.
static LLVMValueRef cast_whole_lanes(struct splitter *splitter, LLVMValueRef value, unsigned start, LLVMTypeRef type)
{
    const struct target *target = splitter->lowering->target;
    unsigned lane_bits = scalar_bits(LLVMTypeOf(value)), bits = scalar_bits(type) * lane_count(type);
    if (start % lane_bits || bits % lane_bits)
        return NULL;
    LLVMTypeRef source = vector_of(scalar_type(LLVMTypeOf(value)), bits / lane_bits);
    bool are_scalars = !is_vector_type(source) && !is_vector_type(type);
    if (!are_scalars && (!is_castable(target, source) || !is_castable(target, type)))
        return NULL;
    return build_bitcast(splitter->lowering, slice(splitter, value, start / lane_bits, bits / lane_bits), type);
}

// The same for a scalar `type` at any position, by shifts.
static LLVMValueRef cast_by_shifts(struct splitter *splitter, LLVMValueRef value, unsigned start, LLVMTypeRef type)
{
    LLVMBuilderRef builder = splitter->builder;
    unsigned lane_bits = scalar_bits(LLVMTypeOf(value)), bits = scalar_bits(type);
    LLVMValueRef result = NULL;
    for (unsigned done = 0; done < bits; done += lane_bits - (start + done) % lane_bits) {
        LLVMValueRef lane = slice(splitter, value, (start + done) / lane_bits, 1);
        lane = LLVMBuildBitCast(builder, lane, integer_type(splitter->lowering, lane_bits), "");
        lane = build_with_constant(builder, LLVMLShr, lane, (start + done) % lane_bits);
        if (bits == 1 && lane_bits > 1)
            lane = LLVMBuildIsNotNull(builder, build_with_constant(builder, LLVMAnd, lane, 1), "");
        lane = LLVMBuildIntCast2(builder, lane, integer_type(splitter->lowering, bits), false, "");
        lane = build_with_constant(builder, LLVMShl, lane, done);
        result = result ? LLVMBuildOr(builder, result, lane, "") : lane;
    }
    return LLVMBuildBitCast(builder, result, type, "");
}

static LLVMValueRef cast_piece(struct splitter *splitter, LLVMValueRef value, unsigned start, LLVMTypeRef type)
{
    LLVMValueRef result = cast_whole_lanes(splitter, value, start, type);
    if (result || !is_vector_type(type))
        return result ? result : cast_by_shifts(splitter, value, start, type);
    if (scalar_bits(type) > 1 && scalar_bits(type) * lane_count(type) == 32)
        return build_bitcast(splitter->lowering, cast_piece(splitter, value, start, splitter->lowering->i32), type);
    struct lane lanes[WIDEST_PIECE] = {0};
    for (unsigned i = 0; i < lane_count(type); i++)
        lanes[i].piece = cast_piece(splitter, value, start + i * scalar_bits(type), scalar_type(type));
    return gather(splitter, lanes, type);
}

static void split_bitcast(struct splitter *splitter, LLVMValueRef cast)
{
    LLVMTypeRef type = LLVMTypeOf(cast);
    struct parts parts = natural_shape(splitter, type);
    for (unsigned part = 0, first = 0; part < parts.count; first += lanes_in(parts.values[part++]))
        parts.values[part] =
            cast_piece(splitter, LLVMGetOperand(cast, 0), first * scalar_bits(type), LLVMTypeOf(parts.values[part]));
    finish(splitter, cast, parts);
}

// Calls, returns, and the memory, image and subgroup intrinsics keep their vectors of words on every target.
static void keep_whole(struct splitter *splitter, LLVMValueRef call)
{
    for (unsigned i = 0; i < operand_count(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (!is_whole(splitter->lowering->target, LLVMTypeOf(operand))) {
            struct parts words = cut_like(splitter, operand, natural_shape(splitter, LLVMTypeOf(operand)));
            struct lane lanes[WIDEST_PIECE] = {0};
            for (unsigned word = 0; word < words.count; word++)
                lanes[word].piece = words.values[word];
            LLVMSetOperand(call, i, gather(splitter, lanes, LLVMTypeOf(operand)));
        }
    }
}

static void split_call(struct splitter *splitter, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (!intrinsic && !called_definition(call))
        refuse_instruction(splitter->lowering->program, call);
    else if (intrinsic_is_arithmetic(intrinsic))
        split_lanewise(splitter, call);
    else
        keep_whole(splitter, call);
}

static void split(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractElement: split_extract(splitter, instruction); break;
    case LLVMInsertElement: split_insert(splitter, instruction); break;
    case LLVMShuffleVector: split_shuffle(splitter, instruction); break;
    case LLVMBitCast: split_bitcast(splitter, instruction); break;
    case LLVMCall: split_call(splitter, instruction); break;
    case LLVMRet: keep_whole(splitter, instruction); break;
    case LLVMPHI:
        if (!is_whole(splitter->lowering->target, type))
            split_phi(splitter, instruction, natural_shape(splitter, type));
        break;
    default: split_lanewise(splitter, instruction);
    }
}

static bool matters(const struct target *target, LLVMTypeRef type)
{
    (void)target;
    return is_vector_type(type);
}

void split_vectors(struct lowering *lowering, LLVMValueRef function)
{
    split_function(lowering, function, matters, split, cut_like);
}
