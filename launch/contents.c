#include "launch/contents.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/half.h"
#include "base/threads.h"

const char *path_in_launch(struct arena *arena, const struct node *node)
{
    const char *path = node_text(arena->guard, node);
    if (!*path)
        node_fail(arena->guard, node, "%s needs the name of a file", node->key);
    int directory = *path == '/' ? 0 : (int)(path_basename(node->file) - node->file);
    return arena_printf(arena, "%.*s%s", directory, node->file, path);
}

static long double node_value(struct guard *guard, const struct node *node)
{
    long double value;
    if (!number_parse(node_text(guard, node), &value))
        node_fail(guard, node, "'%s' is not a number%s", node->text,
                  node->key && !strcmp(node->key, "fill") ? "; fill takes one, or 'iota'" : "");
    return value;
}

uint64_t node_number(struct guard *guard, const struct node *node, struct number_type type)
{
    uint64_t bits;
    if (!number_from_value(type, node_value(guard, node), &bits))
        node_fail(guard, node, "%s does not fit %s", node->text, number_type_name(type));
    return bits;
}

/* Lists may nest, as a matrix's do. Without `data` it only counts. */
static void read_list(struct guard *guard, const struct node *node, struct contents *contents, size_t *budget)
{
    /* Aliases can make a small file stand for an enormous list. */
    if (!(*budget)--)
        node_fail(guard, node, "the list is too long to write out; use a file");
    if (node->kind == NODE_LIST) {
        foreach_item(item, &node->children)
            read_list(guard, item, contents, budget);
        return;
    }
    if (contents->data)
        number_store(contents->type, contents->data, contents->count,
                     node_number(guard, node, contents->type));
    contents->count++;
}

static void read_values(struct arena *arena, const struct node *node, struct contents *contents)
{
    enum { MOST_LISTED = 1 << 25 };

    *contents = (struct contents){.kind = CONTENTS_LISTED, .type = contents->type};
    read_list(arena->guard, node, contents, &(size_t){MOST_LISTED});
    contents->data = arena_alloc(arena, contents->count, contents->type.bytes);
    contents->count = 0;
    read_list(arena->guard, node, contents, &(size_t){MOST_LISTED});
}

static void read_file(struct arena *arena, const struct node *node, struct contents *contents)
{
    struct guard *guard = arena->guard;
    struct array array = {.type = contents->type};

    if (!data_file_read(path_in_launch(arena, node), &array, guard->error)) {
        error_prefix(guard->error, "%s:%u: ", node->file, node->line);
        guard_leave(guard);
    }
    arena_adopt(arena, array.data);
    *contents = (struct contents){
        .kind = CONTENTS_LISTED, .type = array.type, .count = array.count, .data = array.data};
}

static void read_iota(struct guard *guard, const struct node *map, struct contents *contents)
{
    const struct node *start = node_get(map, "start"), *step = node_get(map, "step"),
                      *period = node_get(map, "period");

    contents->kind = CONTENTS_IOTA;
    contents->start = start ? node_value(guard, start) : 0;
    contents->step = step ? node_value(guard, step) : 1;
    contents->period = period ? node_unsigned(guard, period, 1, UINT64_MAX) : 0;
    uint64_t bits;
    struct number_type widest = {contents->type.kind == NUMBER_FLOAT ? NUMBER_FLOAT : NUMBER_SIGNLESS, 8};
    if (!number_from_value(widest, contents->start, &bits) ||
        !number_from_value(widest, contents->step, &bits))
        node_fail(guard, map, "start and step must be whole numbers for %s",
                  number_type_name(contents->type));
}

static const struct node *only_source(struct guard *guard, const struct node *map)
{
    const struct node *source = NULL, *fill = node_get(map, "fill");

    foreach_item(child, &map->children) {
        bool is_source = !strcmp(child->key, "values") || !strcmp(child->key, "value") ||
                         !strcmp(child->key, "file") || child == fill;
        bool shapes_iota =
            !strcmp(child->key, "start") || !strcmp(child->key, "step") || !strcmp(child->key, "period");
        if (is_source && source)
            node_fail(guard, child, "give either '%s' or '%s', not both", source->key, child->key);
        if (shapes_iota && (!fill || strcmp(node_text(guard, fill), "iota") != 0))
            node_fail(guard, child, "'%s' goes only with 'fill: iota'", child->key);
        source = is_source ? child : source;
    }
    return source;
}

