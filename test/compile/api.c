// The shared library, used as a program would use it. The argument is the number of compiles to watch memory over.
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 api-test 120 2>&1 | count 0
// RUN: llvm-nm --dynamic --defined-only -j %build/lib/libaclc.so | FileCheck %s --implicit-check-not={{.}}
// CHECK: aclc_compile
// CHECK: aclc_free_result
// CHECK: aclc_private_details
// CHECK: aclc_version
#include <aclc/aclc.h>

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { THREADS = 8, TOO_DEEP = 11000 };

static char deep_source[TOO_DEEP + 100] = "kernel void k(global int *p) { *p = ";

static const struct example {
    const char *source, *options;
    const char *error; // null if it compiles
} examples[] = {
    {"#include \"lib/a.h\"\nkernel void k(global real *p, int n) { while (n--) p[n] = sin(p[n]) * F(1, 2); }",
     "-D 'F(a, b)=(a + b)' -I \"in memory\"", NULL},
    {"kernel void k(global int *p) { *p = q; }", "", "k.cl:1:37: error: use of undeclared identifier"},
    {"int f(int); kernel void k(global int *p) { *p = f(1); }", "", "k.cl:1:49: error:"},
    {"kernel void k(void) {}", "-pod", "unknown option"},
    {"kernel void k(void) {}", "-D 'A", "unclosed '"},
    {deep_source, "", "nesting passes the limit"},
};
enum { CASES = 2 * sizeof examples / sizeof *examples };

static const struct aclc_result *expected[CASES];

static const struct aclc_result *compile(const char *text, const char *options, enum aclc_target target)
{
    // No terminator is needed, so none is given.
    static const struct aclc_file headers[] = {{"in memory/lib/a.h", "#include \"b.h\"!", 14},
                                               {"in memory/lib/b.h", "typedef float real;!", 19}};
    struct aclc_file source = {"k.cl", text, strlen(text)};
    return aclc_compile(&(struct aclc_request){.target = target,
                                               .options = options,
                                               .sources = &source,
                                               .source_count = 1,
                                               .headers = headers,
                                               .header_count = 2});
}

static const struct aclc_result *compile_case(unsigned number)
{
    const struct example *example = &examples[number / 2];
    return compile(example->source, example->options, number % 2 ? ACLC_BIFROST : ACLC_VULKAN);
}

static void check_results(void)
{
    for (unsigned i = 0; i < CASES; i++) {
        const struct aclc_result *result = expected[i] = compile_case(i);
        const char *error = examples[i / 2].error;
        EXPECT(result->succeeded == !error && result->output_count == !error && result->kernel_count == !error);
        EXPECT(error ? strstr(result->log, error) != NULL : !*result->log);
    }
    EXPECT(*(const uint32_t *)expected[0]->outputs[0].data == 0x07230203);
    EXPECT(memcmp(expected[1]->outputs[0].data, "\177ELF", 4) == 0);
    const struct aclc_argument *arguments = expected[0]->kernels[0].arguments;
    EXPECT(strcmp(arguments[0].type_name, "real*") == 0 && arguments[0].kind == ACLC_ARGUMENT_GLOBAL);
    EXPECT(arguments[0].resource == ACLC_RESOURCE_STORAGE_BUFFER && arguments[0].binding == 0);
    EXPECT(arguments[1].resource == ACLC_RESOURCE_PUSH_CONSTANT && arguments[1].binding == ACLC_NONE);

    const struct aclc_result *empty = aclc_compile(&(struct aclc_request){0});
    EXPECT(!empty->succeeded && strstr(empty->log, "no source"));
    aclc_free_result(empty);
}

static void repeat_case(unsigned number)
{
    const struct aclc_result *result = compile_case(number), *first = expected[number];
    EXPECT(result->succeeded == first->succeeded && strcmp(result->log, first->log) == 0);
    if (result->succeeded)
        EXPECT(result->outputs[0].size == first->outputs[0].size &&
               memcmp(result->outputs[0].data, first->outputs[0].data, first->outputs[0].size) == 0);
    aclc_free_result(result);
}

static void *repeat_all(void *start)
{
    for (unsigned i = 0; i < 2 * CASES; i++)
        repeat_case((*(unsigned *)start + i) % CASES);
    return NULL;
}

static void check_threads(void)
{
    pthread_t threads[THREADS];
    unsigned starts[THREADS];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 256 << 10);
    for (unsigned i = 0; i < THREADS; i++) {
        starts[i] = i;
        EXPECT(pthread_create(&threads[i], &small_stack, repeat_all, &starts[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static size_t bytes_in_use(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

// malloc counts the blocks in its thread cache as in use, so the command above turns that off.
static void check_memory_is_flat(unsigned count)
{
    for (unsigned i = 0; i < 5 * CASES; i++)
        repeat_case(i % CASES);
    size_t before = bytes_in_use();
    for (unsigned i = 0; i < count; i++)
        repeat_case(i % CASES);
    EXPECT(bytes_in_use() < before + 1024);
}

// Room for the compiler's stack, and a little more.
static void check_out_of_memory(void)
{
    char line[256] = "";
    FILE *statistics = fopen("/proc/self/statm", "r");
    EXPECT(statistics && fgets(line, sizeof line, statistics));
    unsigned long pages = strtoul(line, NULL, 10);
    struct rlimit old;
    getrlimit(RLIMIT_AS, &old);
    setrlimit(RLIMIT_AS, &(struct rlimit){pages * (unsigned long)getpagesize() + (280 << 20), old.rlim_max});
    const struct aclc_result *result = compile("constant int t[] = {[15999999] = 1};", "", ACLC_VULKAN);
    setrlimit(RLIMIT_AS, &old);
    EXPECT(!result->succeeded && strcmp(result->log, "error: out of memory\n") == 0);
    aclc_free_result(result);
    repeat_case(0);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    memset(deep_source + strlen(deep_source), '~', TOO_DEEP);
    check_results();
    check_memory_is_flat((unsigned)strtoul(argv[1], NULL, 10));
    check_threads();
    if (!getenv("QEMU_LD_PREFIX")) // qemu-user ignores limits on memory
        check_out_of_memory();
    return 0;
}
