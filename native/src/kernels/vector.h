// The 128-bit operations that the kernels are written in. Each build of the kernels picks one
// implementation and its own namespace; all give the same bits. `Wide` is the widest vector there
// is, for the convolution.
#pragma once

#include <cstdint>
#include <cstring>

#if defined(KERNELS_AVX512)
#include "kernels/vector_avx512.h"
#elif defined(KERNELS_AVX2)
#include "kernels/vector_avx2.h"
#elif defined(KERNELS_SSE42)
#include "kernels/vector_sse42.h"
#elif defined(KERNELS_NEON)
#include "kernels/vector_neon.h"
#else
#include "kernels/vector_plain.h"
#endif

namespace camera::KERNEL_SET {

inline Vector splat16(int value) { return splat32((uint32_t(value) & 0xffff) * 0x10001); }
inline Vector zero() { return splat32(0); }
inline Vector load_widened(const uint8_t* source) {
    return interleave8_low(load_low(source), zero());
}

#if !defined(KERNELS_AVX2) && !defined(KERNELS_AVX512)
using Wide = Vector;
inline Wide load_wide(const void* source) { return load_aligned(source); }
inline Wide splat32_wide(uint32_t value) { return splat32(value); }
// Each four bytes of `sums` gather one channel's products.
inline Wide add_products(Wide sums, Wide pixels, Wide weights) {
    return add16(sums, dot_pairs8(pixels, weights));
}
// The 16-bit totals of the first or second eight channels of a group.
inline Vector eight_sums(const Wide* sums, int half) {
    return add_pairs16(sums[2 * half], sums[2 * half + 1]);
}
#endif

inline Wide load_splat32(const uint8_t* source) {
    uint32_t value;
    std::memcpy(&value, source, sizeof value);
    return splat32_wide(value);
}

inline int32_t total32(Vector v) {
    int32_t lanes[4];
    store(lanes, v);
    return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

}  // namespace camera::KERNEL_SET
