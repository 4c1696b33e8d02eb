#include "bifrost/isa/check/check.h"

bool bi_check_program(struct bi_program *program, const struct bi_launch_state *state)
{
    vector_for_each (item, &program->clauses)
        if (!bi_check_clause(program, item, state))
            return false;
    return bi_check_flow(program) && bi_check_scoreboard(program);
}

bool bi_check_kernel(const struct bi_gpu *gpu, const struct bi_kernel *kernel, bool takes_stored_code,
                     struct diagnostics *diagnostics)
{
    struct arena arena = {0};
    struct bi_program program = {&arena, diagnostics, .name = arena_printf(&arena, "kernel %s", kernel->name)};
    struct bi_launch_state state = {gpu, kernel->register_count, kernel->push_words,
                                    kernel->flags & BI_KERNEL_HAS_BARRIER, takes_stored_code};
    bool is_valid = bi_decode_program(&program, kernel->code, kernel->code_size) && bi_check_program(&program, &state);
    arena_free(&arena);
    return is_valid;
}
