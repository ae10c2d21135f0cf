// Compiled once for each kernel set.
#include "kernels/background.h"
#include "kernels/channels.h"
#include "kernels/convolution.h"
#include "kernels/hog.h"
#include "kernels/patches.h"
#include "kernels/sampling.h"
#include "kernels/trees.h"

namespace camera::KERNEL_SET {

extern const Kernels table;
const Kernels table = {
    halve_row,     resample_row,    rescale_row,      sharpen_row,     interleave_row, compare_row,
    learn_row,     histogram_cells, normalise_blocks, project_windows, cut_patch,      match_patch,
    project_block, convolve,        smooth,           orient_cells,    local_gains,    narrow_cells,
    integrate_row, sum_rectangle,   score_windows};

}  // namespace camera::KERNEL_SET
