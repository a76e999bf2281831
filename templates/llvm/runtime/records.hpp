// Reaching a record or an implicit argument from a kernel's code. A failure emits no instruction.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "declarations.hpp"
#include "kernels.hpp"

namespace gpuabi::ir {
namespace detail {

inline std::string title(const Record &record) {
  return "record '" + std::string(record.name) + "'";
}

template <class Struct>
const Route &route_of(typename Struct::Route route) {
  return Struct::RECORD.routes[static_cast<unsigned>(route)];
}

template <class Struct>
std::string_view field_name(typename Struct::Field wanted) {
  for (const Field &field : Struct::RECORD.fields)
    if (field.index == static_cast<unsigned>(wanted)) return field.name;
  return {};
}

inline llvm::Expected<const Route &> find_route(const Record &record, std::string_view name) {
  if (const Found<Route> found = find_named(record.routes, name)) return *found;
  if (record.routes.empty())
    return failure(title(record) + " has no route; a kernel cannot find it by itself");
  return failure(title(record) + " has no route '" + llvm::Twine(name) + "'; it has " +
                 llvm::join(names_in(record.routes), ", "));
}

// A Read whose function and variable are in the module.
struct DeclaredRead {
  const Read *read = nullptr;
  llvm::Function *callee = nullptr;
  std::vector<llvm::Value *> operands;

  llvm::Value *build(llvm::IRBuilderBase &builder) const {
    llvm::Value *value = emit_call(builder, callee, operands);
    if (read->view)
      value = builder.CreateBitCast(value, to_llvm(*read->view, builder.getContext()));
    return read->lane ? builder.CreateExtractElement(value, builder.getInt32(*read->lane)) : value;
  }
};

inline llvm::Expected<DeclaredRead> declare_read(llvm::IRBuilderBase &builder, const Read &read) {
  DeclaredRead declared{&read, nullptr, {}};
  if (read.call.empty()) return declared;
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  llvm::Type *result = to_llvm(read.returns, module.getContext());
  if (!read.variable.empty()) {
    if (!module.getNamedValue(read.variable)) module.getOrInsertGlobal(read.variable, result);
    llvm::GlobalVariable *variable = module.getNamedGlobal(read.variable);
    if (!variable || variable->getValueType() != result)
      return name_clash(read.variable, *result);
    if (!read.variable_attribute.empty()) variable->addAttribute(read.variable_attribute);
    declared.operands.push_back(variable);
  }
  for (const std::int64_t operand : read.operands)
    declared.operands.push_back(builder.getInt32(static_cast<std::uint32_t>(operand)));
  std::vector<llvm::Type *> types;
  for (const llvm::Value *operand : declared.operands) types.push_back(operand->getType());
  auto callee = declare(module, read.call, llvm::FunctionType::get(result, types, false));
  if (!callee) return callee.takeError();
  declared.callee = *callee;
  return declared;
}

// Offsets are in bytes, so that they hold whatever data layout the module has.
inline llvm::LoadInst *load(llvm::IRBuilderBase &builder, llvm::Value *start, const Field &field,
                            std::uint32_t start_align) {
  llvm::Type *type = builder.getIntNTy(8 * field.size);
  if (field.is_float) type = field.size == 4 ? builder.getFloatTy() : builder.getDoubleTy();
  if (field.points_to) type = builder.getPtrTy(*field.points_to);
  if (field.length) type = llvm::ArrayType::get(type, field.length);
  llvm::Value *address =
      builder.CreateConstInBoundsGEP1_32(builder.getInt8Ty(), start, field.offset);
  return builder.CreateAlignedLoad(type, address, llvm::Align(std::min(field.size, start_align)),
                                   llvm::Twine(field.name));
}

inline llvm::Expected<llvm::Value *> follow(const Target &target, llvm::IRBuilderBase &builder,
                                            const Route &route, std::uint32_t stride) {
  auto base = declare_read(builder, route.base);
  if (!base) return base.takeError();
  auto index = declare_read(builder, route.index);
  if (!index) return index.takeError();

  llvm::Value *pointer = nullptr;
  if (base->callee) {
    pointer = base->build(builder);
  } else {
    // A link can lead nowhere only if the record is another target's.
    auto holder = look_up(target.records, route.link.record, target.name, "record");
    if (!holder) return holder.takeError();
    auto field = look_up(holder->fields, route.link.field, title(*holder), "field");
    if (!field) return field.takeError();
    auto way = find_route(*holder, route.name);
    if (!way) return way.takeError();
    auto start = follow(target, builder, *way, holder->size);
    if (!start) return start.takeError();
    pointer = load(builder, *start, *field, holder->align);
  }

  llvm::Type *pointer_type = builder.getPtrTy(route.address_space);
  if (route.clear_low_bits) {
    const unsigned bits = target.data_layout.pointer(route.address_space).bits;
    if (pointer->getType()->isPointerTy())
      pointer = builder.CreatePtrToInt(pointer, builder.getIntNTy(bits));
    const unsigned width = pointer->getType()->getIntegerBitWidth();
    pointer = builder.CreateAnd(
        pointer, llvm::APInt::getBitsSetFrom(width, std::min(route.clear_low_bits, width)));
  }
  pointer = pointer->getType()->isPointerTy()
                ? builder.CreatePointerBitCastOrAddrSpaceCast(pointer, pointer_type)
                : builder.CreateIntToPtr(pointer, pointer_type);
  if (!index->callee) return pointer;
  return builder.CreateGEP(llvm::ArrayType::get(builder.getInt8Ty(), stride), pointer,
                           index->build(builder));
}

}  // namespace detail

// The struct of the record's name, which is made if the context has none.
inline llvm::Expected<llvm::StructType *> record_type(llvm::LLVMContext &context,
                                                      const Record &record) {
  auto *body = llvm::cast<llvm::StructType>(detail::to_llvm(record.type, context));
  llvm::StructType *named = llvm::StructType::getTypeByName(context, record.type_name);
  if (!named) named = llvm::StructType::create(context, record.type_name);
  if (named->isOpaque()) named->setBody(body->elements(), body->isPacked());
  if (named->isLayoutIdentical(body)) return named;
  return detail::failure("the module's context has a type '" + llvm::Twine(record.type_name) +
                         "' with other members");
}

inline llvm::Expected<llvm::Value *> record_pointer(const Target &target,
                                                    llvm::IRBuilderBase &builder,
                                                    const Record &record, std::string_view route) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  auto found = detail::find_route(record, route);
  if (!found) return found.takeError();
  return detail::follow(target, builder, *found, record.size);
}

