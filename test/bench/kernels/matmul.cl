// A product of square matrices, with four results for each work-item.
// aclrun: --global 32,128 --local 8,8 zeros:float:16384 in:float in:float int:128

kernel void matmul(global float *c, global const float *a, global const float *b, int n)
{
    int column = 4 * get_global_id(0), row = get_global_id(1);
    float4 sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * vload4(0, b + k * n + column);
    vstore4(sum, 0, c + row * n + column);
}
