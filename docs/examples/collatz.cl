// How many steps of the Collatz sequence take each number, from `first` on, down to 1.
kernel void collatz(global uint *steps, uint first)
{
    size_t i = get_global_id(0);
    uint count = 0;
    for (uint n = first + i; n > 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[i] = count;
}
