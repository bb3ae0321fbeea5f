/* The parts of `wavestep exec`. */
#ifndef CLI_EXEC_H
#define CLI_EXEC_H

#include "base/text.h"
#include "cli/cli.h"

/* exec_environment.c: sets this process's environment so that a child sees only wavestep's drivers, with
 * the invocation's settings. Their manifests go in `scratch`. */
bool prepare_environment(const struct invocation *invocation, const char *scratch, ws_error *error);

/* exec_tally.c: what the journal has told so far. */
struct tally {
    json_t *findings, *kernels, *messages; /* objects, in order of first appearance */
    struct text partial_line;
    bool at_fault, quiet;
};

struct tally tally_start(bool quiet);
/* Reads on to the journal's end, and prints each new finding and message unless the tally is quiet. */
void tally_read(struct tally *tally, int journal);
void tally_print(const struct tally *tally);
json_t *tally_document(const struct tally *tally, int program_status);
void tally_free(struct tally *tally);

#endif
