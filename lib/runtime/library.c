#include "runtime/library.h"

#include <dlfcn.h>
#include <string.h>

bool load_library(const char *file, const char *const *names, void *functions, struct diagnostics *diagnostics)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return report_error(diagnostics, "%s", dlerror());
    for (size_t i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return report_error(diagnostics, "%s", dlerror());
        memcpy((char *)functions + i * sizeof function, (const void *)&function, sizeof function);
    }
    return true;
}
