// long long is long, as code from C and CUDA expects.

kernel void k(global ulong *out, ulong seed)
{
    unsigned long long state = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    global long long *same = (global long *)out;
    out[0] = state >> 32;
    out[1] = state % 2147483647ULL;
    out[2] = clz(1ULL << (seed & 63)) + min(3LL, -4LL) + sizeof(long long);
    out[3] = ((ulong2)(seed, 2) * 3ULL).x;
    same[4] = -1LL >> 1 == -1 && ~0ULL == ULONG_MAX && __LONG_LONG_MAX__ == LONG_MAX;
}

/* TEST
only("vulkan", "bifrost")
variants("-Werror", "-Werror -cl-std=CLC++2021")
seed = 0xfedcba9876543205
state = (seed * 6364136223846793005 + 1442695040888963407) % 2**64
run("k", 1, Out(uint64([state >> 32, state % 2147483647, 58 - 4 + 8, seed * 3 % 2**64, 1])), uint64(seed))
*/
