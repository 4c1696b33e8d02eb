// Fast math must not see through a volatile variable, which is how programs keep the error of a sum.
/* TEST
options("-cl-fast-relaxed-math")
large = (np.arange(1, 9) * 2.0 ** 26).astype(float32)
small = np.arange(1, 9).astype(float32) / 4
lost = (small - ((large + small) - large)).astype(float32)
for kernel in "in_scalars", "in_a_struct", "through_a_cast", "as_bits":
    run(kernel, 8, Out(lost), large, small)
*/
kernel void in_scalars(global float *lost, global const float *large, global const float *small)
{
    size_t i = get_global_id(0);
    volatile float sum = large[i] + small[i];
    volatile float kept = sum - large[i];
    lost[i] = small[i] - kept;
}

kernel void in_a_struct(global float *lost, global const float *large, global const float *small)
{
    size_t i = get_global_id(0);
    volatile struct {
        float sum, kept;
    } steps;
    steps.sum = large[i] + small[i];
    steps.kept = steps.sum - large[i];
    lost[i] = small[i] - steps.kept;
}

float rounded(float x)
{
    return *(volatile float *)&x;
}

kernel void through_a_cast(global float *lost, global const float *large, global const float *small)
{
    size_t i = get_global_id(0);
    lost[i] = small[i] - rounded(rounded(large[i] + small[i]) - large[i]);
}

kernel void as_bits(global float *lost, global const float *large, global const float *small)
{
    size_t i = get_global_id(0);
    volatile uint sum = as_uint(large[i] + small[i]);
    volatile uint kept = as_uint(as_float(sum) - large[i]);
    lost[i] = small[i] - as_float(kept);
}
