#ifndef __global__
#define __global__ __attribute__((global))
#endif

struct Order {
  char express;
  double price;
  short quantity;
};

extern "C" __global__ void quote(double *total, Order order, float surcharge) {
  *total = order.price * order.quantity + (order.express ? surcharge : 0);
}
