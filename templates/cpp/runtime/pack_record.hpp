// A record's bytes from a launch and from named values.
#pragma once

#include "pack_result.hpp"
#include "records.hpp"

namespace gpuabi {
namespace detail {

inline bool is_known(const Record &record, const Supplied &value) {
  for (const Field &field : record.fields) {
    if (field.name == value.name) return true;
    for (const BitField &part : field.bits)
      if (find_supplied({&value, 1}, field.name, part.name)) return true;
  }
  return false;
}

inline Unfit field_bits(const Field &field, const Launch *launch, Span<const Supplied> values,
                        std::uint64_t &bits) {
  const Supplied *const named = find_supplied(values, {}, field.name), *given = named;
  if (!given && launch && field.source == Source::Supplied)
    given = find_supplied(launch->supplied, {}, field.name);
  if (given && field.length) return "it is an array; set it in the record's struct";

  Wide value;
  if (given) {
    const FloatFormat format = field.size == 4 ? FloatFormat{8, 23} : FloatFormat{11, 52};
    const Scalar scalar{field.element().kind, 8 * field.size, format};
    if (const Unfit unfit = supplied_bits(scalar, *given, value)) return unfit;
  } else if (field.source == Source::Constant) {
    bits = field.constant;
  } else if (field.source == Source::DynamicLocalSize) {
    value.low = launch ? launch->dynamic_local_size : 0;
  } else if (field.source != Source::Supplied) {
    if (!launch) return needs_launch;
    const Optional<std::uint64_t> derived = launch->value(field.source, field.lane);
    if (!derived) return out_of_range;
    value.low = *derived;
  }
  if ((value.negative && !field.is_signed) || !value.ends_before(8 * field.size - field.is_signed))
    return out_of_range;
  bits |= value.low;

  for (const BitField &part : field.bits) {
    const Supplied *const piece = find_supplied(values, field.name, part.name);
    if (!piece) continue;
    if (piece->real) return "it takes an integer, not a float";
    if (piece->negative || part.get(part.put(piece->bits)) != piece->bits) return out_of_range;
    if (named && part.get(bits) != piece->bits) return "its value and a bit field's disagree";
    bits = (bits & ~part.mask()) | part.put(piece->bits);
  }
  return nullptr;
}

inline Packed pack_record(const Record &record, Destination out, const Launch *launch,
                          Span<const Supplied> values) {
  if (out.size < record.size) return {too_small};
  if (launch && !launch->fault().empty()) return {launch->fault()};
  for (const Supplied &value : values)
    if (!is_known(record, value)) return {"the record has no such field", value.name};
  for (const bool writes : {false, true}) {
    if (writes) std::memset(out.data, 0, record.size);
    for (const Field &field : record.fields) {
      std::uint64_t bits = 0;
      if (const Unfit unfit = field_bits(field, launch, values, bits)) return {unfit, field.name};
      for (std::uint32_t at = field.offset; writes && at < field.end(); at += field.size)
        Word{out.data + at, field.size, record.big_endian}.put(0, 8 * field.size, {bits, 0, false});
    }
  }
  return {};
}

}  // namespace detail

// Writes `record.size` bytes. A field that `values` lacks is its constant, comes from the launch,
// or is zero. A bit field is named `<field>_<name>`.
inline Packed pack(const Record &record, Destination out, const Launch &launch,
                   Span<const Supplied> values = {}) {
  return detail::pack_record(record, out, &launch, values);
}

inline Packed pack(const Record &record, Destination out, Span<const Supplied> values = {}) {
  return detail::pack_record(record, out, nullptr, values);
}

// The same, into a record's generated struct.
template <class Struct, class = decltype(Struct::RECORD)>
Packed pack(Struct &out, const Launch &launch, Span<const Supplied> values = {}) {
  return detail::pack_record(Struct::RECORD, {&out, sizeof out}, &launch, values);
}

}  // namespace gpuabi
