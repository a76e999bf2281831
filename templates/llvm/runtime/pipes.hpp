// Emitting calls to pipe builtins, and pointing existing ones at the function for their packet
// size.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include <optional>

#include "../../runtime/target.hpp"
#include "declarations.hpp"

namespace gpuabi::ir {

struct PipeSite {
  llvm::CallBase *call;
  std::string_view builtin;
  std::optional<std::int64_t> size, align;  // Of the packet, where the operand is a constant.
  PipeCall selected;                        // What it should call.
  std::string reason;  // Why it stays generic, although the target specialises the builtin.
};

struct PipeOptions {
  llvm::Type *reservation_type = nullptr;  // Needed by the builtins that return one.
  llvm::CallingConv::ID calling_convention = llvm::CallingConv::C;  // Of a new declaration.
};

namespace detail {

inline std::optional<std::int64_t> constant_operand(const llvm::CallBase &call, unsigned index) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  return constant ? constant->getValue().trySExtValue() : std::nullopt;
}

inline llvm::FunctionType *without_size_and_align(const llvm::FunctionType *type) {
  return llvm::FunctionType::get(type->getReturnType(), type->params().drop_back(2), false);
}

inline llvm::AttributeList without_size_and_align(const llvm::AttributeList &all,
                                                  const llvm::Function &generic) {
  std::vector<llvm::AttributeSet> kept;
  for (unsigned index = 0; index + 2 < generic.arg_size(); ++index)
    kept.push_back(all.getParamAttrs(index));
  return llvm::AttributeList::get(generic.getContext(), all.getFnAttrs(), all.getRetAttrs(), kept);
}

inline std::string pipe_obstacle(const PipeSite &site) {
  if (!site.size || !site.align) return "the size or alignment is not a constant operand";
  if (site.size != site.align) return "the size differs from the alignment";
  if (!site.selected.packet_type) return "the target has no function for this size";
  const llvm::CallBase &call = *site.call;
  if (!call.getParent() || !call.getFunction() || !call.getModule())
    return "the call is not inside a function of a module";
  const llvm::Function *generic = call.getCalledFunction();
  if (!generic || generic->isVarArg()) return "the call does not match the builtin's declaration";
  if (!generic->isDeclaration()) return "the module defines the builtin";
  if (call.isNoBuiltin()) return "the call is nobuiltin";
  if (!llvm::isa<llvm::CallInst>(call) || call.isMustTailCall())
    return "it is not an ordinary call";
  const std::string symbol(site.selected.symbol);
  if (call.getFunction()->getName() == symbol) return symbol + " would call itself";
  if (!can_declare(*call.getModule(), symbol, without_size_and_align(call.getFunctionType())))
    return "the module has a different " + symbol;
  return "";
}

inline PipeSite generic_site(const PipeBuiltin &builtin, llvm::CallBase &call) {
  PipeSite site{&call, builtin.name, {}, {}, {}, {}};
  if (call.arg_size() == builtin.operands.size()) {
    site.size = constant_operand(call, call.arg_size() - 2);
    site.align = constant_operand(call, call.arg_size() - 1);
  }
  site.selected = builtin.select(static_cast<std::uint64_t>(site.size.value_or(0)),
                                 static_cast<std::uint64_t>(site.align.value_or(0)));
  if (!builtin.specialized.empty()) site.reason = pipe_obstacle(site);
  if (!site.reason.empty()) site.selected = builtin.select(0, 0);
  return site;
}

// Declares the specialised function like the generic one, unless the module has it.
inline llvm::Function *declare_like(llvm::Function &generic, std::string_view symbol) {
  if (llvm::Function *found = generic.getParent()->getFunction(symbol)) return found;
  llvm::Function *made = llvm::Function::Create(without_size_and_align(generic.getFunctionType()),
                                                generic.getLinkage(), generic.getAddressSpace(),
                                                llvm::Twine(symbol), generic.getParent());
  made->copyAttributesFrom(&generic);
  made->setAttributes(without_size_and_align(generic.getAttributes(), generic));
  return made;
}

inline llvm::Error check_operands(const PipeBuiltin &builtin,
                                  llvm::ArrayRef<llvm::Value *> operands) {
  const std::string name(builtin.name);
  const std::vector<llvm::StringRef> roles(builtin.operands.begin(), builtin.operands.end() - 2);
  if (operands.size() != roles.size())
    return failure(name + " takes " + llvm::join(roles, ", ") + "; " +
                   llvm::Twine(operands.size()) + " are given");
  for (const auto [role, value] : llvm::zip(roles, operands)) {
    const llvm::Type *type = value->getType();
    if (role == "packet" && !type->isPointerTy())
      return failure("the packet of " + name + " is passed by pointer, not as " + printed(*type));
    if ((role == "index" || role == "count") && !type->isIntegerTy(32))
      return failure("the " + role + " of " + name + " is an i32, not " + printed(*type));
  }
  return llvm::Error::success();
}

// Nothing, unless it calls a pipe builtin or one of its specialised forms.
inline std::optional<PipeSite> pipe_site(const Target &target, llvm::CallBase &call) {
  if (!llvm::isa<llvm::Function>(call.getCalledOperand())) return std::nullopt;
  const std::string_view callee = call.getCalledOperand()->getName();
  for (const PipeBuiltin &builtin : target.pipes) {
    if (builtin.name == callee) return generic_site(builtin, call);
    for (const auto &[size, symbol] : builtin.specialized)
      if (symbol == callee)
        return PipeSite{&call, builtin.name, size, size, builtin.select(size, size), {}};
  }
  return std::nullopt;
}

}  // namespace detail

