#include "runtime/device.h"
struct device *open_simulator_device(const struct device_request *request)
{
    report_error(request->diagnostics, "no simulator yet");
    return NULL;
}
struct device *open_mali_device(const struct device_request *request)
{
    return open_simulator_device(request);
}
const char *mali_device_gpu(const struct device *device)
{
    return device->name;
}
