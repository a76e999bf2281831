// A variable that a launcher fills, and a kernel that runs in clusters. host_module.cc compiles
// the same text for the stand-in driver.
struct Settings {
  char mode;
  double gravity;
  float dt;
};
__constant__ Settings settings;

extern "C" __global__ void fall(double *out) { *out = settings.mode + settings.gravity * settings.dt; }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(2, 1, 1) paired(int *out, int base) {
  out[blockIdx.x] = base + __clusterRelativeBlockRank();
}
#endif
