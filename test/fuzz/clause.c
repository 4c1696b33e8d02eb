// libFuzzer's entry point for bare Bifrost code: the decoder, the printer, the packer and the rules.
#include "bifrost/isa/print.h"
#include "bifrost/isa/rules.h"

#include <stdlib.h>
#include <string.h>

// A clause that keeps the rules must mean the same when it is packed again.
static void check_repacking(struct arena *arena, const struct bi_clause *clause)
{
    struct bytes code = {.arena = arena}, before = {.arena = arena}, after = {.arena = arena};
    struct bi_clause unpacked;
    bi_pack_clause(clause, &code);
    if (!bi_unpack_clause(code.data, code.size, &unpacked, NULL))
        abort();
    bi_print_clause(&before, clause, 0);
    bi_print_clause(&after, &unpacked, 0);
    if (strcmp(bytes_text(&before), bytes_text(&after)) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    struct bi_program program = {&arena, &diagnostics, .name = "input"};
    struct bi_launch_state state = {&bi_gpus[size % BI_GPU_COUNT], BI_REGISTER_COUNT, BI_MAX_PUSH_WORDS, true,
                                    .takes_stored_code = false};
    bi_print_code(&(struct bytes){.arena = &arena}, "input", data, size, &diagnostics);
    if (bi_decode_program(&program, data, size) && bi_check_program(&program, &state))
        vector_for_each (item, &program.clauses)
            check_repacking(&arena, &item->clause);
    arena_free(&arena);
    return 0;
}
