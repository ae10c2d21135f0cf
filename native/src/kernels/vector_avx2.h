// The SSE operations, and 256-bit ones for the convolution.
#pragma once

#include <immintrin.h>

#define KERNEL_SET avx2
#include "kernels/vector_sse42.h"

namespace camera::avx2 {

using Wide = __m256i;

inline Wide load_wide(const void* source) {
    return _mm256_loadu_si256(static_cast<const Wide*>(source));
}
inline Wide splat32_wide(uint32_t value) { return _mm256_set1_epi32(int(value)); }
inline Wide add_products(Wide sums, Wide pixels, Wide weights) {
    return _mm256_add_epi16(sums, _mm256_maddubs_epi16(pixels, weights));
}
inline Vector eight_sums(const Wide* sums, int half) {
    return add_pairs16(_mm256_castsi256_si128(sums[half]), _mm256_extracti128_si256(sums[half], 1));
}

}  // namespace camera::avx2
