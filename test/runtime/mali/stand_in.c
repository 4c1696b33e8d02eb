// A stand-in for Linux's panfrost driver, loaded with LD_PRELOAD. It reads each request through the kernel's own
// header, ends the process on any that the kernel would refuse, and runs jobs on the simulator.
//
//   STAND_IN_PRODUCT  the product id (default 0x7212, a G52)
//   STAND_IN_FAILURE  "reset": jobs are stopped, as after 500 ms; "hang": waits time out; "memory": there is none;
//                     "permission": the node cannot be opened; "vendor": there is only Arm's own driver
//   STAND_IN_TRACE    print each job's range
#include "bifrost/isa/descriptors.h"
#include "bifrost/sim/sim.h"
#include "support/numbers.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <panfrost_drm.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define REQUIRE(condition) ((condition) ? (void)0 : refuse(#condition))

enum { MAX_BUFFERS = 1024, LOWEST_ADDRESS = 32 << 20, CORE_MASK = 0x5, CORE_SLOTS = 3, THREADS = 1024 };

// The device is a sparse file in which each buffer lies at its GPU address. A handle is an index, plus one.
static int device = -1, display = -1;
static uint8_t *memory;
static struct sim_region buffers[MAX_BUFFERS], listed[MAX_BUFFERS];
static struct sim_request queued;

static _Noreturn void refuse(const char *condition)
{
    fprintf(stderr, "panfrost stand-in: a request breaks the rule that %s\n", condition);
    abort();
}

static bool fails_by(const char *failure)
{
    const char *chosen = getenv("STAND_IN_FAILURE");
    return chosen && !strcmp(chosen, failure);
}

static uint32_t product_id(void)
{
    const char *text = getenv("STAND_IN_PRODUCT");
    return text ? (uint32_t)strtoul(text, NULL, 0) : 0x7212;
}

static struct sim_region *buffer_of(uint32_t handle)
{
    REQUIRE(handle >= 1 && handle <= MAX_BUFFERS && buffers[handle - 1].size);
    return &buffers[handle - 1];
}

static int get_parameter(struct drm_panfrost_get_param *request)
{
    REQUIRE(!request->pad);
    switch (request->param) {
    case DRM_PANFROST_PARAM_GPU_PROD_ID: request->value = product_id(); return 0;
    case DRM_PANFROST_PARAM_SHADER_PRESENT: request->value = CORE_MASK; return 0;
    case DRM_PANFROST_PARAM_THREAD_TLS_ALLOC: request->value = THREADS; return 0;
    default: refuse("it asks for a parameter that a loader needs");
    }
}

static uint64_t find_room(uint64_t size, uint64_t alignment)
{
    uint64_t address = LOWEST_ADDRESS;
    for (unsigned i = 0; i < MAX_BUFFERS; i++) {
        if (address < buffers[i].address + buffers[i].size && buffers[i].address < address + size) {
            address = align_up(buffers[i].address + buffers[i].size, alignment);
            i = -1u;
        }
    }
    return address;
}

static int create_buffer(struct drm_panfrost_create_bo *request)
{
    REQUIRE(request->size && !request->pad && !(request->flags & ~PANFROST_BO_NOEXEC));
    bool is_executable = !(request->flags & PANFROST_BO_NOEXEC);
    REQUIRE(!is_executable || is_power_of_two(request->size));
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t size = align_up(request->size, page), address = find_room(size, is_executable ? size : page);
    unsigned index = 0;
    while (index < MAX_BUFFERS && buffers[index].size)
        index++;
    if (index == MAX_BUFFERS || address + size > 1ull << 32 || fails_by("memory"))
        return ENOMEM;
    buffers[index] = (struct sim_region){address, size, memory + address, is_executable};
    request->handle = index + 1;
    request->offset = address;
    return 0;
}

static int map_buffer(struct drm_panfrost_mmap_bo *request)
{
    REQUIRE(!request->flags);
    request->offset = buffer_of(request->handle)->address;
    return 0;
}

static int close_buffer(const struct drm_gem_close *request)
{
    struct sim_region *buffer = buffer_of(request->handle);
    REQUIRE(
        !fallocate(device, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)buffer->address, (off_t)buffer->size));
    *buffer = (struct sim_region){0};
    return 0;
}

static uint32_t word_at(uint64_t address)
{
    uint32_t word;
    memcpy(&word, memory + address, sizeof word);
    return word;
}

static uint64_t listed_bytes_from(uint64_t address)
{
    for (uint32_t i = 0; i < queued.region_count; i++)
        if (address - listed[i].address < listed[i].size)
            return listed[i].address + listed[i].size - address;
    return 0;
}

// The simulator has one core, and shares its structs with the loader. So read the bytes by hand, for all cores.
static void check_descriptors(uint64_t job)
{
    REQUIRE(listed_bytes_from(job) >= 192 && word_at(job + 16) == 0x00010109 && word_at(job + 64) == 3);
    uint32_t state = word_at(job + 120), storage = word_at(job + 176);
    REQUIRE(listed_bytes_from(state) >= 64 && listed_bytes_from(storage) >= 32);
    REQUIRE(listed_bytes_from(word_at(state)) >= 128);
    REQUIRE(listed_bytes_from(word_at(job + 112)) >= (word_at(state + 48) >> 15 & 127) * 8ull);
    uint32_t private_base = word_at(storage + 8), local = word_at(storage + 4);
    REQUIRE(!private_base || listed_bytes_from(private_base) >= (16ull << word_at(storage)) * THREADS * CORE_SLOTS);
    REQUIRE(local == 31 || listed_bytes_from(word_at(storage + 16)) >= (uint64_t)CORE_SLOTS << ((local >> 8) - 1)
                                                                                            << (local & 31));
    if (getenv("STAND_IN_TRACE"))
        fprintf(stderr, "job %08x %08x %08x state %08x %08x\n", word_at(job + 32), word_at(job + 36), word_at(job + 40),
                word_at(state + 16), word_at(state + 48));
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = ((const struct sim_region *)left)->address, b = ((const struct sim_region *)right)->address;
    return (a > b) - (a < b);
}

