#include "value.h"

kernel void fill(global int *out, int n)
{
    *out = ADD(VALUE, n);
}
