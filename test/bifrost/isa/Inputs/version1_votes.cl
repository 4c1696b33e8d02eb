// The source of version1_votes.bi, which release 0.1.0 made by: aclbi -cl-std=CL3.0 --gpu g72 version1_votes.cl
// It holds a WMASK, which later releases do not emit for that GPU. Never make it again.
kernel void votes(global int *p)
{
    int x = p[get_global_id(0)];
    p[get_global_id(0)] = 2 * (sub_group_any(x) != 0) + (sub_group_all(x) != 0);
}
