typedef struct { char express; long price; short quantity; } Order;

kernel void quote(global long *total, Order order, char tier, local float4 *scratch, float3 v) {
  scratch[get_local_id(0)] = order.quantity + tier + v.z;
  barrier(CLK_LOCAL_MEM_FENCE);
  total[get_global_id(0)] = order.express ? order.price : scratch[0].x;
}

kernel void paint(read_only image2d_t src, write_only image2d_t dst, sampler_t how, int level) {
  write_imagef(dst, (int2)(level, 0), read_imagef(src, how, (int2)(0, level)));
}
