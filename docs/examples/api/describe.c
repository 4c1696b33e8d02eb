// Compiles a kernel from memory for both targets, and prints how to call it.
#include <aclc/aclc.h>

#include <stdio.h>
#include <string.h>

static const char source_text[] = "#include \"real.h\"\n"
                                  "kernel void scale(global real *data, real factor)\n"
                                  "{\n"
                                  "    data[get_global_id(0)] *= factor + BIAS;\n"
                                  "}\n";
static const char header_text[] = "typedef float real;\n";

static void print_kernel(const struct aclc_kernel *kernel)
{
    printf("kernel %s\n", kernel->name);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct aclc_argument *argument = &kernel->arguments[i];
        printf("  %s %s", argument->type_name, argument->name);
        if (argument->resource == ACLC_RESOURCE_PUSH_CONSTANT)
            printf(": push constant at offset %u", argument->offset);
        else if (argument->binding != ACLC_NONE)
            printf(": set %u, binding %u", argument->set, argument->binding);
        printf("\n");
    }
}

static bool describe(enum aclc_target target, const char *title)
{
    struct aclc_file source = {"scale.cl", source_text, strlen(source_text)};
    struct aclc_file header = {"real.h", header_text, strlen(header_text)};
    struct aclc_request request = {
        .target = target,
        .options = "-cl-mad-enable -D BIAS=1",
        .sources = &source,
        .source_count = 1,
        .headers = &header,
        .header_count = 1,
    };
    const struct aclc_result *result = aclc_compile(&request);
    bool succeeded = result->succeeded;
    fputs(result->log, stderr);
    if (succeeded)
        printf("%s: %zu bytes\n", title, result->outputs[0].size);
    for (size_t i = 0; i < result->kernel_count; i++)
        print_kernel(&result->kernels[i]);
    aclc_free_result(result);
    return succeeded;
}

int main(void)
{
    return describe(ACLC_VULKAN, "SPIR-V") && describe(ACLC_BIFROST, "Bifrost") ? 0 : 1;
}
