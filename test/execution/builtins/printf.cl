// printf with every kind of argument, and with strings that are chosen at run time.

kernel void scalars(global int *status, int i, float f)
{
    *status = printf("%d %5u|%-4x|%c %hhd %ld %%\n", i, 7u, 255, 'a' - i, (char)(i * 100), i * 10000000000L);
    printf("%f %.2e %g\n", f, f * 1000, 0.5f);
    printf("no arguments\n");
    printf("%s|%5s|%s\n", "text", "ab", "");
}

kernel void vectors(int i, float f)
{
    printf("%v2hhd %v3hhd %v3hd %d\n", (char2)(i, 1), (char3)(1, i, 3), (short3)(1, 2, i), 9);
    printf("%.1v3hlf %v8hlx %v2ld\n", (float3)(f, 2, 3), (uint8)(10, 11, 12, 13, 14, 15, 16, 17), (long2)(i, 5));
}

kernel void choices(void)
{
    int id = get_global_id(0);
    constant char *name = "none";
    for (int i = 0; i < id; i++)
        name = i & 1 ? "even" : "odd";
    if (id < 2)
        printf("small %d %s\n", id, name);
    else
        printf("large %x %s\n", id * 8, name);
}

/* TEST
every_layout()
run("scalars", 1, Out([0]), -2, 1.5,
    prints="-2     7|ff  |c 56 -20000000000 %\n1.500000 1.50e+03 0.5\nno arguments\ntext|   ab|\n")
run("vectors", 1, -2, 1.5, prints="-2,1 1,-2,3 1,2,-2 9\n1.5,2.0,3.0 a,b,c,d,e,f,10,11 -2,5\n")
run("choices", 4, prints="small 0 none\nsmall 1 odd\nlarge 10 even\nlarge 18 odd\n")
*/
