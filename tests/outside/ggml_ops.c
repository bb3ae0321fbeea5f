/* Runs small graphs on ggml's Vulkan back end and on its CPU back end, and compares the results.
 * usage: ggml_ops [NAME...], where a name picks the cases that begin with it. ggml.sh builds and runs it. */
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-vulkan.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum operation { MUL_MAT, SOFT_MAX, SOFT_MAX_MASKED, RMS_NORM, SUM, SUM_ROWS, NORM, ARGMAX, CUMSUM };

/* The tolerance is on the squared error as a share of the squared result. It is wide where the two back ends
 * round their operands differently, to f16 or to 8 bits. */
static const struct test {
    const char *name;
    enum operation operation;
    enum ggml_type type;
    int columns, rows, other_rows;
    double tolerance;
} tests[] = {
    {"mul_mat f32 vector", MUL_MAT, GGML_TYPE_F32, 256, 33, 1, 1e-10},
    {"mul_mat f32 small", MUL_MAT, GGML_TYPE_F32, 64, 32, 32, 5e-4},
    {"mul_mat f32 ragged", MUL_MAT, GGML_TYPE_F32, 77, 45, 19, 5e-4},
    {"mul_mat f32 large", MUL_MAT, GGML_TYPE_F32, 256, 160, 144, 5e-4},
    {"mul_mat f16 vector", MUL_MAT, GGML_TYPE_F16, 256, 33, 3, 5e-4},
    {"mul_mat f16", MUL_MAT, GGML_TYPE_F16, 128, 64, 48, 5e-4},
    {"mul_mat q4_0 vector", MUL_MAT, GGML_TYPE_Q4_0, 512, 16, 1, 5e-4},
    {"mul_mat q8_0", MUL_MAT, GGML_TYPE_Q8_0, 256, 32, 24, 5e-4},
    {"mul_mat q4_K vector", MUL_MAT, GGML_TYPE_Q4_K, 512, 16, 1, 5e-4},
    {"mul_mat q6_K", MUL_MAT, GGML_TYPE_Q6_K, 256, 32, 16, 5e-4},
    {"soft_max short", SOFT_MAX, GGML_TYPE_F32, 37, 9, 0, 1e-10},
    {"soft_max long", SOFT_MAX, GGML_TYPE_F32, 2500, 3, 0, 1e-10},
    {"soft_max masked", SOFT_MAX_MASKED, GGML_TYPE_F32, 200, 8, 8, 1e-10},
    {"rms_norm short", RMS_NORM, GGML_TYPE_F32, 100, 7, 0, 1e-10},
    {"rms_norm long", RMS_NORM, GGML_TYPE_F32, 4096, 3, 0, 1e-10},
    {"sum", SUM, GGML_TYPE_F32, 1000, 13, 0, 1e-10},
    {"sum_rows", SUM_ROWS, GGML_TYPE_F32, 333, 17, 0, 1e-10},
    {"norm", NORM, GGML_TYPE_F32, 700, 5, 0, 1e-10},
    {"argmax", ARGMAX, GGML_TYPE_F32, 500, 6, 0, 0},
    {"cumsum", CUMSUM, GGML_TYPE_F32, 600, 4, 0, 1e-10},
};

static struct ggml_tensor *build(struct ggml_context *context, const struct test *test)
{
    struct ggml_tensor *a = ggml_new_tensor_2d(context, test->type, test->columns, test->rows);
    struct ggml_tensor *b =
        test->other_rows ? ggml_new_tensor_2d(context, GGML_TYPE_F32, test->columns, test->other_rows) : NULL;

    switch (test->operation) {
    case MUL_MAT: return ggml_mul_mat(context, a, b);
    case SOFT_MAX:
    case SOFT_MAX_MASKED: return ggml_soft_max_ext(context, a, b, 3, 0);
    case RMS_NORM: return ggml_rms_norm(context, a, 1e-6f);
    case SUM: return ggml_sum(context, a);
    case SUM_ROWS: return ggml_sum_rows(context, a);
    case NORM: return ggml_norm(context, a, 1e-6f);
    case ARGMAX: return ggml_argmax(context, a);
    default: return ggml_cumsum(context, a);
    }
}

static void *allocate(size_t size)
{
    void *memory = calloc(size, 1);
    if (!memory)
        abort();
    return memory;
}

/* From -0.75 to 1.25, so that a sum does not cancel to nothing. */
static void randomize(struct ggml_tensor *tensor)
{
    float *values = allocate(ggml_nelements(tensor) * sizeof *values);
    void *encoded = allocate(ggml_nbytes(tensor));

    for (int64_t i = 0; i < ggml_nelements(tensor); i++)
        values[i] = (float)(2 * drand48() - 0.75);
    ggml_quantize_chunk(tensor->type, values, encoded, 0, ggml_nrows(tensor), tensor->ne[0], NULL);
    ggml_backend_tensor_set(tensor, encoded, 0, ggml_nbytes(tensor));
    free(values);
    free(encoded);
}

/* NULL where the back end cannot do it. */
static double *compute(ggml_backend_t backend, const struct test *test, int64_t *count)
{
    struct ggml_context *context =
        ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
    struct ggml_tensor *result = build(context, test);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, backend);
    double *values = NULL;

    ggml_build_forward_expand(graph, result);
    srand48(1);
    for (int i = 0; i < GGML_MAX_SRC && result->src[i]; i++)
        randomize(result->src[i]);
    if (ggml_backend_supports_op(backend, result) &&
        ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS) {
        void *raw = allocate(ggml_nbytes(result));
        *count = ggml_nelements(result);
        values = allocate(*count * sizeof *values);
        ggml_backend_tensor_get(result, raw, 0, ggml_nbytes(result));
        for (int64_t i = 0; i < *count; i++)
            values[i] = result->type == GGML_TYPE_I32 ? (double)((int32_t *)raw)[i] : ((float *)raw)[i];
        free(raw);
    }
    ggml_backend_buffer_free(buffer);
    ggml_free(context);
    return values;
}

static bool agrees(ggml_backend_t vulkan, ggml_backend_t cpu, const struct test *test)
{
    int64_t count = 0;
    double *actual = compute(vulkan, test, &count), *expected = compute(cpu, test, &count);
    double error = actual && expected ? 0 : NAN, magnitude = 0;

    for (int64_t i = 0; actual && expected && i < count; i++) {
        error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
        magnitude += expected[i] * expected[i];
    }
    bool passed = error / magnitude <= test->tolerance;
    printf("%s  %-22s error %.1e\n", passed ? "pass" : "FAIL", test->name, error / magnitude);
    fflush(stdout);
    free(actual);
    free(expected);
    return passed;
}

int main(int argc, char **argv)
{
    if (!ggml_backend_vk_get_device_count()) {
        fprintf(stderr, "ggml finds no Vulkan device\n");
        return 10;
    }
    ggml_backend_t vulkan = ggml_backend_vk_init(0), cpu = ggml_backend_cpu_init();
    int failed = 0, ran = 0;

    ggml_backend_cpu_set_n_threads(cpu, 1);
    for (const struct test *test = tests; test < tests + sizeof tests / sizeof *tests; test++) {
        bool chosen = argc == 1;
        for (int i = 1; i < argc; i++)
            chosen |= !strncmp(test->name, argv[i], strlen(argv[i]));
        ran += chosen;
        failed += chosen && !agrees(vulkan, cpu, test);
    }
    printf("%d of %d agree\n", ran - failed, ran);
    ggml_backend_free(vulkan);
    ggml_backend_free(cpu);
    return failed || !ran ? 10 : 0;
}
