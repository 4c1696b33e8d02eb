// Expands memcpy, memmove and memset into loads and stores: in line when short, otherwise as a loop.
//
//     memcpy(p, q, 20)       =>       store p, load <4 x i32> q;  store p + 16, load i32 q + 16
#include "lower/lowering.h"

// No target has a wider access. The count is a guess at where a loop's overhead stops mattering; it was not tuned.
enum { WIDEST_PIECE = 16, MOST_INLINE_PIECES = 16 };

struct transfer {
    struct lowering *lowering;
    LLVMValueRef call, destination, source, length; // the source of a memset is its byte
    unsigned destination_alignment, source_alignment;
    bool is_fill, may_overlap, is_volatile;
};

static LLVMTypeRef piece_type(const struct transfer *transfer, unsigned bytes)
{
    unsigned unit = MIN(MIN(bytes, 4), MIN(transfer->destination_alignment, transfer->source_alignment));
    return vector_of(integer_type(transfer->lowering, unit * 8), bytes / unit);
}

static LLVMValueRef repeat_byte(LLVMBuilderRef builder, LLVMValueRef byte, LLVMTypeRef type)
{
    LLVMValueRef lane =
        build_with_constant(builder, LLVMMul, LLVMBuildZExt(builder, byte, scalar_type(type), ""), 0x01010101);
    LLVMValueRef piece = is_vector_type(type) ? LLVMGetPoison(type) : lane;
    for (unsigned i = 0; is_vector_type(type) && i < lane_count(type); i++)
        piece = LLVMBuildInsertElement(builder, piece, lane, constant_of(integers_like(LLVMTypeOf(byte), 32), i), "");
    return piece;
}

// A piece starts at a multiple of its size.
static LLVMValueRef read_piece(const struct transfer *transfer, LLVMValueRef offset, unsigned bytes)
{
    LLVMBuilderRef builder = transfer->lowering->builder;
    if (transfer->is_fill)
        return repeat_byte(builder, transfer->source, piece_type(transfer, bytes));
    LLVMValueRef load =
        LLVMBuildLoad2(builder, piece_type(transfer, bytes), build_byte_offset(builder, transfer->source, offset), "");
    LLVMSetAlignment(load, MIN(transfer->source_alignment, bytes));
    LLVMSetVolatile(load, transfer->is_volatile);
    return load;
}

static void write_piece(const struct transfer *transfer, LLVMValueRef offset, unsigned bytes, LLVMValueRef piece)
{
    LLVMBuilderRef builder = transfer->lowering->builder;
    LLVMValueRef store = LLVMBuildStore(builder, piece, build_byte_offset(builder, transfer->destination, offset));
    LLVMSetAlignment(store, MIN(transfer->destination_alignment, bytes));
    LLVMSetVolatile(store, transfer->is_volatile);
}

// Where the ranges may overlap, everything is read before anything is written.
static void transfer_in_line(const struct transfer *transfer, uint64_t start, uint64_t end, unsigned widest)
{
    struct {
        LLVMValueRef offset, value;
        unsigned bytes;
    } waiting[MOST_INLINE_PIECES + 4];
    unsigned count = 0;
    for (unsigned bytes = widest; start < end; start += bytes) {
        while (bytes > end - start)
            bytes /= 2;
        LLVMValueRef offset = constant_i32(transfer->lowering, (uint32_t)start),
                     value = read_piece(transfer, offset, bytes);
        if (transfer->may_overlap)
            waiting[count++] = (__typeof__(*waiting)){offset, value, bytes};
        else
            write_piece(transfer, offset, bytes, value);
    }
    for (unsigned i = 0; i < count; i++)
        write_piece(transfer, waiting[i].offset, waiting[i].bytes, waiting[i].value);
}

static LLVMValueRef must_run_backwards(const struct transfer *transfer)
{
    LLVMBuilderRef builder = transfer->lowering->builder;
    LLVMTypeRef generic = LLVMPointerTypeInContext(transfer->lowering->context, ADDRESS_GENERIC);
    LLVMValueRef destination = LLVMBuildAddrSpaceCast(builder, transfer->destination, generic, "");
    return LLVMBuildICmp(builder, LLVMIntUGT, destination,
                         LLVMBuildAddrSpaceCast(builder, transfer->source, generic, ""), "");
}

// `length` is a multiple of `bytes`.
static void transfer_in_loop(const struct transfer *transfer, LLVMValueRef length, unsigned bytes)
{
    struct lowering *lowering = transfer->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef backwards = transfer->may_overlap ? must_run_backwards(transfer) : NULL,
                 zero = constant_i32(lowering, 0);
    LLVMBasicBlockRef before = bridge_split_block_before(transfer->call);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(transfer->call);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(lowering->context, after, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, length, zero, ""), after, loop);

    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef done = LLVMBuildPhi(builder, lowering->i32, ""), offset = done;
    LLVMValueRef next = build_with_constant(builder, LLVMAdd, done, bytes);
    if (backwards)
        offset = LLVMBuildSelect(builder, backwards, LLVMBuildSub(builder, length, next, ""), done, "");
    write_piece(transfer, offset, bytes, read_piece(transfer, offset, bytes));
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, next, length, ""), after, loop);
    LLVMAddIncoming(done, (LLVMValueRef[]){zero, next}, (LLVMBasicBlockRef[]){before, loop}, 2);
    build_before(builder, transfer->call);
}

static void expand(struct lowering *lowering, LLVMValueRef call)
{
    build_before(lowering->builder, call);
    struct transfer transfer = {
        .lowering = lowering,
        .call = call,
        .destination = LLVMGetOperand(call, 0),
        .source = LLVMGetOperand(call, 1),
        .length = LLVMBuildIntCast2(lowering->builder, LLVMGetOperand(call, 2), lowering->i32, false, ""),
        .destination_alignment = argument_alignment(call, 0),
        .source_alignment = LLVMIsAMemSetInst(call) ? WIDEST_PIECE : argument_alignment(call, 1),
        .is_fill = LLVMIsAMemSetInst(call),
        .may_overlap = LLVMIsAMemMoveInst(call),
        .is_volatile = constant_operand(call, 3),
    };
    unsigned widest = MIN(WIDEST_PIECE, 4 * MIN(transfer.destination_alignment, transfer.source_alignment));
    bool is_constant = LLVMIsAConstantInt(transfer.length);
    uint64_t length = is_constant ? LLVMConstIntGetZExtValue(transfer.length) : 0;
    if (is_constant && length <= (uint64_t)MOST_INLINE_PIECES * widest) {
        transfer_in_line(&transfer, 0, length, widest);
    } else if (is_constant && !transfer.may_overlap) {
        uint64_t whole = length - length % widest;
        transfer_in_loop(&transfer, constant_i32(lowering, (uint32_t)whole), widest);
        transfer_in_line(&transfer, whole, length, widest);
    } else {
        uint64_t possible_bits = ~bridge_known_bits(lowering->module, transfer.length).zeros;
        transfer_in_loop(&transfer, transfer.length, alignment_at(widest, possible_bits));
    }
    LLVMInstructionEraseFromParent(call);
}

void expand_memory_functions(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function)
        if (LLVMIsAMemIntrinsic(instruction))
            expand(lowering, instruction);
}
