// A pointer to a program-scope variable means the same in every kernel.

global int values[2] = {41, 42};
global int *global chosen;

kernel void choose(int index)
{
    chosen = &values[index];
}

kernel void follow(global int *out)
{
    *out = *chosen;
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL2.0")
run("choose", 1, 1)
run("follow", 1, Out([42]))
*/
