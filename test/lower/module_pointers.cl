// RUN: aclspv -cl-std=CL2.0 --emit-llvm %s -o - | FileCheck %s

// However many constants a table names, a lookup is one access and needs no branch.
// CHECK-LABEL: @look_up(
// CHECK-NOT: br i1
// CHECK: ret void
constant char *constant words[] = {"one", "two", "three", "four"};
kernel void look_up(global int *out)
{
    out[get_global_id(0)] = words[get_global_id(0)][1];
}

/* TEST
options("-cl-std=CL2.0")
run("look_up", 4, Out([ord(letter) for letter in "nwho"]))
*/
