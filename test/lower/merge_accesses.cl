// RUN: aclbi --print-after=merge-accesses %s -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: aclspv --print-after=merge-accesses %s -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: aclspv -arch=spir64 -physical-storage-buffers --print-after=merge-accesses %s -o %t 2>&1 | FileCheck %s --check-prefix=WIDE

// Neighbours are found however their addresses are spelt, in any order, and past a store that cannot reach them.
// CHECK-LABEL: @spellings(
// CHECK: load <4 x i32>
// CHECK-NOT: load
// CHECK: store <2 x i32>
// CHECK-NEXT: ret
kernel void spellings(global uint *p, uint i)
{
    uint a = p[4 * (i + 1) - 1];
    p[4 * i + 9] = a;
    p[4 * i + 8] = p[(i << 2) | 1] * p[i * 4] + p[2 + 4 * i];
}

// With 64-bit addresses an unsigned index may wrap, and then the next element is 16 GiB away.
// NARROW-LABEL: @wraps(
// NARROW: load <2 x i32>
// WIDE-LABEL: @wraps(
// WIDE-NOT: load <2 x i32>
// WIDE: ret
struct __attribute__((aligned(8))) pair { uint x, y; };
kernel void wraps(global uint2 *p, uint i)
{
    p->x = ((global struct pair *)p)[i].x * ((global uint *)&p[i + 1])[-1];
}

// Then random runs of loads and stores, of mixed widths, through pointers that may overlap.

/* TEST
import random as choices
choices.seed(17)
TYPES = {"uchar": uint8, "ushort": uint16, "uint": uint32}
for number in range(12):
    steps = []
    while len(steps) < 40:
        kind, base, stores = choices.choice(list(TYPES)), choices.choice("aab"), choices.random() < 0.4
        start = choices.choice([0, 0, 1, 2, 4])
        group = [(stores, base, kind, start + i) for i in range(choices.choice([2, 3, 4, 8]))]
        for step in choices.sample(group, len(group)):
            steps.insert(len(steps) - choices.randrange(min(len(steps), 3) + 1), step)
    body = "".join(f"((global {kind} *){base})[{i}] = x += 77;" if stores else f"x = x * 5 + ((global {kind} *){base})[{i}];"
                   for stores, base, kind, i in steps)
    append_source(f"kernel void k{number}(global uint4 *a, uint n) {{ global uint4 *b = a + n; uint x = 1; {body} a[7].x = x; }}")
    for n in (0, 1, 3):
        before = random(uint32, 32, 0, 2**32 - 1)
        after, x = before.copy(), 1
        for stores, base, kind, i in steps:
            view = after[4 * n * (base == "b"):].view(TYPES[kind])
            x = (x + 77 if stores else x * 5 + int(view[i])) % 2**32
            if stores:
                view[i] = x % 2**(8 * view.itemsize)
        after[28] = x
        run(f"k{number}", 1, InOut(before, after), uint32(n))
*/
