/* The wavestep program. It uses the library only through wavestep.h, and prints from the library's JSON.
 * A command is one file that defines a `struct command`; the build finds it. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <jansson.h>
#include <stdio.h>

#include "wavestep.h"

struct flag {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
    bool is_option; /* goes straight to ws_options_set */
};

#define FLAG_DEVICE                                                                                  \
    {                                                                                                \
        "device", "NAME|FILE", "the GPU to simulate (default generic; see `wavestep devices`)", true \
    }
#define FLAG_WAVE                                                                          \
    {                                                                                      \
        "wave", "N", "lanes in a wave (default 32 where the device has it, else 64)", true \
    }
#define FLAG_THREADS                                                                  \
    {                                                                                 \
        "threads", "N", "host threads to use; the output does not depend on it", true \
    }
#define FLAG_STEP_LIMIT                                                                        \
    {                                                                                          \
        "step-limit", "N", "instructions that one wave may run before it counts as hung", true \
    }
#define FLAG_JSON                                                     \
    {                                                                 \
        "json", NULL, "print one JSON object and nothing else", false \
    }

struct setting {
    const struct flag *flag;
    const char *value;
};

struct invocation {
    const struct command *command;
    char **operands; /* NULL-terminated; everything after "--" is one */
    int operand_count;
    struct setting *settings;
    int setting_count;
    ws_options *options;
    bool json;
};

struct command {
    const char *name, *operands, *summary;
    int least_operands, most_operands;
    const struct flag *flags; /* ends with a zeroed one */
    int (*run)(const struct invocation *invocation);
};

#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

/* arguments.c */
bool parse_arguments(struct invocation *invocation, int count, char **arguments, ws_error *error);
/* The last value given for a flag ("" for a switch); NULL where it was not given. */
const char *flag_value(const struct invocation *invocation, const char *name);

/* print.c */
/* Prints the error, also as JSON where that was asked for, and returns the exit status. */
int fail(const struct invocation *invocation, const ws_error *error);
/* Takes over JSON text from the library. Prints it under --json, and otherwise has `print` describe it. */
int print_document(const struct invocation *invocation, char *json, void (*print)(const json_t *document),
                   int status);
const char *string_at(const json_t *object, const char *key);
long long integer_at(const json_t *object, const char *key);
/* Terminal escapes, or "" where standard output is no terminal or NO_COLOR is set. */
enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };
const char *style(enum style which);

/* progress.c: shown on a terminal after two seconds. Stop it before printing; fail and print_document do. */
void start_progress(const ws_options *options);
void stop_progress(void);

/* print_findings.c */
/* The finding that one is shown under. That is itself, unless it is part of another in the list. */
size_t finding_leader(const json_t *findings, size_t position);
void print_findings(const json_t *findings);

#endif
