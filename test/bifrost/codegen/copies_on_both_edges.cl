// Both ways out of a branch carry phi copies, and one needs a block of its own. The other's copies must not go before
// the branch, where they would overwrite a value that the first still needs.

kernel void both_edges(global uint *out, global const uint *in)
{
    uint id = get_global_id(0), key = in[id], low = key * 77, high = key >> 3, trace = key;
    switch (key % 8) {
    case 3: low = high = 0;
    case 6:
        for (int i = 0; i < 6; i++)
            trace = (trace ^ trace >> 15) * 33 + 1;
    }
    vstore4((uint4)(low, high, trace, key * 77 / 7), id, out);
}

/* TEST
keys = np.arange(100, 116, dtype=uint32)
trace = keys
for _ in range(6):
    trace = (trace ^ trace >> 15) * 33 + 1
is_kept = keys % 8 != 3
run("both_edges", 16, Out(np.column_stack([keys * 77 * is_kept, (keys >> 3) * is_kept,
                                           np.where(np.isin(keys % 8, [3, 6]), trace, keys), keys * 11])), keys)
*/
