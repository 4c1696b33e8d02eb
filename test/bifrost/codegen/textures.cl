// Halves come straight from the texture unit, and several reads are in flight at once.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s --implicit-check-not=V2F32_TO_V2F16 --implicit-check-not=FADD.f32

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;

// CHECK-LABEL: .kernel sampled
// CHECK: message=texture next=texture{{$}}
kernel void sampled(global half4 *out, read_only image2d_t image)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[4 * y + x] = read_imageh(image, border, (int2)(x - 1, y)) * read_imageh(image, border, (int2)(x + 1, y));
}

// CHECK-LABEL: .kernel fetched
// CHECK: TEXC
kernel void fetched(global half4 *out, read_only image2d_array_t layers, read_only image3d_t solid)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    out[8 * at.z + 4 * at.y + at.x] = read_imageh(layers, at) - read_imageh(solid, at.xzyw);
}

/* TEST
only("bifrost")
every_gpu()
texels = random(float16, (2, 2, 4, 4), -4, 4)
padded = np.pad(texels[0], [(0, 0), (1, 1), (0, 0)])
run("sampled", (4, 2), Out(padded[:, :-2] * padded[:, 2:]), Image("image2d:rgba:half_float:4x2", texels[0]))
run("fetched", (4, 2, 2), Out(texels - texels.transpose(1, 0, 2, 3)),
    Image("image2d_array:rgba:half_float:4x2x2", texels), Image("image3d:rgba:half_float:4x2x2", texels.copy()))
*/
