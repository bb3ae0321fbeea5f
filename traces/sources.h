/* Source lines, and the table through which a page's recordings refer to them by number. */
#ifndef TRACES_SOURCES_H
#define TRACES_SOURCES_H

#include "base/json.h"
#include "isa/program.h"

struct source_line {
    const struct source_file *file;
    uint32_t line; /* 0, with no file, where it is unknown */
};

static inline struct source_line source_line_of(const struct program *program, uint32_t place)
{
    const struct spirv_inst *inst = program_source(program, place);
    return inst && inst->file && inst->line ? (struct source_line){inst->file, inst->line}
                                            : (struct source_line){0};
}

static inline bool same_source_line(struct source_line a, struct source_line b)
{
    return a.file == b.file && a.line == b.line;
}

struct sources {
    json_t *files;   /* path -> text, or null */
    json_t *lines;   /* [path, line] for each number. Number 0 is no line. */
    json_t *numbers; /* "line path" -> number */
};

void sources_start(struct sources *sources);
/* Adds the program's files. Returns the number of each place's line, for the caller to free; or NULL. */
uint32_t *sources_number_places(struct sources *sources, const struct program *program);
void sources_free(struct sources *sources);

#endif
