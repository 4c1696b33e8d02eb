// Buffers, constants, program-scope variables and printf, reached by device address from a uniform buffer.

constant int table[] = {5, 6, 7};
int counts[2] = {1, 2};
global int *chosen = &counts[1];

kernel void same(global int *out, global int *a, global int *b, int i)
{
    *out = (a == b) + 10 * table[i] + 100 * ++*chosen + 1000 * !b;
    printf("%d\n", counts[1]);
}

/* TEST
only("vulkan")
options("-cl-std=CL2.0 -arch=spir64 -physical-storage-buffers -module-constants-in-storage-buffer")
variants("", "-pod-ubo")
a, b = int32([0]), int32([0])
run("same", 1, Out([351]), a, a, 0, prints="3\n")
run("same", 1, Out([460]), a, b, 1, prints="4\n")
run("same", 1, Out([1570]), a, None, 2, prints="5\n")
*/
