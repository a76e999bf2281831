// The library function behind each pipe call. lower.cpp makes the change.
#include <gpuabi/llvm/runtime/pipes.hpp>
#include <gpuabi/llvm/runtime/types.hpp>

#include "jobs.hpp"

llvm::json::Value report_pipes(const gpuabi::Target &target, llvm::Module &module) {
  llvm::json::Array calls;
  for (const gpuabi::ir::PipeSite &site : gpuabi::ir::pipe_sites(target, module)) {
    const gpuabi::Optional<gpuabi::Type> &packet = site.selected.packet_type;
    calls.push_back(llvm::json::Object{
        {"function", json_text(gpuabi::ir::symbol_of(*site.call->getFunction()))},
        {"builtin", json_text(site.builtin)},
        {"size", site.size},
        {"align", site.align},
        {"symbol", json_text(site.selected.symbol)},
        {"packet_type", text_or_null(packet ? gpuabi::ir::spelling_of(*packet) : "")},
        {"reason", text_or_null(site.reason)},
    });
  }
  return llvm::json::Object{{"calls", std::move(calls)}};
}
