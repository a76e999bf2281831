// A compiler that links LLVM. It is only checked for syntax, so each call is named once.
#include <gpuabi/llvm/amdhsa_v5.hpp>
#include <gpuabi/llvm/intel_vc.hpp>
#include <gpuabi/llvm/nvptx_cuda.hpp>

namespace hsa = gpuabi::amdhsa_v5;
namespace vc = gpuabi::intel_vc;

void use(llvm::Module &module, llvm::Function &kernel, llvm::IRBuilderBase &builder,
         llvm::CallInst &call, llvm::Constant &constant, llvm::GEPOperator &gep, llvm::Value *value) {
  llvm::Expected<gpuabi::ir::KernelLayout> layout = hsa::layout(kernel, "gfx942");
  for (const gpuabi::Argument &argument : layout->arguments)
    llvm::outs() << argument.name << *argument.offset << gpuabi::ir::spelling_of(argument.type);
  const auto kernels = hsa::kernels(module);
  llvm::outs() << hsa::is_kernel(kernel) << kernels.is_kernel(kernel) << *kernels.layout(kernel)->size;

  const gpuabi::nvptx_cuda::Annotations marks(module);
  llvm::outs() << marks.is_managed(*value) << *marks.alignment(*value) << marks.max_threads(kernel)[0]
               << marks.of(kernel, "max_threads")[0];

  (void)vc::record_type<vc::ImplicitArgs>(module.getContext());
  (void)vc::record_pointer_type(module.getContext(), vc::ImplicitArgs::Route::InMemory);
  auto buffer = vc::record_pointer(builder, vc::ImplicitArgs::Route::InMemory);
  (void)vc::load_field(builder, *buffer, vc::ImplicitArgs::Field::GroupCountX);
  vc::require_record<vc::ImplicitArgs>(kernel);
  (void)hsa::load_implicit_argument(builder, hsa::ImplicitArgument::GroupSizeX);
  (void)gpuabi::ir::load_implicit_argument(kernels, builder, "group_size_x");

  (void)hsa::call_pipe(builder, "__read_pipe_2", {value, value}, 4, 4);
  llvm::outs() << hsa::pipe_sites(module)[0].reason << hsa::specialize_pipe_call(call)
               << hsa::specialize_pipe_calls(module);

  llvm::Expected<gpuabi::ir::ConstantData> data = hsa::serialize(constant);
  llvm::outs() << data->bytes.size() << gpuabi::ir::symbol_of(*data->relocations[0].symbol);
  const auto pool = hsa::constant_pool(module, true);
  llvm::outs() << pool.size << pool.align << pool.errors.size() << pool.constants[0].variable
               << pool.constants[0].offset << *hsa::gep_offset(gep);
}
