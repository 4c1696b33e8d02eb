// A required subgroup size is honoured, passed on to the host, or refused.
// RUN: aclbi --gpu g52 -DSIZE='intel_reqd_sub_group_size(8)' %s -o %t.bi
// RUN: not aclbi --gpu g52 -DSIZE='intel_reqd_sub_group_size(16)' %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=WIDER
// RUN: not aclbi --gpu g76 -DSIZE='qcom_reqd_sub_group_size("half")' %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=HALF
// RUN: not aclspv -DSIZE='intel_reqd_sub_group_size(12)' %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: aclspv -Werror -DSIZE='qcom_reqd_sub_group_size("full")' -S %s --reflect %t.json | FileCheck %s --check-prefix=TEXT
// RUN: FileCheck %s --check-prefix=JSON --implicit-check-not=required_subgroup_size < %t.json
// TEXT: OpString "intel_reqd_sub_group_size(128)"
// JSON: "required_subgroup_size": 128

uint total(uint x)
{
    return sub_group_reduce_add(x);
}

// WIDER: subgroup_size.cl:[[@LINE+3]]:{{[0-9]+}}: error: kernel 'sum' requires subgroups of 16, but this GPU's have 8
// HALF: error: kernel 'sum' requires subgroups of 64, but this GPU's have 8
// ODD: error: kernel 'sum' requires subgroups of 12, but their size is a power of two up to 128
__attribute__((SIZE)) kernel void sum(global uint *out)
{
    *out = total(get_local_id(0));
}

// This kernel cannot tell what size it runs at.
__attribute__((intel_reqd_sub_group_size(32))) kernel void indifferent(global uint *out)
{
    *out = 1;
}
