#include "support/string_list.h"

#include <string.h>

bool string_list_has(const string_list *list, const char *word)
{
    vector_for_each (item, list)
        if (strcmp(*item, word) == 0)
            return true;
    return false;
}

void string_list_split(struct arena *arena, string_list *list, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        vector_push(arena, list, arena_string(arena, text, length));
        text += length;
    }
}
