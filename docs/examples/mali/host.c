// Runs scale.cl, compiled beforehand, on a Mali. Given any argument, it uses the simulator instead.
#include "scale.bi.h"

#include <aclc/mali.h>
#include <stdio.h>

enum { COUNT = 1000 };

static bool run(struct aclc_mali *mali)
{
    struct aclc_mali_program *program = aclc_mali_load(mali, scale_bi, sizeof scale_bi);
    // The GPU uses this memory in place. Any other would be copied in and out.
    float *data = program ? aclc_mali_allocate(mali, COUNT * sizeof *data) : NULL;
    if (!data)
        return false;
    for (int i = 0; i < COUNT; i++)
        data[i] = (float)i;

    float factor = 2.5F;
    struct aclc_mali_range range = {.dimensions = 1, .global_size = {COUNT}};
    struct aclc_mali_argument arguments[] = {
        {.kind = ACLC_MALI_BUFFER, .data = data, .size = COUNT * sizeof *data},
        {.kind = ACLC_MALI_VALUE, .data = &factor, .size = sizeof factor},
    };
    if (!aclc_mali_launch(mali, program, "scale", &range, arguments, 2))
        return false;
    printf("%g %g %g ... %g\n", data[0], data[1], data[2], data[COUNT - 1]);
    return true;
}

int main(int argc, char **argv)
{
    (void)argv;
    struct aclc_mali *mali = NULL;
    bool succeeded = aclc_mali_open(argc > 1 ? ACLC_MALI_SIMULATOR : ACLC_MALI_HARDWARE, &mali) && run(mali);
    if (!succeeded)
        fputs(aclc_mali_log(mali), stderr);
    aclc_mali_close(mali); // frees the program and the memory too
    return !succeeded;
}
