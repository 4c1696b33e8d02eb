// Lists of words, such as options and the names of extensions.
#ifndef ACLC_SUPPORT_STRING_LIST_H
#define ACLC_SUPPORT_STRING_LIST_H

#include "support/vector.h"

#include <stdbool.h>

typedef VECTOR(const char *) string_list;

bool string_list_has(const string_list *list, const char *word);
// Appends the words of `text`, which lie between runs of the characters in `separators`.
void string_list_split(struct arena *arena, string_list *list, const char *text, const char *separators);

#endif
