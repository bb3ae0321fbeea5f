#ifndef SIM_TIMING_OPTIONS_H
#define SIM_TIMING_OPTIONS_H

struct timing_options {
    int none;
};

#endif
