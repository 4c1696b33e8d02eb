// Where Mesa's present code has one way to do a thing, so has ours.
// RUN: aclbi -cl-std=CL3.0 --verify-each -S %s -o - | FileCheck %s --implicit-check-not=BRANCHZ.i32 \
// RUN:   --implicit-check-not='i32.not'
// RUN: aclbi -cl-std=CL3.0 --verify-each --gpu g72 -S %s -o - | FileCheck %s --check-prefix=G72 --implicit-check-not=WMASK

// Only the last clause ends a work-item without a jump to zero.
// CHECK-LABEL: .kernel early_end
// CHECK: BRANCHZ.i16.eq
// CHECK: +JUMP {{(t1, )?}}0{{$}}
kernel void early_end(global volatile uint *p, uint n)
{
    if (p[0]) {
        p[1] = ~(p[2] ^ n);
        p[3] = 1;
    } else {
        atomic_inc(p);
    }
}

// CHECK-LABEL: .kernel write
// CHECK: LEA_ATTR_TEX.auto
kernel void write(write_only image2d_t image) { write_imagei(image, (int2)(0), 5); }

// CHECK-LABEL: .kernel shuffle
// CHECK-COUNT-8: CLPER.i32.subgroup8 {{.*}}, {{[0-7]$}}
// CHECK: WMASK
// G72-LABEL: .kernel shuffle
// G72-COUNT-5: CLPER_OLD
kernel void shuffle(global uint *p)
{
    uint i = get_global_id(0), x = p[i];
    p[i] = sub_group_any(sub_group_shuffle(x, x >> 8) > 3);
}
