// Writes out the binaries that the build embedded.
#include "fill.bi.h"
#include "fill.spv.h"
#include "fill_g72.bi.h"

#include <aclc/aclc.h>
#include <stdio.h>

_Static_assert(fill_fill_n_binding == 1, "-pod-ubo gives the value a binding");

static bool save(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    return file && fwrite(data, size, 1, file) == 1 && fclose(file) == 0;
}

int main(void)
{
    puts(aclc_version());
    bool is_saved = save("fill.spv", fill_spv, sizeof fill_spv) && save("fill.bi", fill_bi, sizeof fill_bi) &&
                    save("fill_g72.bi", fill_g72_bi, sizeof fill_g72_bi);
    return is_saved ? 0 : 1;
}
