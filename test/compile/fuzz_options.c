// A libFuzzer target for the text that the compilers read themselves: options, and the aclspv_ attributes.
// `ninja -C build fuzz-options` builds it as build/test/bin/fuzz-options.
#include "compile/options.h"
#include "frontend/attributes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    string_list words = {0};
    struct options options;
    bool is_read = split_words(arena_string(&arena, (const char *)data, size), &words, &diagnostics) &&
                   parse_options(size % 2 ? ACLC_BIFROST : ACLC_VULKAN, &words, &options, &diagnostics);
    if (is_read == (diagnostics.error_count != 0))
        abort();

    struct attributes attributes = {0};
    start_attributes(&attributes, &arena);
    for (unsigned subject = 0; subject <= SUBJECT_OTHER; subject++)
        add_attribute(&attributes, &(struct clang_annotation){.text = (const char *)data,
                                                              .length = size,
                                                              .name = "",
                                                              .subject = subject,
                                                              .declaration = &data + subject % 2});
    arena_free(&arena);
    return 0;
}