void contents_parse(struct arena *arena, const struct node *node, struct contents *contents)
{
    struct guard *guard = arena->guard;
    const struct node *type = node_get(node, "type"), *count = node_get(node, "count"),
                      *fill = node_get(node, "fill");
    const struct node *source = node->kind == NODE_MAP ? only_source(guard, node) : node;
    bool from_file = source && source == node_get(node, "file");
    size_t implied_bytes = contents_bytes(contents);
    struct nearest nearest;

    if (type && !number_type_named(node_text(guard, type), &contents->type, &nearest))
        node_fail(guard, type, "unknown type '%s'; the nearest is '%s'", type->text, nearest.name);
    if (!contents->type.bytes && !from_file)
        node_fail(guard, node, "the kernel does not give '%s' one scalar type, so it needs a `type`",
                  node->key);
    if (from_file)
        read_file(arena, source, contents);
    else if (source && source != fill)
        read_values(arena, source, contents);

    size_t stated = count ? node_unsigned(guard, count, 0, MAX_DATA_BYTES / contents->type.bytes) : 0;
    if (contents->kind == CONTENTS_LISTED) {
        if (count && stated != contents->count)
            node_fail(guard, count, "count is %zu, but '%s' has %zu", stated, source->key, contents->count);
        return;
    }
    if (!count && !implied_bytes)
        node_fail(guard, node, "'%s' needs a `count`, `values` or a `file`", node->key);
    contents->count = count ? stated : implied_bytes / contents->type.bytes;
    if (fill && !strcmp(node_text(guard, fill), "iota")) {
        read_iota(guard, node, contents);
    } else if (fill) {
        contents->kind = CONTENTS_FILL;
        contents->fill_bits = node_number(guard, fill, contents->type);
    }
}

/* Integers wrap, as they would in the kernel. */
static void write_integer_iota(const struct contents *contents, size_t skipped, size_t count,
                               void *destination)
{
    enum { BATCH = 16 };
    uint64_t start, step;
    size_t i = 0;

    number_from_value((struct number_type){NUMBER_SIGNLESS, 8}, contents->start, &start);
    number_from_value((struct number_type){NUMBER_SIGNLESS, 8}, contents->step, &step);
    start += step * skipped;
    for (; contents->type.bytes == 4 && i + BATCH <= count; i += BATCH) {
        uint32_t words[BATCH], first = (uint32_t)(start + step * i);
        for (uint32_t k = 0; k < BATCH; k++)
            words[k] = first + (uint32_t)step * k;
        memcpy((char *)destination + 4 * i, words, sizeof words);
    }
    for (; i < count; i++)
        number_store(contents->type, destination, i, start + step * i);
}

static void write_float_iota(const struct contents *contents, size_t skipped, size_t count, void *destination)
{
    double start = (double)contents->start, step = (double)contents->step;
    unsigned bytes = contents->type.bytes;

    for (size_t i = 0; i < count; i++) {
        double value = start + step * (double)(skipped + i);
        number_store(contents->type, destination, i,
                     bytes == 4   ? bits_of_float((float)value)
                     : bytes == 8 ? bits_of_double(value)
                                  : half_of_double(value));
    }
}

static void write_range(const struct contents *contents, size_t first, size_t count, char *array)
{
    size_t bytes = contents->type.bytes, total = count * bytes, pattern = count;
    char *destination = array + first * bytes;

    if (contents->kind == CONTENTS_LISTED) {
        memcpy(destination, (const char *)contents->data + first * bytes, total);
    } else if (contents->kind == CONTENTS_IOTA) {
        size_t period = contents->period ? contents->period : contents->count, skipped = first % period;
        size_t head = MIN(count, period - skipped);
        void (*write)(const struct contents *, size_t, size_t, void *) =
            contents->type.kind == NUMBER_FLOAT ? write_float_iota : write_integer_iota;
        pattern = MIN(period, count);
        write(contents, skipped, head, destination);
        write(contents, 0, pattern - head, destination + head * bytes);
    } else {
        pattern = 1;
        number_store(contents->type, destination, 0, contents->fill_bits);
    }
    for (size_t done = pattern * bytes; done < total; done *= 2)
        memcpy(destination + done, destination, MIN(done, total - done));
}

struct filling {
    const struct contents *contents;
    void *destination;
};

static void write_part(void *context, unsigned part, unsigned count)
{
    const struct filling *filling = context;
    size_t elements = filling->contents->count, first = elements * part / count;
    write_range(filling->contents, first, elements * (part + 1) / count - first, filling->destination);
}

void contents_write_on_threads(const struct contents *contents, void *destination, unsigned threads)
{
    const size_t least_part_bytes = 1 << 20;
    size_t worthwhile = divide_up(contents_bytes(contents), least_part_bytes);
    run_parts((unsigned)MIN(threads, worthwhile), write_part, &(struct filling){contents, destination});
}

void contents_write(const struct contents *contents, void *destination)
{
    contents_write_on_threads(contents, destination, 1);
}
