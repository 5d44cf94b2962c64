#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("avx2")
#endif

#include "plugin/values/kernel.h"

const struct kernel kernel_wide = {kernel_hash, kernel_check, kernel_sum_floats,
                                   kernel_sum_doubles};
