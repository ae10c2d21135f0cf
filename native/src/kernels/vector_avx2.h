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
inline Wide add16(Wide a, Wide b) { return _mm256_add_epi16(a, b); }
inline Wide dot_pairs8(Wide pixels, Wide weights) { return _mm256_maddubs_epi16(pixels, weights); }
inline Vector add_pairs16(const Wide* one) {
    return add_pairs16(_mm256_castsi256_si128(*one), _mm256_extracti128_si256(*one, 1));
}

}  // namespace camera::avx2
