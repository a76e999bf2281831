// Emitting calls to pipe builtins, and pointing existing ones at the function for their packet size.
#pragma once

#include <llvm/IR/InstIterator.h>

#include <vector>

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
  const llvm::Function *generic = call.getCalledFunction();
  if (!generic || generic->isVarArg()) return "the call does not match the builtin's declaration";
  if (!generic->isDeclaration()) return "the module defines the builtin";
  if (call.isNoBuiltin()) return "the call is nobuiltin";
  if (!llvm::isa<llvm::CallInst>(call) || call.isMustTailCall()) return "it is not an ordinary call";
  const std::string symbol(site.selected.symbol);
  if (call.getFunction()->getName() == symbol) return symbol + " would call itself";
  if (!can_declare(*call.getModule(), symbol, without_size_and_align(call.getFunctionType())))
    return llvm::toString(name_clash(symbol));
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
  llvm::Function *made = llvm::Function::Create(
      without_size_and_align(generic.getFunctionType()), generic.getLinkage(),
      generic.getAddressSpace(), llvm::Twine(symbol), generic.getParent());
  made->copyAttributesFrom(&generic);
  made->setAttributes(without_size_and_align(generic.getAttributes(), generic));
  return made;
}

// The type that an operand takes in the call, or null if its own cannot serve in this role.
inline llvm::Type *operand_type(const Target &target, std::string_view role, llvm::Type *given) {
  if (role == "index" || role == "count")
    return given->isIntegerTy() ? llvm::Type::getInt32Ty(given->getContext()) : nullptr;
  if (role != "packet") return given;
  if (!given->isPointerTy()) return nullptr;
  const auto generic = find_named(target.address_spaces, "generic");
  return generic ? llvm::PointerType::get(given->getContext(), generic->number) : given;
}

}  // namespace detail

// Nothing, unless it calls a pipe builtin or one of its specialised forms.
inline std::optional<PipeSite> pipe_site(const Target &target, llvm::CallBase &call) {
  if (!llvm::isa<llvm::Function>(call.getCalledOperand())) return std::nullopt;
  const std::string_view callee = call.getCalledOperand()->getName();
  for (const PipeBuiltin &builtin : target.pipes) {
    if (builtin.name == callee) return detail::generic_site(builtin, call);
    for (const auto &[size, symbol] : builtin.specialized)
      if (symbol == callee)
        return PipeSite{&call, builtin.name, size, size, builtin.select(size, size), {}};
  }
  return std::nullopt;
}

// In the module's order.
inline std::vector<PipeSite> pipe_sites(const Target &target, llvm::Module &module) {
  std::vector<PipeSite> sites;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (auto site = pipe_site(target, *call)) sites.push_back(std::move(*site));
  return sites;
}

// Erases the call and returns its specialised form; or returns null, if it should stay as it is.
inline llvm::CallInst *specialize_pipe_call(const Target &target, llvm::CallBase &call) {
  const std::optional<PipeSite> site = pipe_site(target, call);
  if (!site || call.getCalledOperand()->getName() == llvm::StringRef(site->selected.symbol))
    return nullptr;
  llvm::Function &generic = *call.getCalledFunction();
  const std::vector<llvm::Value *> operands(call.arg_begin(), call.arg_end() - 2);
  llvm::SmallVector<llvm::OperandBundleDef> bundles;
  call.getOperandBundlesAsDefs(bundles);
  llvm::CallInst *made = llvm::CallInst::Create(detail::declare_like(generic, site->selected.symbol),
                                                operands, bundles, "", call.getIterator());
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

// `operands` are those before the packet's size and alignment. Only a builtin that returns a
// reservation needs `reservation`, which is that value's type.
inline llvm::Expected<llvm::CallInst *> emit_pipe_call(const Target &target,
                                                       llvm::IRBuilderBase &builder,
                                                       std::string_view function,
                                                       llvm::ArrayRef<llvm::Value *> operands,
                                                       std::uint32_t size, std::uint32_t align,
                                                       llvm::Type *reservation = nullptr) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  const std::string name(function);
  const std::optional<PipeBuiltin> builtin = find_named(target.pipes, function);
  if (!builtin) return detail::failure(llvm::Twine(target.name) + " has no pipe builtin '" + name + "'");
  if (operands.size() + 2 != builtin->operands.size())
    return detail::failure(name + " takes " + llvm::Twine(builtin->operands.size() - 2) +
                           " operands, not " + llvm::Twine(operands.size()));
  const PipeCall selected = builtin->select(size, align);
  llvm::Type *result = selected.returns == "reservation" ? reservation
                       : selected.returns == "void"      ? builder.getVoidTy()
                                                         : builder.getInt32Ty();
  if (!result) return detail::failure(name + " returns a reservation; give its type");

  std::vector<llvm::Value *> values(operands.begin(), operands.end());
  if (!selected.packet_type) values.insert(values.end(), {builder.getInt32(size), builder.getInt32(align)});
  std::vector<llvm::Type *> types;
  for (const llvm::Value *value : values) {
    const std::string_view role = selected.operands[types.size()];
    if (!types.emplace_back(detail::operand_type(target, role, value->getType())))
      return detail::failure("the " + llvm::Twine(role) + " of " + name + " must be " +
                             (role == "packet" ? "a pointer" : "an integer"));
  }
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  const bool is_new = !module.getFunction(selected.symbol);
  auto callee = detail::declare(module, selected.symbol, llvm::FunctionType::get(result, types, false));
  if (!callee) return callee.takeError();
  if (const llvm::Function *generic = module.getFunction(function); generic && is_new)
    (*callee)->setCallingConv(generic->getCallingConv());

  for (std::size_t index = 0; index < values.size(); ++index)
    if (llvm::Value *&value = values[index]; value->getType() != types[index])
      value = types[index]->isPointerTy() ? builder.CreateAddrSpaceCast(value, types[index])
                                          : builder.CreateZExtOrTrunc(value, types[index]);
  return detail::emit_call(builder, *callee, values);
}

}  // namespace gpuabi::ir
