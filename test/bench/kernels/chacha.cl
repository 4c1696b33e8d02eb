// One block of ChaCha20's key stream for each work-item.
// aclrun: --global 16384 --local 64 zeros:uint:262144 in:uint

void quarter_round(uint *s, int a, int b, int c, int d)
{
    s[d] = rotate(s[d] ^ (s[a] += s[b]), 16U);
    s[b] = rotate(s[b] ^ (s[c] += s[d]), 12U);
    s[d] = rotate(s[d] ^ (s[a] += s[b]), 8U);
    s[b] = rotate(s[b] ^ (s[c] += s[d]), 7U);
}

kernel void chacha(global uint *out, global const uint *state)
{
    uint id = get_global_id(0), s[16];
    for (int i = 0; i < 16; i++)
        s[i] = i == 12 ? id : state[i];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(s, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(s, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        out[16 * id + i] = s[i] + (i == 12 ? id : state[i]);
}
