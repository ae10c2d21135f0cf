// The SSE operations, and 512-bit ones with VNNI for the convolution.
#pragma once

#include <immintrin.h>

#define KERNEL_SET avx512
#include "kernels/vector_sse42.h"

namespace camera::avx512 {

// Not __m512i: its lanes are of another type than the sums, and GCC would copy them at each step.
using Wide = int32_t __attribute__((vector_size(64)));

inline Wide load_wide(const void* source) { return Wide(_mm512_loadu_si512(source)); }
inline Wide splat32_wide(uint32_t value) { return Wide(_mm512_set1_epi32(int(value))); }
inline Wide add_products(Wide sums, Wide pixels, Wide weights) {
    return Wide(_mm512_dpbusd_epi32(__m512i(sums), __m512i(pixels), __m512i(weights)));
}
// The low half of a 32-bit sum is what a 16-bit one would have wrapped to.
inline Vector eight_sums(const Wide* sums, int half) {
    const __m256i all = _mm512_maskz_cvtepi32_epi16(0xffff, __m512i(*sums));
    return half ? _mm256_extracti128_si256(all, 1) : _mm256_castsi256_si128(all);
}

}  // namespace camera::avx512
