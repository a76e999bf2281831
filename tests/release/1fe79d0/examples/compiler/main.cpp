// compiler JOB TARGET FILE... [--cpu=NAME] [--all]
//
// JOB is arguments, constants, pipes or annotations, which print a line of JSON for each file, or
// lower, which prints the changed module.
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <gpuabi/llvm/amdgcn_mesa3d.hpp>
#include <gpuabi/llvm/amdhsa_v4.hpp>
#include <gpuabi/llvm/amdhsa_v5.hpp>
#include <gpuabi/llvm/amdhsa_v6.hpp>
#include <gpuabi/llvm/beignet.hpp>
#include <gpuabi/llvm/clover_r600.hpp>
#include <gpuabi/llvm/clover_r600_2016.hpp>
#include <gpuabi/llvm/intel_neo_v0.hpp>
#include <gpuabi/llvm/intel_neo_v1.hpp>
#include <gpuabi/llvm/intel_neo_v2.hpp>
#include <gpuabi/llvm/intel_vc.hpp>
#include <gpuabi/llvm/nvptx_cuda.hpp>
#include <gpuabi/llvm/nvptx_opencl.hpp>
#include <gpuabi/llvm/pocl_cpu.hpp>
#include <gpuabi/llvm/rusticl.hpp>
#include <gpuabi/llvm/spir.hpp>
#include <gpuabi/llvm/spir64.hpp>
#include <gpuabi/llvm/spirv32.hpp>
#include <gpuabi/llvm/spirv64.hpp>

#include "jobs.hpp"

static const gpuabi::Target *const targets[] = {
    &gpuabi::amdgcn_mesa3d::target,    &gpuabi::amdhsa_v4::target,    &gpuabi::amdhsa_v5::target,
    &gpuabi::amdhsa_v6::target,        &gpuabi::beignet::target,      &gpuabi::clover_r600::target,
    &gpuabi::clover_r600_2016::target, &gpuabi::intel_neo_v0::target, &gpuabi::intel_neo_v1::target,
    &gpuabi::intel_neo_v2::target,     &gpuabi::intel_vc::target,     &gpuabi::nvptx_cuda::target,
    &gpuabi::nvptx_opencl::target,     &gpuabi::pocl_cpu::target,     &gpuabi::rusticl::target,
    &gpuabi::spir::target,             &gpuabi::spir64::target,       &gpuabi::spirv32::target,
    &gpuabi::spirv64::target,
};

struct Options {
  llvm::StringRef job;
  const gpuabi::Target *target = nullptr;
  std::vector<llvm::StringRef> files;
  llvm::StringRef cpu;
  bool all = false;
};

static std::optional<Options> parse(llvm::ArrayRef<const char *> words) {
  if (words.size() < 3) return std::nullopt;
  Options options;
  options.job = words[0];
  for (const gpuabi::Target *target : targets)
    if (target->name == words[1]) options.target = target;
  for (llvm::StringRef word : words.drop_front(2)) {
    if (word.consume_front("--cpu="))
      options.cpu = word;
    else if (word == "--all")
      options.all = true;
    else
      options.files.push_back(word);
  }
  const bool is_job =
      llvm::is_contained({"arguments", "constants", "pipes", "annotations", "lower"}, options.job);
  return is_job && options.target ? std::optional(options) : std::nullopt;
}

static llvm::json::Value report(const Options &options, llvm::Module &module) {
  if (options.job == "arguments") return report_arguments(*options.target, module, options.cpu);
  if (options.job == "constants") return report_constants(*options.target, module, options.all);
  if (options.job == "pipes") return report_pipes(*options.target, module);
  return report_annotations(module);
}

static llvm::Error compile(const Options &options, llvm::StringRef file) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file, diagnostic, context);
  if (!module) diagnostic.print(nullptr, llvm::errs());
  if (!module || llvm::verifyModule(*module, &llvm::errs()))
    return llvm::createStringError("not a valid module");

  if (options.job != "lower") {
    llvm::outs() << report(options, *module) << "\n";
    return llvm::Error::success();
  }
  if (llvm::Error error = lower(*options.target, *module)) return error;
  llvm::outs() << *module;
  return llvm::Error::success();
}

int main(int count, const char **words) {
  const std::optional<Options> options = parse({words + 1, words + count});
  if (!options) {
    llvm::errs() << "usage: compiler arguments|constants|pipes|annotations|lower TARGET FILE..."
                    " [--cpu=NAME] [--all]\n";
    return 2;
  }
  for (const llvm::StringRef file : options->files)
    if (llvm::Error error = compile(*options, file)) {
      llvm::errs() << file << ": " << llvm::toString(std::move(error)) << "\n";
      return 1;
    }
  return 0;
}
