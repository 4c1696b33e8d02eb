// aclbi-as INPUT OUTPUT.bi: assembles what aclbi-dis prints, so that tests can write code that no compiler would.
//
// For short tests: NOPs and a destination's ":t0" may be left out; a label is any name; a header without flow= gets
// the flow, prefetch and next message type that the rules want; and // starts a comment. There are more directives:
//   .flip BIT...     inverts those bits of the current clause once it is packed
//   .unpadded        leaves out the padding at the end
//   .code PATH       takes the kernel's code from a file
//   .constants PATH  takes the constant data from a file
#ifndef ACLC_TEST_ASSEMBLER_H
#define ACLC_TEST_ASSEMBLER_H

#include "bifrost/isa/print.h"

struct draft {
    struct bi_clause clause;
    const char *label, *target;
    unsigned line;
    bool has_flow, has_add;
    int message; // as written, or -1
    uint32_t offset;
    VECTOR(uint32_t) flips;
};

struct assembler {
    struct arena arena;
    struct diagnostics diagnostics;
    struct location location;
    char *rest; // of the current line
    struct bi_binary binary;
    VECTOR(struct draft) drafts; // of the last kernel
    bool is_unpadded;
};

// main.c
_Noreturn void fail(struct assembler *assembler, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *next_word(struct assembler *assembler); // null at the end of the line
char *need_word(struct assembler *assembler);
uint32_t parse_number(struct assembler *assembler, const char *text);
uint32_t parse_name(struct assembler *assembler, const char *text, const char *const *names, unsigned count);
struct bi_kernel *current_kernel(struct assembler *assembler);
struct draft *current_draft(struct assembler *assembler);

// directives.c
void parse_directive(struct assembler *assembler, const char *name);

// clauses.c
void parse_header(struct assembler *assembler, const char *label);
void parse_instruction(struct assembler *assembler, char *mnemonic);
void finish_kernel(struct assembler *assembler);

#endif
