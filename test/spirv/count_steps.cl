// A pointer that steps through a loop, with several rows read from it, becomes a count of steps.
// RUN: aclspv --print-after=count-steps %s -o %t.spv 2>&1 | FileCheck %s
// CHECK: phi i32
// CHECK: getelementptr inbounds i32, {{.*}}, i32 %i.
/* TEST
every_layout()
a = random(int32, 400, -99, 99)
def total(id, turns, step):
    return sum(a[200 + id + i * step] * a[200 + id + i * step + 30] - a[200 + id + i * step - 60] for i in range(turns))
for step in 1, 4, -3:
    run("rows", 8, Out(np.array([[total(id, id, step), 200 + id + id * step, total(id, id, 4)] for id in range(8)], int32)), a, 30, step)
*/
kernel void rows(global int *out, global const int *a, int n, int step)
{
    int id = get_global_id(0), first = 0, second = 0;
    global const int *p = a + 200 + id, *q = p;
#pragma nounroll
    for (int i = 0; i < 4 * id; i += 4, p += step, q += 4) {
        first += p[0] * p[n] - p[-2 * n];
        second += q[0] * q[n] - q[-2 * n];
    }
    vstore3((int3)(first, p - a, second), id, out);
}
