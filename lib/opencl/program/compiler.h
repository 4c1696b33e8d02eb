// Makes a program binary for one device, by the cache or by libaclc. That library is 60 MB and takes longer to load
// than the rest of a start-up, so it is opened only when the cache misses.
#ifndef ACLC_OPENCL_PROGRAM_COMPILER_H
#define ACLC_OPENCL_PROGRAM_COMPILER_H

#include "aclc/aclc.h"
#include "opencl/platform.h"
#include "opencl/program/binary.h"
#include "opencl/program/options.h"

struct compile_job {
    cl_context context;
    cl_device_id device;
    cl_program_binary_type makes;
    struct build_options options;
    bool links;           // the inputs are bitcode or SPIR-V, not source
    bool has_il;          // the one input is SPIR-V
    bool needs_addresses; // on Vulkan, even if the source does not
    struct aclc_file *inputs;
    const struct aclc_file *headers;
    size_t input_count, header_count;
};

enum compile_status { COMPILE_SUCCEEDED, COMPILE_FAILED, COMPILE_BAD_OPTIONS, COMPILE_NO_COMPILER };

// Both work in the arena of `log`, and may abandon when memory runs out.
enum compile_status compile_program(const struct compile_job *job, struct bytes *file, struct diagnostics *log);
struct digest compile_maker(struct arena *arena, cl_device_id device); // for program_binary.maker
const char *compile_target(cl_device_id device);                       // for program_binary.target

// libaclc.c
struct compile_details;
struct libaclc {
    __typeof__(aclc_compile) *aclc_compile;
    __typeof__(aclc_free_result) *aclc_free_result;
    const struct compile_details *(*aclc_private_details)(const struct aclc_result *result);
};

// Returns null after reporting an error.
const struct libaclc *libaclc_open(struct diagnostics *log);
// Differs for each build of the compiler or of the platform.
struct digest libaclc_identity(void);

// headers.c: what a compile found, or did not find, on disk.
// Fails if the result may not be reused: a file changed after `start`, or the text depends on more than files do.
bool headers_record(const struct compile_job *job, const struct compile_details *details, struct timespec start,
                    struct bytes *entry);
bool headers_are_unchanged(struct arena *arena, struct record_reader *entry);

#endif
