// A driver is asked not to unroll where that would take it seconds: many loops in a kernel that it inlines to a huge size.
// RUN: aclspv -S -DSTEP='x = x / y' %s | grep -c DontUnroll | grep -x 256
// RUN: aclspv -S -DSTEP='x = x * y' %s | not grep DontUnroll
#define LOOP for (int i = 0; i < 3; i++) STEP;
#define FOUR(code) code code code code

kernel void chain(global double *data, double y)
{
    double x = *data;
    FOUR(FOUR(FOUR(FOUR(LOOP))))
    *data = x;
}
