// RUN: aclspv %s --output-format=ll -o - | FileCheck %s

struct pair { char a; long b; };

// CHECK: spir_kernel void @k({{.*}} !acl.location ![[PLACE:[0-9]+]] !acl.attributes ![[TEXT:[0-9]+]] !acl.arguments ![[ALL:[0-9]+]]
// CHECK: ![[PLACE]] = !{!"{{.*}}kernel_metadata.cl", i32 [[@LINE+7]], i32 6}
// CHECK: ![[TEXT]] = !{!"reqd_work_group_size(4,2,1) vec_type_hint(float4)"}
// CHECK: ![[ALL]] = !{![[A:[0-9]+]], ![[B:[0-9]+]], ![[C:[0-9]+]]}
// CHECK: ![[A]] = !{i32 16, i32 8, i32 2}
// CHECK: ![[B]] = !{i32 1, i32 1, i32 -1}
// CHECK: ![[C]] = !{i32 16, i32 16, i32 -1}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(float4)))
void k(global struct pair *a __attribute__((annotate("aclspv_set(2)"))), global void *b, float3 c)
{
}
