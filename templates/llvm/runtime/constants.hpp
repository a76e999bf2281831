// Constants as bytes and relocations, under the target's data layout and not the module's.
#pragma once

#include <llvm/IR/Module.h>

#include "expressions.hpp"

namespace gpuabi::ir {

// A loader stores the low `size` bytes of the symbol's address plus the addend.
struct Relocation {
  std::uint64_t offset;  // From the start of the constant.
  std::uint32_t size;
  const llvm::GlobalValue *symbol;
  std::int64_t addend;
  std::uint32_t address_space;  // Where the address is to be valid: after a cast, not the symbol's.
};

// Padding, undefined values and relocated bytes are zero.
struct ConstantData {
  std::vector<std::uint8_t> bytes;
  std::vector<Relocation> relocations;
};

struct PooledConstant : ConstantData {
  const llvm::GlobalVariable *variable;
  std::uint64_t offset;  // In the pool.
  std::uint64_t align;
};

struct RefusedConstant {
  const llvm::GlobalVariable *variable;
  std::string reason;
};

struct ConstantPool {
  std::vector<PooledConstant> constants;
  std::vector<RefusedConstant> errors;  // These take no room.
  std::uint64_t size = 0;
  std::uint64_t align = 1;
};

namespace detail {

inline constexpr std::uint64_t max_pool_bytes = 64 << 20;  // Also the limit for one constant.

class ConstantWriter {
public:
  explicit ConstantWriter(const Target &target)
      : folder_(target), big_endian_(target.data_layout.big_endian) {}

  // Each call takes its bytes out of one allowance.
  llvm::Expected<ConstantData> serialize(const llvm::Constant &constant) {
    folder_.fault.clear();
    const std::uint64_t size = folder_.shape(constant.getType()).size;
    if (size > room_)
      folder_.fail("its " + llvm::Twine(size) + " bytes would take the pool past the limit of " +
                   llvm::Twine(max_pool_bytes >> 20) + " MiB");
    if (folder_.fault.empty()) {
      room_ -= size;
      data_ = {std::vector<std::uint8_t>(size), {}};
      write(constant, 0);
    }
    if (!folder_.fault.empty()) return failure(folder_.fault);
    return std::move(data_);
  }

  std::uint64_t align(llvm::Type *type) { return folder_.shape(type).align; }

private:
  Folder folder_;
  bool big_endian_;
  std::uint64_t room_ = max_pool_bytes;
  ConstantData data_;

  void write(const llvm::Constant &constant, std::uint64_t start) {
    llvm::Type *type = constant.getType();
    if (!folder_.fault.empty() || llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue())
      return;
    if (const auto *table = llvm::dyn_cast<llvm::ConstantDataArray>(&constant))
      return write_table(*table, start);
    if (!type->isAggregateType()) return write_lanes(constant, start);

    const bool is_padded = type->isStructTy() && !llvm::cast<llvm::StructType>(type)->isPacked();
    std::uint64_t offset = 0;
    for (const llvm::Value *member : constant.operand_values()) {
      const Shape shape = folder_.shape(member->getType());
      if (is_padded) offset = round_up(offset, shape.align);
      if (shape.size) write(*llvm::cast<llvm::Constant>(member), start + offset);
      offset += shape.size;
    }
  }

  void write_table(const llvm::ConstantDataArray &table, std::uint64_t start) {
    const std::uint64_t stride = folder_.shape(table.getElementType()).size;
    const bool has_integers = table.getElementType()->isIntegerTy();
    for (unsigned index = 0; index < table.getNumElements(); ++index)
      put(has_integers ? table.getElementAsAPInt(index)
                       : table.getElementAsAPFloat(index).bitcastToAPInt(),
          start + index * stride);
  }

