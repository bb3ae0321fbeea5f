#ifndef SIM_TRACE_OPTIONS_H
#define SIM_TRACE_OPTIONS_H

struct timing_sink;

struct trace_options {
    struct timing_sink *sink; /* hears the timed pass's events; may be NULL */
};

#endif
