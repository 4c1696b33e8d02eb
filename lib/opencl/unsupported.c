// The optional parts of OpenCL that no device of ours has. Each call gives the error that the specification names for
// such a device, and so looks at few of its parameters.
#include "opencl/platform.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static cl_int lacks(const void *object, enum handle_type type, cl_int invalid, const char *feature)
{
    return handle_is(object, type) ? api_fail(object, CL_INVALID_OPERATION, "this platform has no %s", feature)
                                   : invalid;
}

#define CONTEXT_LACKS(feature) lacks(context, HANDLE_CONTEXT, CL_INVALID_CONTEXT, feature)
#define QUEUE_LACKS(feature) lacks(queue, HANDLE_QUEUE, CL_INVALID_COMMAND_QUEUE, feature)
#define EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event
#define SVM "shared virtual memory"

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    return handle_is(device, HANDLE_DEVICE) ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

cl_int clCreateSubDevicesEXT(cl_device_id device, const cl_device_partition_property_ext *properties, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    return clCreateSubDevices(device, NULL, room, devices, count);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue)
{
    return CONTEXT_LACKS("queues on the device");
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments, size_t size,
                             cl_uint memory_count, const cl_mem *memories, const void **places, EVENTS)
{
    return QUEUE_LACKS("native kernels");
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                    const cl_pipe_properties *properties, cl_int *code_out)
{
    return return_object(NULL, CONTEXT_LACKS("pipes"), code_out);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info query, size_t room, void *value, size_t *size)
{
    return CL_INVALID_MEM_OBJECT; // nothing is a pipe
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    return lacks(program, HANDLE_PROGRAM, CL_INVALID_PROGRAM, "program-scope destructors");
}

// Shared virtual memory

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return return_object(NULL, CONTEXT_LACKS(SVM), NULL);
}

void clSVMFree(cl_context context, void *pointer)
{
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[],
                        void(CL_CALLBACK *function)(cl_command_queue, cl_uint, void *[], void *), void *user, EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size, size_t size,
                           EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer, size_t size, EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, EVENTS)
{
    return QUEUE_LACKS(SVM);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return lacks(kernel, HANDLE_KERNEL, CL_INVALID_KERNEL, SVM);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    if (handle_is(kernel, HANDLE_KERNEL) && name != CL_KERNEL_EXEC_INFO_SVM_PTRS &&
        name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return api_fail(kernel, CL_INVALID_VALUE, "0x%x is not a kernel's setting", name);
    return lacks(kernel, HANDLE_KERNEL, CL_INVALID_KERNEL, SVM);
}

// Sharing with OpenGL and EGL. The loader exports these calls whether or not a platform has the extension.

#define CREATES(type, name, ...)                                                                                       \
    type name(cl_context context, __VA_ARGS__, cl_int *code_out)                                                       \
    {                                                                                                                  \
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);                                                      \
    }
#define RETURNS(code, name, ...)                                                                                       \
    cl_int name(__VA_ARGS__)                                                                                           \
    {                                                                                                                  \
        return code;                                                                                                   \
    }
#define SHARED_OBJECTS cl_command_queue queue, cl_uint count, const cl_mem *objects, EVENTS

CREATES(cl_mem, clCreateFromGLBuffer, cl_mem_flags flags, cl_GLuint buffer)
CREATES(cl_mem, clCreateFromGLRenderbuffer, cl_mem_flags flags, cl_GLuint buffer)
CREATES(cl_mem, clCreateFromGLTexture, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture)
CREATES(cl_mem, clCreateFromGLTexture2D, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture)
CREATES(cl_mem, clCreateFromGLTexture3D, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture)
CREATES(cl_mem, clCreateFromEGLImageKHR, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags,
        const cl_egl_image_properties_khr *properties)
CREATES(cl_event, clCreateEventFromGLsyncKHR, cl_GLsync sync)
CREATES(cl_event, clCreateEventFromEGLSyncKHR, CLeglSyncKHR sync, CLeglDisplayKHR display)
RETURNS(CL_INVALID_CONTEXT, clEnqueueAcquireGLObjects, SHARED_OBJECTS)
RETURNS(CL_INVALID_CONTEXT, clEnqueueReleaseGLObjects, SHARED_OBJECTS)
RETURNS(CL_INVALID_CONTEXT, clEnqueueAcquireEGLObjectsKHR, SHARED_OBJECTS)
RETURNS(CL_INVALID_CONTEXT, clEnqueueReleaseEGLObjectsKHR, SHARED_OBJECTS)
RETURNS(CL_INVALID_GL_OBJECT, clGetGLObjectInfo, cl_mem memory, cl_gl_object_type *type, cl_GLuint *name)
RETURNS(CL_INVALID_GL_OBJECT, clGetGLTextureInfo, cl_mem memory, cl_gl_texture_info query, size_t room, void *value,
        size_t *size)
RETURNS(CL_INVALID_OPERATION, clGetGLContextInfoKHR, const cl_context_properties *properties, cl_gl_context_info query,
        size_t room, void *value, size_t *size)
// NOLINTEND(misc-unused-parameters)
