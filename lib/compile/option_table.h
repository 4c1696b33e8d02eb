// The one table from which both compilers read their command line and write their --help.
#ifndef ACLC_COMPILE_OPTION_TABLE_H
#define ACLC_COMPILE_OPTION_TABLE_H

#include "compile/options.h"

enum compilers { ACLSPV = 1 << ACLC_VULKAN, ACLBI = 1 << ACLC_BIFROST, BOTH = ACLSPV | ACLBI };

// What an option does to its field in struct options.
enum option_action {
    HEADING,     // not an option: starts a section of the help
    ACCEPT,      // nothing
    SET_FLAG,    // bool; the option may end in =0 or =1
    CLEAR_FLAG,  // the opposite
    SET_TO,      // unsigned, to values[0]
    SET_NUMBER,  // unsigned
    SET_TEXT,    // const char *
    SET_CHOICE,  // unsigned, to the entry of `values` at the word's position in `value`, or to that position
    ADD_CHOICES, // unsigned: likewise for each word of a list, or-ed together
    ADD_WORDS,   // string_list, from a list with commas
};

struct option {
    const char *name;  // without its dash; a final * stands for anything, with any value
    const char *value; // how the help shows the value, with | between choices; null if it takes none
    enum compilers compilers;
    enum option_action action;
    size_t field;
    const unsigned *values;
    const char *help;     // null leaves it out of the help
    const char *to_clang; // passed to Clang too, followed by the value
    size_t given;         // a bool to set when the option appears, or 0
};

extern const struct option option_table[];
extern const size_t option_count;

#endif
