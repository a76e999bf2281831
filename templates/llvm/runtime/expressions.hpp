// Folding a scalar or vector constant, expressions included, to bits and addresses.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "../../runtime/target.hpp"
#include "types.hpp"

namespace gpuabi::ir::detail {

inline constexpr std::uint64_t max_lanes = 1 << 14;
inline constexpr std::uint64_t max_vector_bits = 1 << 23;

// With a symbol: the low bits, as many as `bits` has, of its address plus `bits`. Any higher bits
// of the lane are zero.
struct Lane {
  llvm::APInt bits = llvm::APInt();
  const llvm::GlobalValue *symbol = nullptr;
  unsigned address_space = 0;
};

// It keeps the first fault that it meets, and from then on its answers mean nothing.
class Folder {
public:
  using Vector = std::vector<Lane>;  // A scalar has one lane.

  std::string fault;

  explicit Folder(const Target &target) : target_(target), layout_(target.data_layout) {}

  void fail(const llvm::Twine &reason) {
    if (fault.empty()) fault = reason.str();
  }

  Shape shape(llvm::Type *type) {
    if (const auto found = shapes_.find(type); found != shapes_.end()) return found->second;
    const Shape found = layout_.shape(convert(type));
    if (!found.fault.empty()) fail(found.fault);
    return found.fault.empty() ? shapes_[type] = found : found;
  }

  unsigned lane_bits(const llvm::Type *type) const {
    return type->isPtrOrPtrVectorTy() ? layout_.pointer(type->getPointerAddressSpace()).bits
                                      : type->getScalarSizeInBits();
  }

  Vector fold(const llvm::Constant &constant, unsigned depth = 0) {
    const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(constant.getType());
    const unsigned count = vector ? vector->getNumElements() : 1,
                   bits = lane_bits(constant.getType());
    shape(constant.getType());
    if (vector && (count > max_lanes || std::uint64_t{count} * bits > max_vector_bits))
      fail("a vector is larger than the limit of " + llvm::Twine(max_lanes) + " elements or " +
           llvm::Twine(max_vector_bits >> 23) + " MiB");
    if (depth > max_depth)
      fail("an expression is nested deeper than the limit of " + llvm::Twine(max_depth));
    if (!fault.empty()) return {};
    if (depth == 0) shared_.clear();

    if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue())
      return Vector(count, {llvm::APInt(bits, 0)});
    if (const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant))
      return operation_once(*expression, count, depth);
    if (!vector) return {literal(constant)};
    Vector lanes;
    for (unsigned index = 0; index < count; ++index)
      llvm::append_range(lanes, fold(*constant.getAggregateElement(index), depth + 1));
    return lanes;
  }

  // The bits of a lane that must not be an address.
  const llvm::APInt &known(const Lane &lane, const llvm::Twine &use) {
    if (lane.symbol)
      fail("no relocation can express " + use + " of the address of '" + symbol_of(*lane.symbol) +
           "'");
    return lane.bits;
  }

  // A vector as one integer. Lanes are packed, with the first at the lowest address.
  llvm::APInt join(const Vector &lanes, unsigned bits, const char *use) {
    const auto count = static_cast<unsigned>(lanes.size());
    llvm::APInt whole(count * bits, 0);
    for (unsigned index = 0; index < count; ++index)
      whole.insertBits(known(lanes[index], use), place(index, count) * bits);
    return whole;
  }

  // What one lane of a getelementptr adds to its pointer. A scalar index serves every lane.
  llvm::APInt gep_offset(const llvm::GEPOperator &gep, llvm::ArrayRef<Vector> indices,
                         unsigned lane) {
    std::vector<std::int64_t> steps;
    for (const Vector &index : indices)
      steps.push_back(
          known(index[lane % index.size()], "a multiple").sextOrTrunc(64).getSExtValue());
    Type stepped = convert(gep.getSourceElementType());
    shape(gep.getSourceElementType());
    const Optional<std::int64_t> offset = layout_.gep_offset(stepped, steps);
    if (!offset && fault.empty()) {
      for (std::size_t step = 1; step + 1 < steps.size(); ++step)
        stepped = stepped.member(static_cast<std::uint64_t>(steps[step]));
      fail("index " + llvm::Twine(steps.size() - 1) + " steps into " + spelling_of(stepped) +
           ", which has no addressable members");
    }
    return llvm::APInt(64, static_cast<std::uint64_t>(offset.value_or(0)))
        .sextOrTrunc(layout_.pointer(gep.getPointerAddressSpace()).index_bits);
  }

