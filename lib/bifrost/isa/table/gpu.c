#include "bifrost/isa/gpu.h"

#include <string.h>
#include <strings.h>

const struct bi_gpu bi_gpus[BI_GPU_COUNT] = {
    {"g31", 0x7093, 7, 4, 512, true, false, BI_FAST_TABLES | BI_OLD_PERMUTE | BI_WIDE_MULTIPLY},
    {"g51", 0x7090, 7, 4, 768, true, false, BI_FAST_TABLES | BI_OLD_PERMUTE | BI_WIDE_MULTIPLY},
    {"g52", 0x7212, 7, 8, 768, true, false, BI_FAST_TABLES | BI_PERMUTE | BI_DOT_PRODUCT | BI_WIDE_MULTIPLY},
    {"g71", 0x6000, 6, 4, 384, false, true, BI_OLD_PERMUTE},
    {"g72", 0x6221, 6, 4, 384, false, false, BI_FAST_TABLES | BI_OLD_PERMUTE},
    {"g76", 0x7211, 7, 8, 768, true, false, BI_FAST_TABLES | BI_PERMUTE | BI_DOT_PRODUCT | BI_WIDE_MULTIPLY},
};

const struct bi_gpu *bi_gpu_named(const char *name)
{
    if (!strncasecmp(name, "mali-", strlen("mali-")))
        name += strlen("mali-");
    for (unsigned i = 0; i < BI_GPU_COUNT; i++)
        if (!strcasecmp(bi_gpus[i].name, name))
            return &bi_gpus[i];
    return NULL;
}

const struct bi_gpu *bi_gpu_with_id(uint32_t product_id)
{
    // As in Linux, the architecture's major number and the product decide. The two nibbles between are revisions.
    const uint32_t revision_bits = 0x0ff0;
    for (unsigned i = 0; i < BI_GPU_COUNT; i++)
        if (!((bi_gpus[i].product_id ^ product_id) & ~revision_bits))
            return &bi_gpus[i];
    return NULL;
}
