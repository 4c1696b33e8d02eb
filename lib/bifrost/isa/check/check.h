// The stages of bi_check_program(), in their order. Each assumes that those before it passed.
#ifndef ACLC_BIFROST_ISA_CHECK_H
#define ACLC_BIFROST_ISA_CHECK_H

#include "bifrost/isa/rules.h"

bool bi_check_clause(const struct bi_program *program, const struct bi_program_clause *item,
                     const struct bi_launch_state *state);
bool bi_check_flow(struct bi_program *program);
bool bi_check_scoreboard(const struct bi_program *program);

// Sets of registers.
struct bi_register_use {
    uint64_t reads, writes;
};
struct bi_register_use bi_port_use(const struct bi_tuple *tuple);
struct bi_register_use bi_staging_use(const struct bi_clause *clause);

static inline unsigned bi_lowest_register(uint64_t registers)
{
    return (unsigned)__builtin_ctzll(registers);
}

#endif
