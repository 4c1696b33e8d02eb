// Buffers, images and samplers.
#ifndef ACLC_OPENCL_MEMORY_MEMORY_H
#define ACLC_OPENCL_MEMORY_MEMORY_H

#include "opencl/queue.h"

enum {
    MEM_KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    MEM_HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    MEM_HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

// A box of bytes, rows and slices. An array's layers are slices, and a buffer is one row.
struct region {
    uint64_t origin[3], extent[3];
};

// What one device keeps of a memory object. A sub-buffer has neither.
struct replica {
    struct device_memory *memory;
    struct device_image *image;
};

struct _cl_mem {
    struct handle handle;
    cl_mem_object_type type;
    cl_mem_flags flags;
    struct property_list properties;
    size_t size;
    void *host;      // CL_MEM_USE_HOST_PTR's, or the matching part of the parent's
    cl_mem parent;   // held: the buffer that a sub-buffer or an image was made from
    cl_mem root;     // the object that owns the bytes, which may be this one
    uint64_t offset; // in the root

    struct image image;
    size_t row_pitch, slice_pitch; // of `host` and the parent, or else tightly packed

    // Under the context's lock
    struct mapping *mappings;
    void *shadow; // of a root: what is mapped, when the device's memory cannot be

    // Of a root in a context of several devices, under the sequencer's lock
    uint32_t current_replicas; // a bit for each one that holds the contents; zero while there are none
    uint32_t running_uses;
    bool is_migrating;
    cl_int migration_error;

    struct replica replicas[]; // by the device's position in the context
};

struct _cl_sampler {
    struct handle handle;
    cl_bool is_normalised;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint32_t bits; // SAMPLER_*
    struct property_list properties;
};

static inline bool mem_is_image(cl_mem memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER;
}

// memory.c
// Checks the flags against each other, the host pointer and the parent, if there is one, and adds what is inherited.
cl_int mem_settle_flags(cl_context context, cl_mem_flags *flags, const void *host, cl_mem parent);
cl_int mem_check_properties(cl_context context, const cl_mem_properties *properties);
cl_mem mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, void *host, cl_mem parent);
// Gives a new object its storage, and what `host` holds if the flags ask for that.
cl_int mem_initialise(cl_mem memory, void *host);
// Where `origin` of the object lies on a device. Storage there is made at the first call.
bool mem_place(cl_mem memory, unsigned position, const uint64_t origin[3], struct place *place,
               struct device_error *error);
struct region mem_whole(cl_mem memory);
// Checks that a command of `queue` may use the object.
cl_int mem_check_object(cl_command_queue queue, cl_mem memory);
// Also that it is a buffer or an image, and that the host may do these CL_MAP_READ and CL_MAP_WRITE accesses.
cl_int mem_check_use(cl_command_queue queue, cl_mem memory, bool wants_image, cl_map_flags host_access);

// buffer.c
cl_int buffer_region(cl_mem buffer, size_t offset, size_t size, struct region *region);

// image.c
bool image_has_slices(const struct image *image);
cl_int image_region(cl_mem image, const size_t *origin, const size_t *extent, struct region *region);
// Checks the pitches of host memory that holds `extent` of the image, and fills in those that are zero.
bool image_settle_pitches(const struct image *image, const uint64_t extent[3], size_t *row_pitch, size_t *slice_pitch);

// texel.c. `colour` is four floats or four integers, as the format says.
void texel_pack(struct image_format format, const void *colour, uint8_t texel[16]);

// map.c
cl_uint mappings_count(cl_mem memory);
void mappings_free(cl_mem memory);

// migration.c, under the sequencer's lock. In a context of one device these do nothing.
// Returns CL_SUBMITTED once the command's memory is on its device, CL_QUEUED while some is on its way, or an error.
cl_int migration_gather(cl_event event);
void migration_begin_uses(cl_event event);
void migration_end_uses(cl_event event);

#endif
