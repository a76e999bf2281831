// Kernels for the manual's examples of packing by name.
enum class Edge : unsigned char { Clamp, Wrap };

struct Image {
  const float *pixels;
  int2 size;
  Edge edge;
  unsigned channels : 3;
};

extern "C" __global__ void blur(Image image, float *out, float sigma, signed char shift) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, n = image.size.x * image.channels;
  int next = image.edge == Edge::Wrap ? (x + shift + n) % n : min(max(x + shift, 0), n - 1);
  if (x < n) out[x] = (image.pixels[x] + sigma * image.pixels[next]) / (1 + sigma);
}

template <class T> __global__ void fill(T *out, T level, int n) {
  if (int x = blockIdx.x * blockDim.x + threadIdx.x; x < n) out[x] = level;
}
template __global__ void fill<float>(float *, float, int);
template __global__ void fill<double>(double *, double, int);
