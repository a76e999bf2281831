// module.cu for the stand-in driver. The host's compiler lays its struct out.
#include <cstring>
#include "stand_in.h"

#define __global__
#define __constant__ static
#define __cluster_dims__(x, y, z)
#define blockIdx stand_in_block
#define __clusterRelativeBlockRank() (stand_in_block.x % 2)
#include "module.cu"

static void run_fall(const void *buffer) { fall(*static_cast<double *const *>(buffer)); }

static void run_paired(const void *buffer) {
  struct { int *out; int base; } given;
  memcpy(&given, buffer, 12);
  paired(given.out, given.base);
}

extern "C" void register_module() {
  const size_t offsets[] = {0, 8}, sizes[] = {8, 4};
  stand_in_register("fall", run_fall, 1, offsets, sizes);
  stand_in_register("paired", run_paired, 2, offsets, sizes);
  stand_in_require_cluster(2);
  stand_in_register_variable("settings", &settings, sizeof settings);
}
