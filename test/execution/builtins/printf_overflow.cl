// A call whose record does not fit the buffer prints nothing and returns -1.

kernel void fill(global int *status)
{
    for (int i = 0; i < 5; i++)
        status[i] = printf("%d %d\n", i, -i);
}

/* TEST
only("vulkan", "bifrost")
options("-printf-buffer-size=44")
run("fill", 1, Out([0, 0, 0, -1, -1]), prints="0 0\n1 -1\n2 -2\n")
*/
