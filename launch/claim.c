/* Claims that an output is a reduction or a scan of an input, and the numbers that they imply. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "launch/launch.h"

static const char *const operations[] = {"sum", "product", "min", "max", "and", "or", "xor"};

const char *claim_operation_name(enum claim_operation operation)
{
    return operations[operation];
}

static enum claim_operation read_operation(struct guard *guard, const struct node *node)
{
    struct nearest nearest = {.wrong = node_text(guard, node)};

    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (!strcmp(operations[i], node->text))
            return (enum claim_operation)i;
        nearest_offer(&nearest, operations[i]);
    }
    node_fail(guard, node,
              "unknown operation '%s'; the nearest is '%s' (of sum, product, min, max, and, or, xor)",
              node->text, nearest.name);
}

void claim_parse(ws_launch *launch, struct expectation *expectation)
{
    struct guard *guard = launch->arena.guard;
    const struct node *node = expectation->node, *scan = node_get(node, "scan"), *of = node_get(node, "of");
    const struct node *segment = node_get(node, "segment"), *length = node_get(node, "length"),
                      *exclusive = node_get(node, "exclusive");
    struct claim *claim = &expectation->claim;

    node_check_keys(guard, node,
                    (const char *const[]){scan ? "scan" : "reduce", "of", "segment", "length", "rtol", "atol",
                                          scan ? "exclusive" : NULL, NULL});
    if (!of)
        node_fail(guard, node, "a claim needs `of`, the name of its input");
    claim->input = launch_argument(launch, node_text(guard, of), guard->error);
    if (!claim->input)
        launch_fail_at(launch, of);
    if (!claim->input->contents.count)
        node_fail(guard, of, "'%s' is empty", of->text);
    claim->is_scan = scan;
    claim->exclusive = exclusive && node_bool(guard, exclusive);
    claim->operation = read_operation(guard, scan ? scan : node_get(node, "reduce"));
    claim->length =
        length ? node_unsigned(guard, length, 1, claim->input->contents.count) : claim->input->contents.count;
    claim->segment = segment ? node_unsigned(guard, segment, 1, UINT32_MAX) : claim->length;

    bool has_floats = claim->input->contents.type.kind == NUMBER_FLOAT;
    if (claim->operation >= CLAIM_AND && (has_floats || expectation->contents.type.kind == NUMBER_FLOAT))
        node_fail(guard, node, "'%s' is for integers", operations[claim->operation]);
    if (has_floats && expectation->contents.type.kind != NUMBER_FLOAT)
        node_fail(guard, node, "'%s' holds floats, so '%s' must too", of->text, node->key);
    size_t outputs = scan ? claim->length : divide_up(claim->length, claim->segment);
    if (outputs > expectation->contents.count)
        node_fail(guard, node, "the claim has %zu outputs, but '%s' has only %zu elements", outputs,
                  node->key, expectation->contents.count);
    expectation->contents.count = outputs;
}

/* Integers wrap at the output's width. Floats are combined with extra precision and rounded once. */
struct accumulator {
    uint64_t bits;
    long double value;
};

static struct accumulator identity(enum claim_operation operation, struct number_type type)
{
    uint64_t ones = low_bits(8 * type.bytes), highest = type.kind == NUMBER_UNSIGNED ? ones : ones >> 1;

    switch (operation) {
    case CLAIM_PRODUCT: return (struct accumulator){1, 1};
    case CLAIM_MIN: return (struct accumulator){highest, INFINITY};
    case CLAIM_MAX: return (struct accumulator){~highest, -INFINITY};
    case CLAIM_AND: return (struct accumulator){ones, 0};
    default: return (struct accumulator){0, 0};
    }
}

static struct accumulator combine(enum claim_operation operation, struct accumulator total,
                                  struct accumulator next)
{
    switch (operation) {
    case CLAIM_SUM: return (struct accumulator){total.bits + next.bits, total.value + next.value};
    case CLAIM_PRODUCT: return (struct accumulator){total.bits * next.bits, total.value * next.value};
    case CLAIM_MIN: return next.value < total.value ? next : total;
    case CLAIM_MAX: return next.value > total.value ? next : total;
    case CLAIM_AND: return (struct accumulator){total.bits & next.bits, 0};
    case CLAIM_OR: return (struct accumulator){total.bits | next.bits, 0};
    default: return (struct accumulator){total.bits ^ next.bits, 0};
    }
}

bool claim_evaluate(const struct expectation *expectation, void *expected, ws_error *error)
{
    const struct claim *claim = &expectation->claim;
    struct number_type from = claim->input->contents.type, to = expectation->contents.type;
    void *input = malloc(contents_bytes(&claim->input->contents));
    if (!input)
        return error_out_of_memory(error);
    contents_write(&claim->input->contents, input);

    for (size_t start = 0, output = 0; start < claim->length; start += claim->segment) {
        struct accumulator total = identity(claim->operation, to);
        for (size_t i = start, end = MIN(start + claim->segment, claim->length); i < end; i++) {
            uint64_t bits = number_load(from, input, i);
            struct accumulator before = total;
            struct accumulator next = {
                from.kind == NUMBER_UNSIGNED ? bits : (uint64_t)sign_extend(bits, 8 * from.bytes),
                number_value(from, bits)};
            total = combine(claim->operation, total, next);
            if (!claim->is_scan && i + 1 < end)
                continue;
            struct accumulator result = claim->exclusive ? before : total;
            if (to.kind == NUMBER_FLOAT)
                number_from_value(to, result.value, &result.bits);
            number_store(to, expected, output++, result.bits);
        }
    }
    free(input);
    return true;
}
