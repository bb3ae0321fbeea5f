#include "isa/translate/translator.h"

bool translate_image(struct translator *t)
{
    (void)t;
    return false;
}