private:
  const Target &target_;
  const DataLayout &layout_;
  Storage storage_;
  llvm::DenseMap<llvm::Type *, Shape> shapes_;
  llvm::DenseMap<std::pair<const llvm::ConstantExpr *, unsigned>, Vector> shared_;  // By depth too.

  Type convert(llvm::Type *type) {
    llvm::Expected<Type> converted = storage_.convert(type);
    if (converted) return *converted;
    fail(llvm::toString(converted.takeError()));
    return {};
  }

  unsigned place(unsigned lane, unsigned count) const {
    return layout_.big_endian ? count - 1 - lane : lane;
  }

  void refuse(const llvm::Constant &constant) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    constant.printAsOperand(stream, /*PrintType=*/false);
    fail("'" + llvm::getToken(text, " (").first + "' cannot be written as bytes and relocations");
  }

  Lane literal(const llvm::Constant &constant) {
    if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
      return {integer->getValue()};
    if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
      return {real->getValueAPF().bitcastToAPInt()};
    if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
      return {llvm::APInt(lane_bits(global->getType()), 0), global, global->getAddressSpace()};
    refuse(constant);
    return {};
  }

  // Unlike text, bitcode can share operands, so n expressions may have 2^n paths through them.
  Vector operation_once(const llvm::ConstantExpr &expression, unsigned count, unsigned depth) {
    if (const auto found = shared_.find({&expression, depth}); found != shared_.end())
      return found->second;
    Vector lanes = operation(expression, count, depth);
    if (expression.hasNUsesOrMore(2)) shared_[{&expression, depth}] = lanes;
    return lanes;
  }

  Vector operation(const llvm::ConstantExpr &expression, unsigned count, unsigned depth) {
    std::vector<Vector> operands;
    for (unsigned index = 0; index < expression.getNumOperands(); ++index)
      operands.push_back(fold(*expression.getOperand(index), depth + 1));
    if (!fault.empty()) return {};

    const unsigned bits = lane_bits(expression.getType());
    const unsigned source_bits = lane_bits(expression.getOperand(0)->getType());
    Vector lanes;
    if (expression.getOpcode() == llvm::Instruction::BitCast && bits != source_bits) {
      const llvm::APInt whole = join(operands[0], source_bits, "a part");
      for (unsigned lane = 0; lane < count; ++lane)
        lanes.push_back({whole.extractBits(bits, place(lane, count) * bits)});
    } else {
      for (unsigned lane = 0; lane < count; ++lane)
        lanes.push_back(operate(expression, operands, lane));
    }
    return lanes;
  }

  Lane operate(const llvm::ConstantExpr &expression, llvm::ArrayRef<Vector> operands,
               unsigned lane) {
    const unsigned opcode = expression.getOpcode(), bits = lane_bits(expression.getType());
    Lane first = operands[0][lane % operands[0].size()];
    const auto chosen = [&] {
      return known(operands.back()[0], "a lane chosen by the value").getLimitedValue();
    };
    // An index out of range gives poison, which is written as zero.
    const auto pick = [&](const Vector &lanes, std::uint64_t index) {
      return index < lanes.size() ? lanes[index] : Lane{llvm::APInt(bits, 0)};
    };
    switch (opcode) {
      case llvm::Instruction::Add:
      case llvm::Instruction::Sub:
      case llvm::Instruction::Xor: return calculate(opcode, first, operands[1][lane], bits);
      case llvm::Instruction::GetElementPtr: {
        const llvm::APInt offset =
            gep_offset(llvm::cast<llvm::GEPOperator>(expression), operands.drop_front(), lane);
        if (first.symbol)
          return calculate(llvm::Instruction::Add, first, {offset.sextOrTrunc(bits)}, bits);
        first.bits.insertBits(first.bits.trunc(offset.getBitWidth()) + offset, 0);
        return first;
      }
      case llvm::Instruction::AddrSpaceCast:
        return change_space(first, expression.getOperand(0)->getType()->getPointerAddressSpace(),
                            expression.getType()->getPointerAddressSpace());
      case llvm::Instruction::ExtractElement: return pick(operands[0], chosen());
      case llvm::Instruction::InsertElement: return chosen() == lane ? operands[1][0] : first;
      case llvm::Instruction::ShuffleVector: {
        const auto index = static_cast<std::size_t>(std::max(expression.getShuffleMask()[lane], 0));
        const std::size_t width = operands[0].size();
        return index < width ? operands[0][index] : pick(operands[1], index - width);
      }
    }
    if (!expression.isCast()) refuse(expression);
    if (!first.symbol || bits < first.bits.getBitWidth()) first.bits = first.bits.zextOrTrunc(bits);
    return first;
  }

  Lane calculate(unsigned opcode, Lane left, Lane right, unsigned bits) {
    const bool adds = opcode == llvm::Instruction::Add,
               subtracts = opcode == llvm::Instruction::Sub;
    if (adds && right.symbol) std::swap(left, right);
    if (left.symbol && left.bits.getBitWidth() == bits && (adds || subtracts)) {
      if (!right.symbol)
        return {adds ? left.bits + right.bits : left.bits - right.bits, left.symbol,
                left.address_space};
      if (subtracts && right.symbol == left.symbol && right.address_space == left.address_space &&
          right.bits.getBitWidth() == bits)
        return {left.bits - right.bits};
    }
    const std::string use = std::string("this ") + llvm::Instruction::getOpcodeName(opcode);
    const llvm::APInt a = known(left, use).zext(bits), b = known(right, use).zext(bits);
    return {adds ? a + b : subtracts ? a - b : a ^ b};
  }

  llvm::APInt null(unsigned space) const {
    const auto info = find_address_space(target_.address_spaces, space);
    return llvm::APInt(64, info ? info->null : 0).sextOrTrunc(layout_.pointer(space).bits);
  }

  Lane change_space(const Lane &lane, unsigned from, unsigned to) {
    const unsigned bits = layout_.pointer(to).bits;
    if (!lane.symbol && lane.bits == null(from)) return {null(to)};
    if (lane.symbol && lane.bits.getBitWidth() == bits && layout_.pointer(from).bits == bits)
      return {lane.bits, lane.symbol, to};
    fail("only the device can convert this pointer from address space " + llvm::Twine(from) +
         " to " + llvm::Twine(to));
    return {};
  }
};

}  // namespace gpuabi::ir::detail
