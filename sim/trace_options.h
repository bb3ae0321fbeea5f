#ifndef SIM_TRACE_OPTIONS_H
#define SIM_TRACE_OPTIONS_H

struct trace_options {
    int none;
};

#endif
