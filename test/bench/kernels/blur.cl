// A 5x5 binomial blur of an 8-bit picture, with its edges repeated.
// aclrun: --global 512,256 --local 16,4 zeros:uchar:131072 in:uchar int:512 int:256

constant int weights[5] = {1, 4, 6, 4, 1};

kernel void blur(global uchar *out, global const uchar *in, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 128;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += weights[dy] * weights[dx] *
                   in[clamp(y + dy - 2, 0, height - 1) * width + clamp(x + dx - 2, 0, width - 1)];
    out[y * width + x] = sum >> 8;
}
