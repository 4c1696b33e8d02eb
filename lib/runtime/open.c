// Opens devices by name. It stands apart so that a program that wants only a Mali links nothing of Vulkan.
#include "runtime/backend.h"

#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    device_finder *find;
} kinds[] = {{"mali", find_mali_devices}, {"vulkan", find_vulkan_devices}, {"sim", find_simulator}};

static uint32_t open_item(char *item, struct device_search search, struct device_error *error)
{
    const char *name = strsep(&item, ":");
    search.detail = item;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(kinds[i].name, name))
            return devices_find(kinds[i].find, search, error);
    return device_fail(error, DEVICE_ABSENT, "unknown device '%s': choose mali, vulkan or sim", name);
}

uint32_t devices_open(const char *choice, const struct device_settings *settings, struct device **devices,
                      uint32_t most, struct device_error *error)
{
    uint32_t count = 0;
    error->status = DEVICE_OK;
    error->text[0] = 0;
    while (choice += strspn(choice, ", "), *choice && count < most) {
        char item[64];
        struct device_error reason;
        size_t length = strcspn(choice, ", "), said = strlen(error->text);
        snprintf(item, sizeof item, "%.*s", (int)length, choice);
        choice += length;
        count += open_item(item, (struct device_search){settings, NULL, devices + count, 0, most - count}, &reason);
        if (reason.status) {
            error->status = reason.status;
            snprintf(error->text + said, sizeof error->text - said, "%.*s", (int)(sizeof error->text - 1 - said),
                     reason.text);
        }
    }
    return count;
}
