// Constants whose bits are read with another number of lanes.

kernel void constants(global uint *out, uint x)
{
    *(global uchar8 *)out = (uchar8)(1, 2, 3, 4, 5, 6, 7, 8);
    *(global ulong *)(out + 2) = 0x1122334455667788;
    *(global short2 *)(out + 4) = (short2)(0, -2);
    out[5] = as_ushort((uchar2)(128, 129)) + x;
    *(global ulong4 *)(out + 8) = (ulong4)(1, 1UL << 32, -1, 5);
}

/* TEST
variants("-O0", "-O2")
words = [0x04030201, 0x08070605, 0x55667788, 0x11223344, 0xFFFE0000, 0x8181, 0, 0, 1, 0, 0, 1, 2**32 - 1, 2**32 - 1, 5, 0]
run("constants", 1, InOut(np.zeros(16, uint32), words), 1)
*/
