// The optimiser's own use of other widths must not reach a module whose source has only 32-bit types.
// RUN: aclspv --emit-llvm %s -o - | FileCheck %s --implicit-check-not='{{[^.]i(8|16|33|64) }}'

typedef struct {
    int a, b;
} pair;

// CHECK: @only_words(
kernel void only_words(global pair *out, global const pair *in, uint n)
{
    bool seen[4] = {0};
    uint total = 0;
    for (uint i = 0; i < n; i++) {
        seen[in[i].a & 3] = true;
        total += i;
    }
    out[0] = in[n];
    out[1] = (pair){seen[n & 3], mul_hi(total, n * 0x1000000u) + ((in->b & 255) == 7)};
}

/* TEST
pairs = np.array([[1, 7], [2, 0], [6, 0], [9, 0], [5, 0], [1, 0], [-4, 12]], int32)
run("only_words", 1, Out([[-4, 12], [1, 1]]), pairs, 6)
*/
