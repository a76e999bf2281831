// A stand-in for libcuda that runs host functions. It tests the launching code, and says nothing
// of what a real driver does. cuda.h keeps its names, signatures and constants honest.
#include <cuda.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stand_in.h"

struct CUfunc_st {
  char name[32];
  void (*body)(const void *buffer);
  size_t count, offsets[16], sizes[16];
  unsigned cluster;
};

static struct CUfunc_st functions[256];
static size_t registered;
static int sm = 80;
static char handle;
static struct { const char *name; void *address; size_t size; } variable = {""};
struct stand_in_running stand_in_block;

void stand_in_reset(int processor) { sm = processor, registered = 0; }

void stand_in_register(const char *name, void (*body)(const void *), size_t count,
                       const size_t *offsets, const size_t *sizes) {
  struct CUfunc_st *function = &functions[registered++];
  strcpy(function->name, name);
  function->body = body;
  function->count = count;
  function->cluster = 1;
  memcpy(function->offsets, offsets, count * sizeof *offsets);
  memcpy(function->sizes, sizes, count * sizeof *sizes);
}

void stand_in_require_cluster(unsigned blocks) { functions[registered - 1].cluster = blocks; }

void stand_in_register_variable(const char *name, void *address, size_t size) {
  variable.name = name, variable.address = address, variable.size = size;
}

static CUresult require(int holds) { return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuInit(unsigned flags) { return require(!flags); }
CUresult cuGetErrorName(CUresult code, const char **name) { return *name = "bad", require(code); }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = 0, require(!ordinal); }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return require(!device); }
CUresult cuCtxSetCurrent(CUcontext context) { return require(context == (CUcontext)&handle); }
CUresult cuCtxSynchronize(void) { return CUDA_SUCCESS; }
CUresult cuMemFree(CUdeviceptr address) { return free((void *)address), CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  const int major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  *value = major ? sm / 10 : sm % 10;
  return require(!device && (major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return *context = (CUcontext)&handle, require(!device);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  *module = (CUmodule)&handle;
  return require(!memcmp(image, "\177ELF", 4) || strstr(image, ".entry"));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  for (*function = functions; *function < functions + registered; ++*function)
    if (!strcmp((*function)->name, name)) return require(module == (CUmodule)&handle);
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  if (strcmp(name, variable.name)) return CUDA_ERROR_NOT_FOUND;
  return *address = (uintptr_t)variable.address, *size = variable.size, CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
  if (index >= function->count) return CUDA_ERROR_INVALID_VALUE;
  return *offset = function->offsets[index], *size = function->sizes[index], CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  return *address = (uintptr_t)malloc(size), require(size);
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char byte, size_t size) {
  return memset((void *)address, byte, size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *host, CUdeviceptr address, size_t size) {
  return memcpy(host, (void *)address, size), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr address, const void *host, size_t size) {
  return memcpy((void *)address, host, size), CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream,
                        void **parameters, void **extra) {
  const size_t last = function->count - 1;
  static char gathered[4096];
  if (!gx || gy * gz != 1 || !(bx && by && bz) || stream || !parameters == !extra)
    return CUDA_ERROR_INVALID_VALUE;
  if (gx % function->cluster) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  if (parameters) {
    for (size_t at = 0; at <= last; ++at)
      memcpy(gathered + function->offsets[at], parameters[at], function->sizes[at]);
  } else if (extra[0] != CU_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != CU_LAUNCH_PARAM_BUFFER_SIZE ||
             extra[4] != CU_LAUNCH_PARAM_END ||
             *(size_t *)extra[3] != function->offsets[last] + function->sizes[last]) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  stand_in_block.threads = bx * by * bz, stand_in_block.shared = shared;
  for (stand_in_block.x = 0; stand_in_block.x < gx; ++stand_in_block.x)
    function->body(parameters ? gathered : extra[1]);
  return CUDA_SUCCESS;
}

// The rest is what cuda.core and cuda.bindings ask for.
CUresult cuGetErrorString(CUresult code, const char **text) { return cuGetErrorName(code, text); }
CUresult cuDriverGetVersion(int *version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice *device) { return *device = 0, CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { return cuDevicePrimaryCtxRetain(context, 0); }
CUresult cuStreamSynchronize(CUstream stream) { return CUDA_SUCCESS; }
CUresult cuMemAllocHost(void **host, size_t size) { return *host = malloc(size), require(size); }
CUresult cuMemFreeHost(void *host) { return free(host), CUDA_SUCCESS; }
CUresult cuLibraryUnload(CUlibrary library) { return require(library == (CUlibrary)&handle); }

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_values, unsigned jit_count, CUlibraryOption *options,
                               void **values, unsigned count) {
  return *library = (CUlibrary)&handle, require(!access(path, R_OK));
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  return cuModuleGetFunction((CUfunction *)kernel, (CUmodule)library, name);
}

static CUresult unsupported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

// A function's symbol can have a version that its name lacks.
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
  char versioned[128];
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  snprintf(versioned, sizeof versioned, "%s_v2", name);
  if (!(*function = dlsym(driver, name))) *function = dlsym(driver, versioned);
  if (!*function) *function = (void *)unsupported;
  if (status) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUDA_SUCCESS;
}
