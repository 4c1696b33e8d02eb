# RUN: %python %s %t
"""--reflect, against the layout that clspv documents."""

import json

from commands import enter_scratch_folder, output_of

SOURCE = """
typedef long réel;
constant int table[2] = {1, 0x0a0b0c0d};
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global réel *out, char c, local float4 *scratch, int n)
{
    scratch[n] = c;
    *out = *out * table[n] + (int)scratch[0].x;
}
""".encode()
COMMON = [{"name": "out", "type": "réel*", "kind": "global", "size": 8},
          {"name": "c", "type": "char", "kind": "value", "size": 1},
          {"name": "scratch", "type": "float4*", "kind": "local", "size": 16},
          {"name": "n", "type": "int", "kind": "value", "size": 4}]
PLACES = [{"resource": "storage_buffer", "set": 0, "binding": 0}, {"resource": "push_constant", "offset": 0},
          {"resource": "workgroup", "length_spec_id": 3}, {"resource": "push_constant", "offset": 4}]


def reflect(*words):
    return json.loads(output_of(*words, "--reflect", "-", stdin=SOURCE))


enter_scratch_folder()
vulkan = reflect("aclspv", "-module-constants-in-storage-buffer")
assert (vulkan["target"], vulkan["spirv_version"]) == ("vulkan", "1.0")
assert "shaderInt64" in vulkan["features"] and "shaderFloat64" not in vulkan["features"]
assert vulkan["constants"] == {"resource": "storage_buffer", "set": 1, "binding": 0, "size": 8,
                               "data": "010000000d0c0b0a"}, vulkan
assert vulkan["kernels"] == [{
    "name": "k", "required_local_size": [4, 2, 1], "local_memory_size": 0, "push_constant_size": 8,
    "arguments": [common | place for common, place in zip(COMMON, PLACES)]}], vulkan
assert reflect("aclbi", "--gpu", "g72") == {
    "target": "bifrost", "gpu": "g72",
    "kernels": [{"name": "k", "required_local_size": [4, 2, 1], "local_memory_size": 0, "arguments": COMMON}]}
