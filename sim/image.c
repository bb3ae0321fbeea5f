#include "sim/handlers.h"

inst_handler *find_image_handler(const struct inst *inst)
{
    (void)inst;
    return NULL;
}