  void write_lanes(const llvm::Constant &constant, std::uint64_t offset) {
    const Folder::Vector lanes = folder_.fold(constant);
    if (!folder_.fault.empty()) return;
    const unsigned bits = folder_.lane_bits(constant.getType());
    if (bits % 8) return put(folder_.join(lanes, bits, "single bits"), offset);
    // A pair of doubles keeps its order in memory on either kind of machine.
    const bool is_swapped = big_endian_ && constant.getType()->getScalarType()->isPPC_FP128Ty();
    for (const Lane &lane : lanes) {
      if (lane.symbol)
        relocate(lane, offset, bits / 8);
      else
        put(is_swapped ? lane.bits.rotl(64) : lane.bits, offset);
      offset += bits / 8;
    }
  }

  void relocate(const Lane &address, std::uint64_t offset, unsigned room) {
    const unsigned bits = address.bits.getBitWidth();
    if (bits % 8) folder_.known(address, "single bits");
    if (address.bits.getSignificantBits() > 64) folder_.known(address, "so large an offset");
    if (big_endian_) offset += room - bits / 8;
    const std::int64_t addend = address.bits.sextOrTrunc(64).getSExtValue();
    data_.relocations.push_back({offset, bits / 8, address.symbol, addend, address.address_space});
  }

  void put(const llvm::APInt &value, std::uint64_t offset) {
    const unsigned bits = value.getBitWidth(), size = (bits + 7) / 8;
    for (unsigned byte = 0; byte < size; ++byte)
      data_.bytes[offset + (big_endian_ ? size - 1 - byte : byte)] = static_cast<std::uint8_t>(
          value.extractBitsAsZExtValue(std::min(8u, bits - 8 * byte), 8 * byte));
  }
};

}  // namespace detail

inline llvm::Expected<ConstantData> serialize(const Target &target,
                                              const llvm::Constant &constant) {
  return detail::ConstantWriter(target).serialize(constant);
}

// Globals that are `constant` or lie in a constant space; or else every initialised one.
inline ConstantPool constant_pool(const Target &target, const llvm::Module &module,
                                  bool everything = false) {
  ConstantPool pool;
  detail::ConstantWriter writer(target);
  for (const llvm::GlobalVariable &variable : module.globals()) {
    if (!variable.hasInitializer() || variable.getName().starts_with("llvm.")) continue;
    if (!everything && !variable.isConstant() &&
        !llvm::is_contained(target.constant_spaces, variable.getAddressSpace()))
      continue;
    llvm::Expected<ConstantData> data = writer.serialize(*variable.getInitializer());
    if (!data) {
      pool.errors.push_back({&variable, llvm::toString(data.takeError())});
      continue;
    }
    const llvm::MaybeAlign stated = variable.getAlign();
    const std::uint64_t align = stated ? stated->value() : writer.align(variable.getValueType());
    const std::uint64_t offset = round_up(pool.size, align);
    pool.size = offset + data->bytes.size();
    pool.align = std::max(pool.align, align);
    pool.constants.push_back({std::move(*data), &variable, offset, align});
  }
  return pool;
}

// The bytes that an instruction or a constant expression adds to its pointer operand.
inline llvm::Expected<std::int64_t> gep_offset(const Target &target, const llvm::GEPOperator &gep) {
  if (gep.getType()->isVectorTy())
    return detail::failure("a getelementptr of a vector has an offset for each lane");
  detail::Folder folder(target);
  std::vector<detail::Folder::Vector> indices;
  for (const llvm::Use &index : gep.indices()) {
    const auto *constant = llvm::dyn_cast<llvm::Constant>(index.get());
    if (!constant)
      return detail::failure("index " + llvm::Twine(indices.size()) + " is not a constant");
    indices.push_back(folder.fold(*constant));
  }
  if (!folder.fault.empty()) return detail::failure(folder.fault);
  const llvm::APInt offset = folder.gep_offset(gep, indices, 0);
  if (!folder.fault.empty()) return detail::failure(folder.fault);
  return offset.sextOrTrunc(64).getSExtValue();
}

}  // namespace gpuabi::ir
