/* Builds its argument with the first OpenCL driver, and writes the program's binary to `out`. */
#include <stdio.h>
#include <stdlib.h>

enum { BINARY_SIZES = 0x1165, BINARIES = 0x1166 };

int clGetPlatformIDs(unsigned, void **, unsigned *);
int clGetDeviceIDs(void *, unsigned long, unsigned, void **, unsigned *);
void *clCreateContext(void *, unsigned, void **, void *, void *, int *);
void *clCreateProgramWithSource(void *, unsigned, char **, size_t *, int *);
int clBuildProgram(void *, unsigned, void **, const char *, void *, void *);
int clGetProgramInfo(void *, unsigned, size_t, void *, size_t *);

int main(int count, char **words) {
  void *platform, *device;
  size_t size;
  if (count != 2 || clGetPlatformIDs(1, &platform, NULL)) return 1;
  if (clGetDeviceIDs(platform, 0xFFFFFFFF, 1, &device, NULL)) return 1;
  void *context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  void *program = clCreateProgramWithSource(context, 1, words + 1, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL)) return 1;
  if (clGetProgramInfo(program, BINARY_SIZES, sizeof size, &size, NULL)) return 1;
  void *binary = malloc(size);
  if (clGetProgramInfo(program, BINARIES, sizeof binary, &binary, NULL)) return 1;
  return fwrite(binary, 1, size, fopen("out", "wb")) != size;
}
