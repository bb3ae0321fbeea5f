/* SPIRV-Tools' C API. */
#ifndef ISA_SPIRV_TOOLS_H
#define ISA_SPIRV_TOOLS_H

#include <stdint.h>

/* In release 2023.1 the header defines this, so two C files that include it would not link. */
extern const uint32_t kDefaultMaxIdBound __attribute__((weak)); // NOLINT

#include <spirv-tools/libspirv.h>

#endif