// The job runs only when it is waited for, so a loader that does not wait sees no results.
static int submit(const struct drm_panfrost_submit *request)
{
    REQUIRE(!queued.job && request->jc && !request->requirements && !request->in_sync_count && !request->out_sync);
    REQUIRE(request->bo_handle_count <= MAX_BUFFERS);
    const uint32_t *handles = (const uint32_t *)(uintptr_t)request->bo_handles;
    for (uint32_t i = 0; i < request->bo_handle_count; i++)
        listed[i] = *buffer_of(handles[i]);
    qsort(listed, request->bo_handle_count, sizeof *listed, compare_addresses);
    for (uint32_t i = 1; i < request->bo_handle_count; i++)
        REQUIRE(listed[i].address != listed[i - 1].address);
    queued = (struct sim_request){bi_gpu_with_id(product_id()), listed, request->bo_handle_count, request->jc, {0}};
    check_descriptors(request->jc);
    return 0;
}

static int wait_for_buffer(const struct drm_panfrost_wait_bo *request)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    REQUIRE(!request->pad && request->timeout_ns / 1000000000 > now.tv_sec);
    REQUIRE(queued.job && listed_bytes_from(buffer_of(request->handle)->address));
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    if (!fails_by("hang") && !fails_by("reset") && !simulate_job(&queued, &diagnostics))
        fprintf(stderr, "panfrost stand-in: %s", bytes_text(&diagnostics.text));
    arena_free(&arena);
    // On a page fault the kernel disables the address space, so the GPU writes nothing more.
    if ((uint8_t)word_at(queued.job) >= BI_JOB_PAGE_FAULT)
        memset(memory + queued.job, 0, offsetof(struct bi_job, fault_address) + sizeof(uint64_t));
    if (fails_by("reset"))
        nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
    queued.job = 0;
    return fails_by("hang") ? ETIMEDOUT : 0;
}

static int get_version(struct drm_version *request, const char *name)
{
    memcpy(request->name, name, MIN(request->name_len, strlen(name)));
    request->name_len = strlen(name);
    return 0;
}

// Returns an error number.
static int serve(unsigned long request, void *argument)
{
    // Any request may be interrupted by a signal, and must then be made again.
    static unsigned request_count;
    if (++request_count % 7 == 0)
        return EINTR;
    switch (request) {
    case DRM_IOCTL_VERSION: return get_version(argument, "panfrost");
    case DRM_IOCTL_GEM_CLOSE: return close_buffer(argument);
    case DRM_IOCTL_PANFROST_GET_PARAM: return get_parameter(argument);
    case DRM_IOCTL_PANFROST_CREATE_BO: return create_buffer(argument);
    case DRM_IOCTL_PANFROST_MMAP_BO: return map_buffer(argument);
    case DRM_IOCTL_PANFROST_SUBMIT: return submit(argument);
    case DRM_IOCTL_PANFROST_WAIT_BO: return wait_for_buffer(argument);
    default: refuse("its number is in the kernel's header");
    }
}

EXPORT int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (file != device && file == display && request == DRM_IOCTL_VERSION)
        return get_version(argument, "display");
    if (file != device || _IOC_TYPE(request) != DRM_IOCTL_BASE)
        return ((__typeof__(ioctl) *)dlsym(RTLD_NEXT, "ioctl"))(file, request, argument);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int error = serve(request, argument);
    pthread_mutex_unlock(&lock);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

static int open_device(int flags)
{
    REQUIRE((flags & O_ACCMODE) == O_RDWR);
    device = memfd_create("panfrost", MFD_CLOEXEC);
    REQUIRE(!ftruncate(device, 1ll << 32));
    memory = mmap(NULL, 1ull << 32, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
    REQUIRE(memory != MAP_FAILED);
    return device;
}

// As on many boards, the first render node is not the GPU. No real one is ever opened.
EXPORT int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strncmp(path, "/dev/dri/", strlen("/dev/dri/")) != 0)
        return openat(AT_FDCWD, path, flags, mode);
    bool is_gpu = !strcmp(path, "/dev/dri/renderD129") && !fails_by("vendor");
    if (is_gpu && !fails_by("permission"))
        return open_device(flags);
    if (!strcmp(path, "/dev/dri/renderD128")) {
        device = -1;
        return display = memfd_create("display", MFD_CLOEXEC);
    }
    errno = is_gpu ? EACCES : ENOENT;
    return -1;
}

EXPORT int access(const char *path, int mode)
{
    if (strcmp(path, "/dev/mali0") != 0)
        return faccessat(AT_FDCWD, path, mode, 0);
    errno = ENOENT;
    return fails_by("vendor") ? 0 : -1;
}
