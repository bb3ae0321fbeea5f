/* A job in parts that run side by side. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

enum { MAX_THREADS = 256 };

typedef void part_function(void *context, unsigned part, unsigned count);

/* Returns when all parts are done. One that gets no thread runs on the caller's, so none may wait for
 * another. */
void run_parts(unsigned count, part_function *function, void *context);

#endif
