// What an NVPTX printer asks about each global and parameter before it declares it.
#include <gpuabi/llvm/nvptx_cuda.hpp>

#include "jobs.hpp"

static llvm::json::Object ask(const gpuabi::nvptx_cuda::Annotations &annotations,
                              const llvm::Value &value) {
  llvm::json::Object found;
  if (annotations.is_kernel(value)) found["kernel"] = true;
  if (annotations.is_read_only_image(value)) found["image"] = "read_only";
  if (annotations.is_write_only_image(value)) found["image"] = "write_only";
  if (annotations.is_read_write_image(value)) found["image"] = "read_write";
  if (annotations.is_sampler(value)) found["sampler"] = true;
  if (annotations.is_texture(value)) found["texture"] = true;
  if (annotations.is_surface(value)) found["surface"] = true;
  if (annotations.is_managed(value)) found["managed"] = true;
  if (annotations.is_grid_constant(value)) found["grid_constant"] = true;
  if (const auto bytes = annotations.alignment(value)) found["alignment"] = *bytes;
  if (const auto count = annotations.max_registers(value)) found["max_registers"] = *count;
  if (const auto lanes = annotations.max_threads(value); !lanes.empty())
    found["max_threads"] = lanes;
  return found;
}

llvm::json::Value report_annotations(const llvm::Module &module) {
  const gpuabi::nvptx_cuda::Annotations annotations(module);
  llvm::json::Object annotated;
  const auto add = [&](const llvm::Value &value, const std::string &name) {
    if (llvm::json::Object found = ask(annotations, value); !found.empty())
      annotated[json_text(name)] = std::move(found);
  };
  for (const llvm::GlobalValue &global : module.global_values()) {
    const std::string name = gpuabi::ir::symbol_of(global);
    add(global, name);
    if (const auto *function = llvm::dyn_cast<llvm::Function>(&global))
      for (const llvm::Argument &parameter : function->args())
        add(parameter, name + "#" + std::to_string(parameter.getArgNo()));
  }
  return annotated;
}
