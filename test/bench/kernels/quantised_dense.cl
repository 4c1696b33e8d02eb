// A fully connected layer on bytes with zero points, as an inference library writes it.
// aclrun: --global 2048 --local 64 zeros:char:2048 in:uchar in:uchar int:512 int:3 int:-5

kernel void quantised_dense(global char *out, global const char4 *weights, global const char4 *in, int length,
                            int weight_zero, int input_zero)
{
    int row = get_global_id(0), sum = 0;
    for (int i = 0; i < length / 4; i++) {
        int4 products = (convert_int4(weights[row * (length / 4) + i]) - weight_zero) * (convert_int4(in[i]) - input_zero);
        sum += products.x + products.y + products.z + products.w;
    }
    out[row] = convert_char_sat(sum >> 11);
}
