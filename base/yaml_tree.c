#include "base/yaml_tree.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/file.h"
#include "base/text.h"

enum { MAX_DEPTH = 32, MAX_FILE_BYTES = 64 << 20, MAX_ANCHORS = 4096, MAX_KEYS = 4096 };

struct anchor {
    const char *name;
    struct node node;
};

struct reader {
    struct arena *arena;
    const char *file, *text;
    yaml_parser_t parser;
    yaml_event_t event;
    VEC(struct anchor) anchors;
};

static _Noreturn void fail_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    size_t line = parser->problem_mark.line + 1, length = 0;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && reader->text[i]; i++)
            line += reader->text[i] == '\n';
    }
    const char *source = text_line(reader->text, (uint32_t)line, &length);
    bool tabbed = source && memchr(source, '\t', strspn(source, " \t"));
    /* It looks like a space, and the parser may stumble only on a later line. */
    const char *no_break = strstr(reader->text, ":\xc2\xa0");
    if (no_break) {
        line = 1;
        for (const char *at = reader->text; at < no_break; at++)
            line += *at == '\n';
        guard_fail(
            reader->arena->guard, WS_BAD_INPUT,
            "%s:%zu: not valid YAML: the colon is followed by a no-break space (U+00A0); type a plain one",
            reader->file, line);
    }
    guard_fail(reader->arena->guard, WS_BAD_INPUT, "%s:%zu: not valid YAML: %s%s", reader->file, line,
               parser->problem ? parser->problem : "out of memory",
               tabbed ? " (YAML is indented with spaces, and this line has a tab)" : "");
}

static yaml_event_type_t advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        fail_syntax(reader);
    return reader->event.type;
}

static const char *keep(struct reader *reader, const yaml_char_t *text)
{
    return text ? arena_string(reader->arena, (const char *)text, strlen((const char *)text)) : NULL;
}

static struct node read_node(struct reader *reader, unsigned depth);

static void read_pairs(struct reader *reader, struct node *map, unsigned depth)
{
    struct guard *guard = reader->arena->guard;

    while (advance(reader) != YAML_MAPPING_END_EVENT) {
        struct node key = read_node(reader, depth + 1);
        if (key.kind != NODE_SCALAR)
            node_fail(guard, &key, "a key must be a plain name");
        const struct node *earlier = node_get(map, key.text);
        if (earlier)
            node_fail(guard, &key, "'%s' is given twice, first on line %u", key.text, earlier->line);
        if (map->children.count == MAX_KEYS)
            node_fail(guard, &key, "more than %d keys in one map", MAX_KEYS);
        advance(reader);
        struct node value = read_node(reader, depth + 1);
        value.key = key.text;
        value.line = key.line;
        *vec_push(reader->arena, &map->children) = value;
    }
}

static struct node read_node(struct reader *reader, unsigned depth)
{
    struct guard *guard = reader->arena->guard;
    const yaml_event_t *event = &reader->event;
    struct node node = {.file = reader->file, .line = (uint32_t)event->start_mark.line + 1};
    const char *anchor = NULL;

    if (depth > MAX_DEPTH)
        node_fail(guard, &node, "nested more than %d deep", MAX_DEPTH);
    if (event->type == YAML_ALIAS_EVENT) {
        for (uint32_t i = reader->anchors.count; i--;)
            if (!strcmp(reader->anchors.items[i].name, (const char *)event->data.alias.anchor))
                return reader->anchors.items[i].node;
        node_fail(guard, &node, "no anchor named '%s' comes before this", event->data.alias.anchor);
    } else if (event->type == YAML_SCALAR_EVENT) {
        anchor = keep(reader, event->data.scalar.anchor);
        node.text = keep(reader, event->data.scalar.value);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = keep(reader, event->data.sequence_start.anchor);
        node.kind = NODE_LIST;
        while (advance(reader) != YAML_SEQUENCE_END_EVENT) {
            struct node item = read_node(reader, depth + 1);
            *vec_push(reader->arena, &node.children) = item;
        }
    } else {
        anchor = keep(reader, event->data.mapping_start.anchor);
        node.kind = NODE_MAP;
        read_pairs(reader, &node, depth);
    }
    if (anchor && reader->anchors.count == MAX_ANCHORS)
        node_fail(guard, &node, "more than %d anchors", MAX_ANCHORS);
    if (anchor)
        *vec_push(reader->arena, &reader->anchors) = (struct anchor){anchor, node};
    return node;
}

