// An image that one kernel both writes and reads, with half texels.
// Lavapipe 22.3 cannot read a storage image without a format, so the Vulkan module is only validated.
// RUN: aclspv -cl-std=CL2.0 %s -o %t.spv && %spirv-val %t.spv
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void twice(read_write image2d_t image)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageh(image, at, read_imageh(image, at) + (half)1);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imagef(image, at, read_imagef(image, at) * 2);
}

/* TEST
options("-cl-std=CL2.0")
only("bifrost")
texels = random(int8, (3, 4, 4)).astype(float32)
run("twice", (4, 3), Image("image2d:rgba:float:4x3", InOut(texels, (texels + 1) * 2)))
*/
