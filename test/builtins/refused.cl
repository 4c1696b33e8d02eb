// What the library cannot supply gets an error at the call, on both targets.
// RUN: split-file --leading-lines %s %t
// DEFINE: %{name} =
// DEFINE: %{check} = not aclspv -cl-std=CL2.0 %t/%{name}.cl -o %t/out 2>&1 | FileCheck %s --check-prefix=%{name} && \
// DEFINE:   not aclbi -cl-std=CL2.0 %t/%{name}.cl -o %t/out 2>&1 | FileCheck %s --check-prefix=%{name}
// REDEFINE: %{name} = UNDEFINED
// RUN: %{check}
// REDEFINE: %{name} = OVERLOAD
// RUN: %{check}
// REDEFINE: %{name} = QUEUE
// RUN: %{check}
// REDEFINE: %{name} = FORMAT
// RUN: %{check}
// REDEFINE: %{name} = STRING
// RUN: %{check}
// RUN: not test -e %t/out

//--- UNDEFINED.cl
int missing(int);
kernel void k(global int *out)
{
    // UNDEFINED: UNDEFINED.cl:[[@LINE+1]]:12: error: function 'missing' is called but never defined
    *out = missing(1);
}

//--- OVERLOAD.cl
// Overloads that only the source declares are not the builtins of the same name.
__attribute__((overloadable)) float mix(float);
__attribute__((overloadable)) int4 rotate(int4, short);
__attribute__((overloadable)) float4 vload4(int);
__attribute__((overloadable)) int get_global_id(float);
kernel void k(global float *out)
{
    // OVERLOAD-DAG: OVERLOAD.cl:[[@LINE+1]]:14: error: function 'mix' is called but never defined
    out[0] = mix(1.0f);
    // OVERLOAD-DAG: OVERLOAD.cl:[[@LINE+1]]:14: error: function 'rotate' is called but never defined
    out[1] = rotate((int4)1, (short)1).x;
    // OVERLOAD-DAG: OVERLOAD.cl:[[@LINE+1]]:14: error: function 'vload4' is called but never defined
    out[2] = vload4(1).x;
    // OVERLOAD-DAG: OVERLOAD.cl:[[@LINE+1]]:14: error: function 'get_global_id' is called but never defined
    out[3] = get_global_id(1.0f);
}

//--- QUEUE.cl
kernel void k(global int *out)
{
    // QUEUE: QUEUE.cl:[[@LINE+1]]:{{[0-9]+}}: error: device-side enqueue is not supported
    *out = get_kernel_work_group_size(^{ *out = 1; });
}

//--- FORMAT.cl
kernel void k(constant char *format)
{
    // FORMAT: FORMAT.cl:[[@LINE+1]]:5: error: printf's format must be a string literal
    printf(format, 1);
}

//--- STRING.cl
kernel void k(constant char *text)
{
    // STRING: STRING.cl:[[@LINE+1]]:5: error: printf's %s takes only string literals
    printf("%s", text);
}
