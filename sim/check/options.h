#ifndef SIM_CHECK_OPTIONS_H
#define SIM_CHECK_OPTIONS_H

struct check_options {
    int none;
};

#endif