static const struct node *read_document(struct reader *reader)
{
    struct guard *guard = reader->arena->guard;
    if (setjmp(guard->jump))
        return NULL;

    advance(reader);
    if (advance(reader) != YAML_DOCUMENT_START_EVENT)
        guard_fail(guard, WS_BAD_INPUT, "%s:1: the file is empty", reader->file);
    advance(reader);
    struct node root = read_node(reader, 0);
    advance(reader);
    if (advance(reader) != YAML_STREAM_END_EVENT)
        guard_fail(guard, WS_BAD_INPUT, "%s:%zu: a second YAML document starts here; keep one to a file",
                   reader->file, reader->event.start_mark.line + 1);
    return arena_copy(reader->arena, &root, sizeof root);
}

/* Catches the failure itself, since libyaml's memory is not the arena's. */
static const struct node *try_parse(struct arena *arena, const char *file, const char *text, size_t size)
{
    struct guard *outer = arena->guard, guard = {.error = outer->error};
    struct reader reader = {.arena = arena, .file = file, .text = text};

    if (!yaml_parser_initialize(&reader.parser)) {
        error_out_of_memory(outer->error);
        return NULL;
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);
    arena->guard = &guard;
    const struct node *root = read_document(&reader);
    arena->guard = outer;
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

const struct node *yaml_parse(struct arena *arena, const char *file, const char *text, size_t size)
{
    const struct node *root = try_parse(arena, arena_printf(arena, "%s", file), text, size);
    if (!root)
        guard_leave(arena->guard);
    return root;
}

const struct node *yaml_read(struct arena *arena, const char *path)
{
    size_t size;
    const char *file = arena_printf(arena, "%s", path);
    char *text = file_read_text(path, MAX_FILE_BYTES, &size, arena->guard->error);
    const struct node *root = text ? try_parse(arena, file, text, size) : NULL;
    free(text);
    if (!root)
        guard_leave(arena->guard);
    return root;
}

const struct node *node_get(const struct node *map, const char *key)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    foreach_item(child, &map->children)
        if (!strcmp(child->key, key))
            return child;
    return NULL;
}

void node_fail(struct guard *guard, const struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(guard->error->message, sizeof guard->error->message, format, arguments);
    va_end(arguments);
    guard->error->status = WS_BAD_INPUT;
    error_prefix(guard->error, "%s:%u: ", node->file, node->line);
    guard_leave(guard);
}

static const char *subject(const struct node *node)
{
    return node->key ? node->key : "this";
}

void node_expect(struct guard *guard, const struct node *node, enum node_kind kind)
{
    static const char *const names[] = {"a single value", "a list", "a map of keys and values"};
    if (node->kind != kind)
        node_fail(guard, node, "%s must be %s, not %s", subject(node), names[kind], names[node->kind]);
}

void node_check_keys(struct guard *guard, const struct node *map, const char *const *keys)
{
    node_expect(guard, map, NODE_MAP);
    foreach_item(child, &map->children) {
        const char *const *key = keys;
        while (*key && strcmp(*key, child->key) != 0)
            key++;
        if (*key)
            continue;
        struct nearest nearest = {.wrong = child->key};
        for (key = keys; *key; key++)
            nearest_offer(&nearest, *key);
        node_fail(guard, child, "unknown key '%s'; the nearest valid key is '%s'", child->key, nearest.name);
    }
}

const char *node_text(struct guard *guard, const struct node *node)
{
    node_expect(guard, node, NODE_SCALAR);
    return node->text;
}

uint64_t node_unsigned(struct guard *guard, const struct node *node, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (!text_to_unsigned(node_text(guard, node), &value) || value < least || value > most)
        node_fail(guard, node, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                  subject(node), least, most, node->text);
    return value;
}

double node_real(struct guard *guard, const struct node *node)
{
    char *end;
    double value = strtod(node_text(guard, node), &end);
    if (end == node->text || *end || !isfinite(value))
        node_fail(guard, node, "%s must be a number, not '%s'", subject(node), node->text);
    return value;
}

bool node_bool(struct guard *guard, const struct node *node)
{
    const char *text = node_text(guard, node);
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        node_fail(guard, node, "%s must be true or false, not '%s'", subject(node), text);
    return !strcasecmp(text, "true");
}
