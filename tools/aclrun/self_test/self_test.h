// What the parts of `aclrun --self-test` share.
//
//   self_test.c     the report, and launches          probes.c        a kernel for each Bifrost instruction form
//   kernels.c, .cl  checks written in OpenCL C        probe_values.c  their inputs, and when results agree
//                                                     instructions.c  runs them, beside the simulator
#ifndef ACLC_ACLRUN_SELF_TEST_H
#define ACLC_ACLRUN_SELF_TEST_H

#include "../aclrun.h"

// A device under test.
struct bench {
    struct command *command;
    struct device *device;
    struct device_queue *queue;
    struct device_error error;
    uint32_t failure_count;
};

// self_test.c. These leave the reason for a failure in `error`.
bool bench_open(struct bench *bench, struct device_choice choice, const struct device_settings *settings);
void bench_close(struct bench *bench);
// Runs a command, if it could be made, to its end.
bool bench_run(struct bench *bench, struct device_command *command);
// Returns memory that starts as a copy of `data`.
struct device_memory *bench_upload(struct bench *bench, const void *data, uint32_t size);
bool bench_download(struct bench *bench, struct device_memory *memory, void *data, uint32_t size);

enum verdict { VERDICT_OK, VERDICT_FAILED, VERDICT_SKIPPED, VERDICT_AGREES, VERDICT_DIFFERS };
// Prints one line of the report.
void bench_report(struct bench *bench, enum verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void check_instructions(struct bench *bench);
void check_kernels(struct bench *bench);

#endif
