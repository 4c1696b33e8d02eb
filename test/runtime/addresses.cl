// Buffers, constants, program-scope variables and printf, reached by device address from each kind of block.

constant int table[] = {5, 6, 7};
int counts[2] = {1, 2};
global int *chosen = &counts[1];

kernel void same(global int *out, global int *a, global int *b, uchar i)
{
    *out = (a == b) + 10 * table[i] + 100 * ++*chosen + 1000 * !b;
    printf("%d\n", counts[1]);
}

/* TEST
only("vulkan")
options("-cl-std=CL2.0 -arch=spir64 -physical-storage-buffers -module-constants-in-storage-buffer")
variants("", "-pod-ubo", "-max-pushconstant-size=0 -no-8bit-storage=ubo,pushconstant")
a, b = int32([0]), int32([0])
run("same", 1, Out([351]), a, a, uint8(0), prints="3\n")
run("same", 1, Out([460]), a, b, uint8(1), prints="4\n")
run("same", 1, Out([1570]), a, None, uint8(2), prints="5\n")
*/
