// The record of each argument that a runtime such as Clover needs to fill a kernel's buffer.
#include <gpuabi/llvm/runtime/kernels.hpp>

#include "jobs.hpp"

template <class Number>
static llvm::json::Value number_or_null(gpuabi::Optional<Number> number) {
  return number ? llvm::json::Value(*number) : nullptr;
}

static llvm::json::Value argument_record(const gpuabi::Argument &argument) {
  return llvm::json::Object{
      {"name", json_text(argument.name)},
      {"index", number_or_null(argument.index)},
      {"kind", text_or_null(name_of(argument.kind))},
      {"offset", number_or_null(argument.offset)},
      {"size", argument.size},
      {"align", argument.align},
      {"type", json_text(gpuabi::ir::spelling_of(argument.type))},
      {"rule", text_or_null(argument.rule)},
      {"address_space", text_or_null(argument.address_space)},
      {"image", text_or_null(argument.image)},
      {"access", text_or_null(name_of(argument.access))},
      {"pointee_align",
       argument.pointee_align ? std::optional(argument.pointee_align) : std::nullopt},
      {"api_size", number_or_null(argument.api_size)},
      {"extension", text_or_null(name_of(argument.extension))},
  };
}

llvm::json::Value report_arguments(const gpuabi::Target &target, const llvm::Module &module,
                                   llvm::StringRef cpu) {
  const gpuabi::ir::Kernels kernels(target, module);
  llvm::json::Array placed, errors;
  for (const llvm::Function &function : module) {
    if (!kernels.is_kernel(function)) continue;
    llvm::json::Object entry{{"name", json_text(gpuabi::ir::symbol_of(function))}};
    llvm::Expected<gpuabi::ir::KernelLayout> layout = kernels.layout(function, cpu);
    if (!layout) {
      entry["reason"] = json_text(llvm::toString(layout.takeError()));
      errors.push_back(std::move(entry));
      continue;
    }
    entry["cpu"] = text_or_null(layout->cpu);
    entry["size"] = number_or_null(layout->size);
    entry["align"] = number_or_null(layout->align);
    entry["buffer_align"] = number_or_null(layout->buffer_align);
    const gpuabi::GroupLimits &group = layout->group;
    entry["group"] = llvm::json::Object{{"most", group.most},
                                        {"required", llvm::json::Array(group.required)},
                                        {"uniform", group.uniform},
                                        {"cluster", llvm::json::Array(group.cluster)},
                                        {"grid_counts_clusters", group.grid_counts_clusters}};
    entry["static_local_size"] = number_or_null(layout->static_local_size);
    entry["arguments"] = llvm::json::Array(llvm::map_range(layout->arguments, argument_record));
    placed.push_back(std::move(entry));
  }
  return llvm::json::Object{{"kernels", std::move(placed)}, {"errors", std::move(errors)}};
}
