// LLVM's reader trusts its input, so ours is checked first. The checksum is in a block of its own after the magic
// number, where no truncation can remove it. LLVM passes over a block that it does not know.
#include "frontend/object.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <string.h>
#include <zlib.h>

struct object_header {
    char magic[4];
    uint32_t enter_block, block_words;
    char tag[4];
    uint32_t checksum; // the CRC-32 of all that follows
};

// ENTER_SUBBLOCK takes 2 bits; then come the block's id, 100, in 8, and the width of its abbreviations.
static const struct object_header model = {
    {'B', 'C', '\xc0', '\xde'}, 1 | 100 << 2 | 2 << 10, 2, {'a', 'c', 'l', 'c'}, 0};

static struct object_header header_for(const char *body, size_t size)
{
    struct object_header header = model;
    header.checksum = (uint32_t)crc32_z(0, (const Bytef *)body, size);
    return header;
}

void object_write(LLVMModuleRef module, struct bytes *out)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    const char *body = LLVMGetBufferStart(buffer) + sizeof model.magic;
    size_t size = LLVMGetBufferSize(buffer) - sizeof model.magic;
    struct object_header header = header_for(body, size);
    bytes_append(out, &header, sizeof header);
    bytes_append(out, body, size);
    LLVMDisposeMemoryBuffer(buffer);
}

// Either of two marks shows a file to be ours, so that damage to one does not skip the check.
static bool is_damaged(const struct clang_file *file)
{
    struct object_header found;
    if (file->size < sizeof found)
        return file->size && !memcmp(file->data, model.magic, 1);
    memcpy(&found, file->data, sizeof found);
    bool has_tag = found.block_words == model.block_words && !memcmp(found.tag, model.tag, sizeof found.tag);
    if (!has_tag && found.enter_block != model.enter_block)
        return false;
    struct object_header wanted = header_for(file->data + sizeof found, file->size - sizeof found);
    return memcmp(&found, &wanted, sizeof found) != 0;
}

bool object_read(struct program *program, LLVMContextRef context, const struct clang_file *file, LLVMModuleRef *module)
{
    struct diagnostics *diagnostics = program->diagnostics;
    struct location place = {.file = file->name};
    if (is_damaged(file))
        return report_error_at(diagnostics, place, "this object is damaged: it does not match its checksum");
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(file->data, file->size, file->name, true);
    char *problem = NULL;
    // LLVM's reader of text needs names to tell values apart.
    LLVMContextSetDiscardValueNames(context, false);
    if (LLVMParseIRInContext2(context, buffer, module, &problem))
        report_error(diagnostics, "cannot read the IR: %.*s", (int)strcspn(problem, "\n"), problem);
    else if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &problem))
        report_error_at(diagnostics, place, "invalid IR: %.*s", (int)strcspn(problem, "\n"), problem);
    LLVMDisposeMessage(problem);
    LLVMDisposeMemoryBuffer(buffer);
    if (diagnostics->error_count)
        return false;

    size_t name_length = 0;
    if (LLVMGetSourceFileName(*module, &name_length) && !name_length)
        LLVMSetSourceFileName(*module, file->name, strlen(file->name));
    const char *triple = LLVMGetTarget(*module), *wanted = program->target.pointer_bits == 64 ? "spir64" : "spir";
    return (strcspn(triple, "-") == strlen(wanted) && strncmp(triple, wanted, strlen(wanted)) == 0) ||
           report_error_at(diagnostics, place, "the IR is for '%s', not for %s", triple, wanted);
}
