// What a vendor's own header makes of 8-bit floats. It reads doubles, and prints for each type
// their codes, and then the bits of the float that each of the 256 codes stands for.
#ifdef __HIP_PLATFORM_AMD__
#include <stdint.h>
#include <hip/hip_fp8.h>
#else
#include <cuda_fp8.h>
#endif
#include <cstdio>
#include <cstring>
#include <vector>

static std::vector<double> numbers;

template <class T>
static void show(const char *name) {
  printf("%s ", name);
  for (double number : numbers) printf("%02x", T(number).__x);
  printf(" ");
  for (int code = 0; code < 256; ++code) {
    T value;
    value.__x = code;
    const float real = float(value);
    unsigned bits;
    memcpy(&bits, &real, sizeof bits);
    printf("%08x", bits);
  }
  puts("");
}
#define SHOW(type) show<type>(#type)

int main() {
  for (double number; scanf("%la", &number) == 1;) numbers.push_back(number);
#ifdef __HIP_PLATFORM_AMD__
  SHOW(__hip_fp8_e4m3_fnuz), SHOW(__hip_fp8_e5m2_fnuz);
#else
  SHOW(__nv_fp8_e4m3), SHOW(__nv_fp8_e5m2), SHOW(__nv_fp8_e8m0);
#endif
}
