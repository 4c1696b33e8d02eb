// Tuples and clauses.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s

// A chain of sums and logic uses both units, and only its end is written to a register.
// CHECK-LABEL: .kernel chain
// CHECK: +LOAD
// CHECK: *IADDC.i32 t0,
// CHECK-NEXT: +MUX.i32.bit t1,
// CHECK-NEXT: *ISUBB.i32 t0, t1,
// CHECK-NEXT: +MUX.i32.bit r{{[0-9]+}}:t1,
kernel void chain(global uint *p)
{
    uint a = p[0], b = p[1];
    p[0] = (((a + b) & 0x1234) - b) | 0x99;
}

// A pointer is added in a message's tuple: the push buffer pairs the pointer with the zero high word.
// CHECK-LABEL: .kernel address
// CHECK: *IADDC.i32 {{.*}}u[[ENTRY:[0-9]+]].w{{[01]}}
// CHECK-NEXT: +LOAD.i32 {{t1?}}, u[[ENTRY]].w{{[01]}}
kernel void address(global uint *out, global const uint *a, global const uint *b)
{
    out[0] = a[a[0]] + b[a[0]];
}

// Long arithmetic fills whole clauses.
// CHECK-LABEL: .kernel long_clauses
// CHECK: +LOAD
// CHECK: clause_{{[0-9]+}}:
// CHECK-COUNT-8: {{^ *\*FMA.f32 [^c]*$[[:space:]] *\+NOP$}}
// CHECK-NEXT: clause_
kernel void long_clauses(global float *p)
{
    float x = p[0];
    for (int i = 0; i < 12; i++)
        x = fma(x, x, x);
    p[0] = x;
}

// A loop's counter and test cost no move, and the comparison shares the branch's tuple.
// CHECK-LABEL: .kernel loop
// CHECK: *FMA.f32
// CHECK-NOT: MOV
// CHECK: *CSEL
// CHECK-NEXT: +BRANCHZ.i16.eq t.h0,
kernel void loop(global float *p)
{
    float x = p[0];
#pragma nounroll
    for (int i = as_int(p[1]); i; i--)
        x = fma(x, x, x);
    p[0] = x;
}
