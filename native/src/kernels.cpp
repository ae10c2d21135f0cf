#include "kernels.h"

#include <algorithm>
#include <stdexcept>

namespace camera {

namespace plain {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace neon {
extern const Kernels table;
}
namespace sse42 {
extern const Kernels table;
}

std::vector<std::string> kernel_sets() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return {"avx512", "avx2", "sse42", "plain"};
    if (__builtin_cpu_supports("avx2")) return {"avx2", "sse42", "plain"};
    if (__builtin_cpu_supports("sse4.2")) return {"sse42", "plain"};
#elif defined(__aarch64__)
    return {"neon", "plain"};
#endif
    return {"plain"};
}

const Kernels& kernels_named(const std::string& name) {
    if (!std::ranges::count(kernel_sets(), name)) {
        throw std::invalid_argument("this processor has no kernel set named " + name);
    }
#ifdef __x86_64__
    if (name == "avx512") return avx512::table;
    if (name == "avx2") return avx2::table;
    if (name == "sse42") return sse42::table;
#elif defined(__aarch64__)
    if (name == "neon") return neon::table;
#endif
    return plain::table;
}

}  // namespace camera
