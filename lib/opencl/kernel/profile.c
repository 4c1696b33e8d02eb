#include "opencl/kernel/profile.h"

#include "support/numbers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COUNTS = 24 };

struct kernel_profile {
    struct kernel_profile *next;
    uint64_t launches;
    struct statistic counts[MOST_COUNTS];
    uint32_t count;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kernel_profile *profiles;

static uint64_t tuples(const struct kernel_profile *profile)
{
    for (uint32_t i = 0; i < profile->count; i++)
        if (strcmp(profile->counts[i].name, "tuples") == 0)
            return profile->counts[i].value;
    return 0;
}

// The kernel with the most work comes first.
static void print_profiles(void)
{
    pthread_mutex_lock(&lock);
    while (profiles) {
        struct kernel_profile **heaviest = &profiles;
        for (struct kernel_profile **link = &profiles; *link; link = &(*link)->next)
            heaviest = tuples(*link) >= tuples(*heaviest) ? link : heaviest;
        const struct kernel_profile *profile = *heaviest;
        *heaviest = profile->next;
        if (!profile->launches)
            continue;
        fprintf(stderr, "aclc: kernel %s: launches %" PRIu64, profile->name, profile->launches);
        for (uint32_t i = 0; i < profile->count; i++)
            fprintf(stderr, ", %s %" PRIu64, profile->counts[i].name, profile->counts[i].value);
        fputc('\n', stderr);
    }
    pthread_mutex_unlock(&lock);
}

struct kernel_profile *profile_of_kernel(const char *name)
{
    const char *setting = getenv("ACLC_PROFILE");
    if (!setting || !*setting || strcmp(setting, "0") == 0)
        return NULL;
    pthread_mutex_lock(&lock);
    struct kernel_profile *profile = profiles;
    while (profile && strcmp(profile->name, name) != 0)
        profile = profile->next;
    if (!profile && (profile = calloc(1, sizeof *profile + strlen(name) + 1))) {
        if (!profiles)
            atexit(print_profiles);
        strcpy(profile->name, name);
        profile->next = profiles;
        profiles = profile;
    }
    pthread_mutex_unlock(&lock);
    return profile;
}

void profile_add(struct kernel_profile *profile, const struct outcome *outcome)
{
    pthread_mutex_lock(&lock);
    profile->launches++;
    for (const struct statistic *added = outcome->statistics; added < outcome->statistics + outcome->statistic_count;
         added++) {
        uint32_t i = 0;
        while (i < profile->count && strcmp(profile->counts[i].name, added->name) != 0)
            i++;
        if (i == MOST_COUNTS)
            continue;
        profile->count = MAX(profile->count, i + 1);
        profile->counts[i].name = added->name;
        profile->counts[i].value += added->value;
    }
    pthread_mutex_unlock(&lock);
}
