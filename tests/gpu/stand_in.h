// How host functions become the stand-in driver's kernels.
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The block that is running: its index, its size, and its bytes of dynamic shared memory.
extern struct stand_in_running { unsigned x, threads, shared; } stand_in_block;

void stand_in_register(const char *name, void (*body)(const void *buffer), size_t count,
                       const size_t *offsets, const size_t *sizes);
// Of the function that was registered last.
void stand_in_require_cluster(unsigned blocks);
void stand_in_register_variable(const char *name, void *address, size_t size);

#ifdef __cplusplus
}
#endif
