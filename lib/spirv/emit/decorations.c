// Tells the driver what may happen to each buffer and image. By default it assumes that no two variables overlap and
// that nothing else writes them, and OpenCL promises neither: two arguments may be one buffer unless one is restrict.
//
// Mesa moves a load of a NonWritable variable past any store, even one that is Aliased with it, and in return uses the
// scalar cache for it. So an input that may also be an output is NonWritable only where no such move can matter.
#include "spirv/emit/memory.h"

struct traits {
    bool is_read, is_written; // by any name
    bool is_shared;           // another argument may be the same memory
    bool is_ordered;          // the kernel has a barrier or fence for such memory, and it matters to this variable
    bool is_read_first;       // it is only read, and nothing that depends on a read comes after a write
};

bool kernel_orders(const struct emitter *e, enum fence_flags memory)
{
    return e->function->kernel && map_get_number(&e->survey.fences_of, e->function->kernel->function) & memory;
}

static struct traits own_traits(const struct emitter *e, uint32_t object)
{
    const struct object_use *use = &e->program->objects.items[object].use;
    return (struct traits){.is_read = use->is_read || use->atomic_sizes || e->views[object].has_partial_stores,
                           .is_written = use->is_written || use->atomic_sizes};
}

static void decorate_views(struct emitter *e, uint32_t object, struct traits traits)
{
    const struct object_use *use = &e->program->objects.items[object].use;
    const struct views *views = &e->views[object];
    unsigned count = 0;
    for (unsigned i = 0; i < COUNT_OF(views->variables); i++)
        count += views->variables[i].id != 0;
    bool is_coherent = use->is_volatile || (traits.is_written && traits.is_ordered);
    for (unsigned i = 0; i < COUNT_OF(views->variables); i++) {
        uint32_t id = views->variables[i].id;
        if (!id)
            continue;
        if (is_coherent)
            DECORATE(e->module, id, SpvDecorationCoherent);
        if ((!traits.is_written || traits.is_read_first) && !is_coherent)
            DECORATE(e->module, id, SpvDecorationNonWritable);
        if (!traits.is_read)
            DECORATE(e->module, id, SpvDecorationNonReadable);
        if (count == 1 && !traits.is_shared)
            DECORATE(e->module, id, SpvDecorationRestrict);
        else if (traits.is_written)
            DECORATE(e->module, id, SpvDecorationAliased);
    }
}

// An image is never the memory of a buffer that the same kernel writes, nor read as one image and written as another.
static bool may_be_shared(const struct emitter *e, const struct argument *argument)
{
    return (argument->kind == ARGUMENT_GLOBAL && !argument->is_restrict && !e->options->decorates_distinct_buffers) ||
           (argument->kind == ARGUMENT_IMAGE && argument->image_access != IMAGE_READ_ONLY);
}

static bool has_decorated_views(const struct spirv_place *place)
{
    return place->resource == RESOURCE_STORAGE_BUFFER || place->resource == RESOURCE_STORAGE_IMAGE ||
           place->resource == RESOURCE_STORAGE_TEXEL_BUFFER;
}

// The traits of all the buffers that may be one, or of all such images.
static struct traits shared_traits(const struct emitter *e, enum argument_kind kind)
{
    const struct kernel *kernel = e->function->kernel;
    struct traits all = {0};
    unsigned users = 0;
    for (uint32_t i = 0; i < kernel->signature.argument_count; i++) {
        const struct argument *argument = &kernel->signature.arguments[i];
        if (argument->kind != kind || !may_be_shared(e, argument))
            continue;
        struct traits own = own_traits(e, kernel->first_argument_object + i);
        all.is_read |= own.is_read;
        all.is_written |= own.is_written;
        users += own.is_read || own.is_written;
    }
    all.is_shared = users > 1;
    return all;
}

void decorate_arguments(struct emitter *e)
{
    const struct kernel *kernel = e->function->kernel;
    struct traits buffers = shared_traits(e, ARGUMENT_GLOBAL), images = shared_traits(e, ARGUMENT_IMAGE);
    struct access_order order =
        buffers.is_shared && buffers.is_written ? find_access_order(e) : (struct access_order){0};
    for (uint32_t i = 0; i < kernel->signature.argument_count; i++) {
        const struct argument *argument = &kernel->signature.arguments[i];
        uint32_t object = kernel->first_argument_object + i;
        bool is_image = argument->kind == ARGUMENT_IMAGE;
        struct traits own = own_traits(e, object);
        struct traits traits = !may_be_shared(e, argument) ? own : is_image ? images : buffers;
        // Unless it is NonReadable, an image needs a format that the device can read.
        traits.is_read = is_image ? own.is_read : traits.is_read;
        traits.is_ordered = kernel_orders(e, is_image ? FENCE_IMAGE | FENCE_GLOBAL : FENCE_GLOBAL);
        if (order.is_known && !is_image && !own.is_written) {
            traits.is_ordered &= order.arguments[i].is_read_after_fence;
            traits.is_read_first = order.has_one_final_write && !order.arguments[i].is_read_after_write;
        }
        if (has_decorated_views(place_of(e, object)))
            decorate_views(e, object, traits);
    }
}

void decorate_module_buffers(struct emitter *e)
{
    for (uint32_t object = 0; object < e->program->objects.count; object++) {
        enum object_kind kind = e->program->objects.items[object].kind;
        if (kind == OBJECT_ARGUMENT || storage_of(e, object) != SpvStorageClassStorageBuffer)
            continue;
        struct traits traits = own_traits(e, object);
        traits.is_ordered = kind == OBJECT_GLOBAL_DATA;
        decorate_views(e, object, traits);
    }
}