// A bit field is named `<field>_<name>`, and comes in the low bits of its field's type.
inline llvm::Expected<llvm::Value *> load_field(llvm::IRBuilderBase &builder, const Record &record,
                                                llvm::Value *pointer, std::string_view name) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  if (!pointer->getType()->isPointerTy())
    return detail::failure("expected a pointer to " + detail::title(record) + ", not a " +
                           detail::printed(*pointer->getType()));
  std::vector<std::string> names;
  for (const Field &field : record.fields) {
    if (names.emplace_back(field.name) == name)
      return detail::load(builder, pointer, field, record.align);
    for (const BitField &part : field.bits)
      if (names.emplace_back(std::string(field.name) + "_" + std::string(part.name)) == name) {
        llvm::Value *word = detail::load(builder, pointer, field, record.align);
        return builder.CreateLShr(builder.CreateAnd(word, part.mask()), part.shift);
      }
  }
  return detail::unknown_name(detail::title(record), "field", name, names);
}

// Adds the attribute that makes the runtime supply the record, if there is one.
inline void require_record(llvm::Function &kernel, const Record &record) {
  if (!record.function_attribute.empty()) kernel.addFnAttr(record.function_attribute);
}

// In a kernel, it refuses an argument that the launcher would not fill in.
inline llvm::Expected<llvm::Value *> load_implicit_argument(const Kernels &kernels,
                                                            llvm::IRBuilderBase &builder,
                                                            std::string_view name) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  const Target &target = kernels.target();
  const Block &block = target.implicit;
  auto field = detail::look_up(block.fields, name, target.name, "implicit argument");
  if (!field) return field.takeError();
  if (block.routes.empty())
    return detail::failure(llvm::Twine(target.name) + " has no route to its implicit arguments");

  const llvm::Function &function = *builder.GetInsertBlock()->getParent();
  if (kernels.is_kernel(function)) {
    auto placed = kernels.layout(function);
    if (!placed) return placed.takeError();
    const auto is_passed = [&](const Argument &argument) {
      return !argument.position && argument.name == name &&
             (!placed->size || *argument.offset + argument.size <= *placed->size);
    };
    if (llvm::none_of(placed->arguments, is_passed))
      return detail::failure("the kernel '" + symbol_of(function) + "' is not passed " +
                             llvm::Twine(name));
  }
  auto start = detail::follow(target, builder, block.routes[0], block.size);
  if (!start) return start.takeError();
  return detail::load(builder, *start, *field, block.align);
}

// The same, but each call surveys the module anew.
inline llvm::Expected<llvm::Value *> load_implicit_argument(const Target &target,
                                                            llvm::IRBuilderBase &builder,
                                                            std::string_view name) {
  if (llvm::Error error = detail::check_placed(builder)) return error;
  return load_implicit_argument(Kernels(target, *builder.GetInsertBlock()->getModule()), builder,
                                name);
}

}  // namespace gpuabi::ir
