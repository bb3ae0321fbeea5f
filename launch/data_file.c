#include "launch/data_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static bool is_table(const char *path)
{
    return path_has_extension(path, ".csv") || path_has_extension(path, ".txt");
}

bool data_file_check_name(const char *path, ws_error *error)
{
    return is_table(path) || path_has_extension(path, ".npy") || path_has_extension(path, ".bin") ||
           error_set(error, WS_BAD_INPUT, "%s: a data file's name must end in .npy, .bin, .csv or .txt",
                     path);
}

struct table_reader {
    const char *path;
    struct number_type type;
    char separator;
    size_t line;
    struct text numbers;
};

/* A line with a word and no number in any cell of its own, or a title such as "Readings of 2026". */
static bool is_heading(const char *row, char separator)
{
    bool has_word = false, starts_with_number = false;

    for (const char *cell = row; *cell;) {
        size_t length = strcspn(cell, (char[]){separator, '\0'});
        char first = cell[strspn(cell, " \t\"")];
        bool is_number = first && strchr("0123456789+-.", first);
        starts_with_number |= is_number;
        has_word |= !is_number && strspn(cell, " \t\"") < length;
        cell += length + (cell[length] != '\0');
    }
    long double value;
    char first_word[16] = "";
    row += strspn(row, " \t\"");
    strncat(first_word, row, MIN(strcspn(row, " \t\",;"), sizeof first_word - 1));
    return has_word && !starts_with_number && !number_parse(first_word, &value);
}

/* Leaving one out would shift every later number. Empty cells at a row's end only pad it. */
static bool has_empty_cell(const char *row, char separator)
{
    bool empty = true, gap = false;

    for (; *row; row++) {
        if (*row == separator) {
            gap |= empty;
            empty = true;
        } else if (!strchr(" \t\"", *row)) {
            if (gap)
                return true;
            empty = false;
        }
    }
    return false;
}

/* Lines of words before the first number are a title or a header. After it, words are a mistake. */
static bool read_row(struct table_reader *reader, char *row, ws_error *error)
{
    char *rest;

    row[strcspn(row, "#")] = '\0';
    if (!reader->numbers.length && is_heading(row, reader->separator))
        return true;
    if (has_empty_cell(row, reader->separator))
        return error_set(error, WS_BAD_INPUT, "%s:%zu: a cell is empty", reader->path, reader->line);
    for (char *comma = row; reader->separator == ';' && (comma = strchr(comma, ','));)
        *comma = '.';
    for (char *cell = strtok_r(row, " \t,;\"", &rest); cell; cell = strtok_r(NULL, " \t,;\"", &rest)) {
        long double value;
        uint64_t bits;
        if (!number_parse(cell, &value))
            return error_set(error, WS_BAD_INPUT, "%s:%zu: '%s' is not a number", reader->path, reader->line,
                             cell);
        if (!number_from_value(reader->type, value, &bits))
            return error_set(error, WS_BAD_INPUT, "%s:%zu: %s does not fit %s", reader->path, reader->line,
                             cell, number_type_name(reader->type));
        text_append(&reader->numbers, (const char *)&bits, reader->type.bytes);
    }
    return true;
}

/* Where semicolons part the numbers, as in much of Europe, a comma is a decimal point. */
static char find_separator(const char *text)
{
    for (const char *at = text; (at = strchr(at, ';')); at++) {
        const char *next = at + 1 + strspn(at + 1, " \t\"+-");
        if (at > text && strchr("0123456789\" ", at[-1]) && (!*next || strchr("0123456789\r\n", *next)))
            return ';';
    }
    return ',';
}

static bool read_table(const char *path, struct array *array, ws_error *error)
{
    size_t size;
    char *text = file_read_text(path, MAX_DATA_BYTES, &size, error);
    if (!text)
        return false;

    struct table_reader reader = {
        .path = path, .type = array->type, .separator = find_separator(text), .line = 1};
    bool read = true;
    for (char *row = text; read && *row; reader.line++) {
        char *end = row + strcspn(row, "\r\n"),
             *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
        read = read_row(&reader, row, error);
        row = next;
    }
    free(text);
    array->count = reader.numbers.length / array->type.bytes;
    array->data = text_take(&reader.numbers);
    if (read && !array->data)
        return error_out_of_memory(error);
    return read && (array->count || error_set(error, WS_BAD_INPUT, "%s: it has no line of numbers", path));
}

static bool convert(const char *path, struct array *array, struct number_type to, ws_error *error)
{
    struct array from = *array;
    bool same = from.type.bytes == to.bytes &&
                (from.type.kind == to.kind || (to.kind == NUMBER_SIGNLESS && from.type.kind != NUMBER_FLOAT));
    if (!to.bytes || same)
        return true;

    *array = (struct array){to, from.count, calloc(from.count + 1, to.bytes)};
    bool converted = array->data || error_out_of_memory(error);
    for (size_t i = 0; converted && i < from.count; i++) {
        long double value = number_value(from.type, number_load(from.type, from.data, i));
        uint64_t bits;
        if (number_from_value(to, value, &bits))
            number_store(to, array->data, i, bits);
        else
            converted = error_set(error, WS_BAD_INPUT, "%s: element %zu is %Lg, which does not fit %s", path,
                                  i, value, number_type_name(to));
    }
    free(from.data);
    return converted;
}

static bool read_binary(const char *path, struct array *array, ws_error *error)
{
    struct number_type wanted = array->type;
    size_t size;
    char *bytes = file_read(path, MAX_DATA_BYTES, &size, error);
    if (!bytes)
        return false;

    if (path_has_extension(path, ".npy")) {
        bool parsed = npy_parse(path, (const uint8_t *)bytes, size, array, error);
        free(bytes);
        return parsed && convert(path, array, wanted, error);
    }
    *array = (struct array){wanted, size / wanted.bytes, bytes};
    return size % wanted.bytes == 0 ||
           error_set(error, WS_BAD_INPUT, "%s: its %zu bytes are not a whole number of %s", path, size,
                     number_type_name(wanted));
}

bool data_file_read(const char *path, struct array *array, ws_error *error)
{
    array->data = NULL;
    if (!data_file_check_name(path, error))
        return false;
    if (!array->type.bytes && !path_has_extension(path, ".npy"))
        return error_set(error, WS_BAD_INPUT, "%s: give a `type` to read it as", path);
    if (is_table(path) ? read_table(path, array, error) : read_binary(path, array, error))
        return true;
    free(array->data);
    array->data = NULL;
    return false;
}

bool data_file_write(const char *path, const struct array *array, ws_error *error)
{
    struct output output;
    struct text text = {0};
    if (!data_file_check_name(path, error) || !output_open(&output, path, error))
        return false;

    if (is_table(path)) {
        for (size_t i = 0; i < array->count; i++, text.length = 0) {
            text_number(&text, array->type, number_load(array->type, array->data, i));
            fprintf(output.stream, "%s\n", text_view(&text));
        }
    } else {
        if (path_has_extension(path, ".npy"))
            npy_header(&text, array);
        fwrite(text_view(&text), 1, text.length, output.stream);
        fwrite(array->data, array->type.bytes, array->count, output.stream);
    }
    bool written = text.failed ? error_out_of_memory(error) : output_commit(&output, error);
    output_discard(&output);
    text_free(&text);
    return written;
}
