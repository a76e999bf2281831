// Between LLVM's types and the plain headers' types.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DerivedTypes.h>

#include <algorithm>
#include <forward_list>
#include <vector>

#include "../../runtime/types.hpp"
#include "errors.hpp"

namespace gpuabi::ir {

// As LLVM prints it, but with every struct written out.
inline std::string spelling_of(const Type &type) {
  const auto repeated = [&] {
    return std::to_string(type.count) + " x " + spelling_of(type.member());
  };
  if (type.kind == TypeKind::Integer) return "i" + std::to_string(type.bits);
  if (type.kind == TypeKind::Pointer)
    return type.address_space ? "ptr addrspace(" + std::to_string(type.address_space) + ")" : "ptr";
  if (type.kind == TypeKind::Vector) return "<" + repeated() + ">";
  if (type.kind == TypeKind::Array) return "[" + repeated() + "]";
  if (type.kind != TypeKind::Struct) return std::string(type.name);
  std::string text = "{";
  for (std::uint64_t index = 0; index < type.count; ++index)
    text += (index ? ", " : " ") + spelling_of(type.member(index));
  text += type.count ? " }" : "}";
  return type.packed ? "<" + text + ">" : text;
}

namespace detail {

inline constexpr unsigned max_depth = 128;  // Of a type, or of a constant expression.
// Members of one type, a nested struct counted each time that it appears, an array once.
inline constexpr std::uint64_t max_members = 250000;

// For the types in a target's tables, which are made of integers and pointers.
inline llvm::Type *to_llvm(const Type &type, llvm::LLVMContext &context) {
  if (type.kind == TypeKind::Pointer) return llvm::PointerType::get(context, type.address_space);
  if (type.kind == TypeKind::Vector)
    return llvm::FixedVectorType::get(to_llvm(type.member(), context),
                                      static_cast<unsigned>(type.count));
  if (type.kind == TypeKind::Array)
    return llvm::ArrayType::get(to_llvm(type.member(), context), type.count);
  if (type.kind != TypeKind::Struct) return llvm::IntegerType::get(context, type.bits);
  std::vector<llvm::Type *> members;
  for (std::uint64_t index = 0; index < type.count; ++index)
    members.push_back(to_llvm(type.member(index), context));
  return llvm::StructType::get(context, members, type.packed);
}

// Owns the text and the members that the plain headers' values only refer to.
class Storage {
public:
  Storage() = default;
  Storage(const Storage &) = delete;
  Storage &operator=(const Storage &) = delete;

  std::string_view keep(std::string_view text) {
    return text.empty() ? std::string_view() : std::string_view(texts_.emplace_front(text));
  }

  llvm::Expected<Type> convert(llvm::Type *type) {
    const Converted found = convert(type, 0);
    if (found.depth > max_depth)
      return failure("a type is nested deeper than the limit of " + llvm::Twine(max_depth));
    if (found.members > max_members)
      return failure("a type has more members than the limit of " + llvm::Twine(max_members));
    return found.type;
  }

private:
  struct Converted {
    Type type;
    unsigned depth = 0;
    std::uint64_t members = 0;

    bool fits() const { return depth <= max_depth && members <= max_members; }
  };

  std::forward_list<std::string> texts_;
  std::forward_list<std::vector<Type>> members_;
  llvm::DenseMap<llvm::Type *, Converted> aggregates_;

  Converted convert(llvm::Type *type, unsigned level) {
    const auto *structure = llvm::dyn_cast<llvm::StructType>(type);
    if (structure ? structure->isOpaque() : !type->isArrayTy()) return {leaf(type)};
    if (const auto known = aggregates_.find(type); known != aggregates_.end()) return known->second;
    if (level == max_depth) return {Type(), max_depth + 1};

    Converted whole{Type(), 1};
    std::vector<Type> &members = members_.emplace_front();
    for (llvm::Type *part : type->subtypes()) {
      const Converted member = convert(part, level + 1);
      members.push_back(member.type);
      whole.depth = std::max(whole.depth, member.depth + 1);
      whole.members += member.members + 1;
      if (!whole.fits()) return whole;
    }
    whole.type = structure ? types::structure(members, structure->isPacked())
                           : types::array(members[0], type->getArrayNumElements());
    return aggregates_[type] = whole;
  }

  Type leaf(llvm::Type *type) {
    if (type->isIntegerTy()) return types::integer(type->getIntegerBitWidth());
    if (type->isPointerTy()) return types::pointer(type->getPointerAddressSpace());
    if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
      if (const Type lane = leaf(vector->getElementType()); lane.kind != TypeKind::Opaque)
        return types::vector(lane, vector->getNumElements());
    const std::string_view name = keep(printed(*type));
    return type->isFloatingPointTy() ? types::floating(name, type->getScalarSizeInBits())
                                     : types::opaque(name);
  }
};

}  // namespace detail
}  // namespace gpuabi::ir
