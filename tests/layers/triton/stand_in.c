/* Stands in for libcuda and libamdhip64 under Triton's own launcher, and reports each launch. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

/* The grid, the block, the shared memory, the cluster, and two flags. */
enum { GRID = 0, BLOCK = 3, SHARED = 6, CLUSTER = 7, COOPERATIVE = 10, OVERLAPS = 11, FACTS = 12 };
void (*on_launch)(const unsigned *facts, void **parameters);

/* CUlaunchAttribute and CUlaunchConfig. HIP's have the same layout and numbers. */
struct attribute { int id, padding; unsigned value[16]; };
struct config { unsigned sizes[7]; void *stream; struct attribute *attributes; unsigned count; };

int cuLaunchKernelEx(const struct config *config, void *function, void **parameters) {
  unsigned facts[FACTS] = {[CLUSTER] = 1, 1, 1};
  memcpy(facts, config->sizes, sizeof config->sizes);
  for (unsigned i = 0; i < config->count; i++) {
    const struct attribute *attribute = &config->attributes[i];
    if (attribute->id == 2) facts[COOPERATIVE] = attribute->value[0];
    if (attribute->id == 4) memcpy(facts + CLUSTER, attribute->value, 3 * sizeof *facts);
    if (attribute->id == 6) facts[OVERLAPS] = attribute->value[0];
  }
  on_launch(facts, parameters);
  return 0;
}

#define LAUNCH(name, is_cooperative)                                                              \
  int name(void *function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,   \
           unsigned depth, unsigned shared, void *stream, void **parameters) {                    \
    on_launch((unsigned[FACTS]){x, y, z, width, height, depth, shared, 1, 1, 1, is_cooperative},  \
              parameters);                                                                        \
    return 0;                                                                                     \
  }
LAUNCH(cuLaunchKernel, 0)
LAUNCH(hipModuleLaunchKernel, 0)
LAUNCH(hipModuleLaunchCooperativeKernel, 1)

int hipDrvLaunchKernelEx(const struct config *config, void *function, void **parameters) {
  return cuLaunchKernelEx(config, function, parameters);
}

int cuPointerGetAttribute(void **device, int attribute, void *host) { *device = host; return 0; }
int hipPointerGetAttribute(void **device, int attribute, void *host) { *device = host; return 0; }
int cuCtxGetCurrent(void **context) { *context = context; return 0; }
int cuDriverGetVersion(int *version) { *version = 13050; return 0; }
int hipDriverGetVersion(int *version) { *version = 70000000; return 0; }

/* The map starts with what the kernel decided: the data type, the swizzle and the box. */
int cuTensorMapEncodeTiled(unsigned char *map, int type, unsigned rank, void *base, void *sizes,
                           void *strides, const unsigned *box, void *steps, int interleave,
                           int swizzle) {
  for (int i = 0; i < 128; i++) map[i] = 0x80 + i % 16;
  map[0] = type;
  map[1] = swizzle;
  for (unsigned i = 0; i < rank; i++) map[2 + i] = box[i];
  return 0;
}

static int succeed(void) { return 0; }

int hipGetProcAddress(const char *name, void **function) {
  Dl_info own;
  dladdr(succeed, &own);
  *function = dlsym(dlopen(own.dli_fname, RTLD_NOW), name);
  if (!*function) *function = succeed;
  return 0;
}
