#include "bifrost/isa/gpu.h"

#include "support/bytes.h"

#include <ctype.h>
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

static const char *model_in(const char *name)
{
    return strncasecmp(name, "mali-", strlen("mali-")) ? name : name + strlen("mali-");
}

const struct bi_gpu *bi_gpu_named(const char *name)
{
    name = model_in(name);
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

#define USE_VULKAN "use aclspv, or the device vulkan, if it has a Vulkan driver"

const char *bi_explain_unknown_gpu(struct arena *arena, const char *name)
{
    static const struct {
        const char *models, *family, *advice;
    } others[] = {
        {" 200 300 400 450 470 ", "an Utgard", "it cannot run compute kernels"},
        {" T604 T620 T622 T624 T628 T720 T760 T820 T830 T860 T880 ", "a Midgard", USE_VULKAN},
        {" G57 G68 G77 G78 G310 G510 G610 G615 G710 G715 ", "a Valhall", USE_VULKAN},
        {" G620 G625 G720 G725 G925 ", "a fifth-generation", USE_VULKAN},
    };
    char *model = arena_printf(arena, " %s ", model_in(name));
    for (char *letter = model; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strstr(others[i].models, model))
            return arena_printf(arena, "the Mali-%sis %s GPU, not a Bifrost: %s", model + 1, others[i].family,
                                others[i].advice);
    struct bytes text = {.arena = arena};
    bytes_printf(&text, "unknown GPU '%s'; choose from", name);
    for (unsigned i = 0; i < BI_GPU_COUNT; i++)
        bytes_printf(&text, "%s %s", i ? "," : "", bi_gpus[i].name);
    return bytes_text(&text);
}
