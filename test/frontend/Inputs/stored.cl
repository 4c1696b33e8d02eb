// stored-0.1.0.bc is this file as release 0.1.0 stored it, with aclspv --output-format=bc.
constant int steps[] = {1, 10, 100};
inline int scaled(int x) { return x * steps[2]; }
kernel void k(global int *out) { out[get_global_id(0)] = scaled(max((int)get_global_id(0), 1)) + steps[get_global_id(0)]; }