// In the module's order.
inline std::vector<PipeSite> pipe_sites(const Target &target, llvm::Module &module) {
  std::vector<PipeSite> sites;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (auto site = detail::pipe_site(target, *call)) sites.push_back(std::move(*site));
  return sites;
}

// Erases the call and returns its specialised form; or returns null, if it should stay as it is.
inline llvm::CallInst *specialize_pipe_call(const Target &target, llvm::CallBase &call) {
  const std::optional<PipeSite> site = detail::pipe_site(target, call);
  if (!site || call.getCalledOperand()->getName() == llvm::StringRef(site->selected.symbol))
    return nullptr;
  llvm::Function &generic = *call.getCalledFunction();
  const std::vector<llvm::Value *> operands(call.arg_begin(), call.arg_end() - 2);
  llvm::SmallVector<llvm::OperandBundleDef> bundles;
  call.getOperandBundlesAsDefs(bundles);
  llvm::CallInst *made =
      llvm::CallInst::Create(detail::declare_like(generic, site->selected.symbol), operands,
                             bundles, "", call.getIterator());
  made->setCallingConv(call.getCallingConv());
  made->setTailCallKind(llvm::cast<llvm::CallInst>(call).getTailCallKind());
  made->setAttributes(detail::without_size_and_align(call.getAttributes(), generic));
  made->copyMetadata(call);
  made->takeName(&call);
  call.replaceAllUsesWith(made);
  call.eraseFromParent();
  return made;
}

// Returns how many calls it replaced.
inline std::size_t specialize_pipe_calls(const Target &target, llvm::Module &module) {
  std::size_t count = 0;
  for (const PipeSite &site : pipe_sites(target, module))
    count += specialize_pipe_call(target, *site.call) != nullptr;
  return count;
}

// Calls the specialised function if there is one for this packet, and otherwise the builtin.
// `operands` are those before the packet's size and alignment.
inline llvm::Expected<llvm::CallInst *> call_pipe(const Target &target,
                                                  llvm::IRBuilderBase &builder,
                                                  std::string_view function,
                                                  llvm::ArrayRef<llvm::Value *> operands,
                                                  std::uint32_t size, std::uint32_t align,
                                                  const PipeOptions &options = {}) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  auto builtin = detail::look_up(target.pipes, function, target.name, "pipe builtin");
  if (!builtin) return builtin.takeError();
  if (llvm::Error error = detail::check_operands(*builtin, operands)) return error;
  if (!llvm::isPowerOf2_32(align))
    return detail::failure("no packet has a size of " + llvm::Twine(size) +
                           " and an alignment of " + llvm::Twine(align));
  const PipeCall selected = builtin->select(size, align);
  llvm::Type *result = selected.returns == "reservation" ? options.reservation_type
                       : selected.returns == "void"      ? builder.getVoidTy()
                                                         : builder.getInt32Ty();
  if (!result)
    return detail::failure(llvm::Twine(function) +
                           " returns a reservation; give its type as reservation_type");

  std::vector<llvm::Value *> values(operands.begin(), operands.end());
  if (!selected.packet_type)
    values.insert(values.end(), {builder.getInt32(size), builder.getInt32(align)});
  // OpenCL's pipe functions take the packet by a generic pointer.
  const auto generic = find_named(target.address_spaces, "generic");
  std::vector<llvm::Type *> types;
  for (const auto [role, value] : llvm::zip(selected.operands, values))
    types.push_back(generic && role == "packet" ? builder.getPtrTy(generic->number)
                                                : value->getType());
  auto callee =
      detail::declare(*builder.GetInsertBlock()->getModule(), selected.symbol,
                      llvm::FunctionType::get(result, types, false), options.calling_convention);
  if (!callee) return callee.takeError();
  for (auto [value, type] : llvm::zip(values, types))
    value = builder.CreateAddrSpaceCast(value, type);
  return detail::emit_call(builder, *callee, values);
}

}  // namespace gpuabi::ir
