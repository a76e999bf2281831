// Answers questions from stdin with the generated headers, one line each. tests/codegen/driver.py
// writes the questions, and gives the same answers from the generated Python.
#include <deque>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "targets.inc"  // The headers, and EACH_TARGET(X).

namespace {

using namespace gpuabi;

// Keeps alive what types and parameters refer to.
class Reader {
public:
  std::string_view text() {
    std::cin >> std::quoted(texts_.emplace_back());
    return texts_.back();
  }

  template <class T = std::uint64_t>
  T number() {
    std::int64_t value = 0;
    std::cin >> value;
    return static_cast<T>(value);
  }

  Type type() {
    const std::string_view kind = text();
    if (kind == "integer") return types::integer(number<std::uint32_t>());
    if (kind == "pointer") return types::pointer(number());
    if (kind == "opaque") return types::opaque(text());
    if (kind == "float") {
      const std::string_view name = text();
      return types::floating(name, number<std::uint32_t>());
    }
    const std::uint64_t count = number();
    if (kind == "vector") return types::vector(type(), count);
    std::vector<Type> &members = members_.emplace_back();
    for (std::uint64_t n = 0; n < (kind == "array" ? 1 : count); ++n) members.push_back(type());
    return kind == "array" ? types::array(members[0], count) : types::structure(members, kind == "packed");
  }

  Parameter parameter() {
    Parameter p(type());
    p.name = text();
    if (number()) p.byval = type();
    if (number()) p.byref = type();
    p.align = number();
    p.stack_align = number();
    p.attributes = text();
    p.type_name = text();
    p.declared_type = text();
    p.access = number<Access>();
    p.qualifiers = text();
    p.pointee_name = text();
    p.annotations = text();
    p.passed_to = text();
    p.source_space = number();
    p.dead = number();
    p.omitted = number();
    return p;
  }

  Function function() {
    Function f(text());
    f.attributes = text();
    f.linkage = text();
    f.address_taken = number();
    f.named_metadata = text();
    f.module_calls = text();
    f.listed_with = text();
    f.launch_bounds = text();
    f.metadata = text();
    f.uses_dynamic_local = number();
    if (number()) f.stated = Words(text());
    return f;
  }

private:
  std::deque<std::string> texts_;
  std::deque<std::vector<Type>> members_;
};

template <class T>
std::string show(const Optional<T> &value) {
  return value ? std::to_string(*value) : "None";
}

void print(const Argument &a) {
  std::cout << " [" << show(a.index) << ' ' << name_of(a.kind) << ' ' << show(a.offset) << '+'
            << a.size << '/' << a.align << ' ' << a.rule << ',' << a.slot_rule << ','
            << a.address_space << ',' << a.image << ',' << name_of(a.access) << ','
            << a.pointee_align << ',' << show(a.api_size) << ',' << name_of(a.extension) << ','
            << int(a.source) << ',' << a.lane << ',' << a.bound << ',' << (a.rule.empty() && !a.index ? a.name : "") << ']';
}

void print(const Refusal &refusal) {
  std::cout << "refused " << show(refusal.position) << ' ' << refusal.reason;
}

void print(Span<const Field> fields) {
  for (const Field &f : fields)
    std::cout << " [" << f.name << ' ' << f.offset << '+' << f.size << 'x' << f.length << ' '
              << int(f.source) << ',' << f.lane << ',' << f.constant << ',' << f.bits.size() << ']';
}

void answer(const Target &target, std::string_view question, Reader &in) {
  if (question == "layout") {
    const Function function = in.function();
    std::vector<Parameter> parameters(in.number());
    for (Parameter &parameter : parameters) parameter = in.parameter();
    std::vector<Argument> out(target.capacity(parameters.size()));
    const Kernel kernel = layout(target, parameters, out, function);
    if (!kernel) return print(kernel.refusal);
    std::cout << show(kernel.size) << '/' << show(kernel.align) << ' ' << show(kernel.buffer_align)
              << ' ' << show(kernel.first_local_offset) << ' ' << kernel.group.most << ',';
    for (const std::uint64_t lane : kernel.group.required) std::cout << lane << ',';
    std::cout << kernel.group.uniform << ',';
    for (const std::uint64_t lane : kernel.group.cluster) std::cout << lane << ',';
    std::cout << kernel.group.grid_counts_clusters << ' ' << kernel.cpu << ' '
              << (kernel.assumed_cpu || kernel.assumed_limit);
    for (const Field &field : kernel.header) print(to_argument(field, 0));
    for (std::size_t n = 0; n < kernel.count; ++n) print(out[n]);
  } else if (question == "classify") {
    const Function function = in.function();
    const Classification argument = classify(target, in.parameter(), function);
    argument.refusal ? print(argument.refusal) : print(static_cast<const Argument &>(argument));
  } else if (question == "gep") {
    const Type type = in.type();
    std::vector<std::int64_t> indices(in.number());
    for (std::int64_t &index : indices) index = in.number<std::int64_t>();
    std::cout << show(target.data_layout.gep_offset(type, indices));
  } else {
    print(target.implicit.fields);
    for (const Record &record : target.records) {
      std::cout << ' ' << record.name << ' ' << record.size << '/' << record.align << ' '
                << target.data_layout.size(record.type) << ' ' << record.routes.size();
      print(record.fields);
      for (const Field &field : record.fields)
        std::cout << ' ' << target.data_layout.offset(record.type, field.index);
    }
  }
}

void print(Found<AddressSpaceInfo> space) {
  if (space) std::cout << space->name << ' ' << space->number << ' ' << space->pointer_size << ' ' << space->null;
}

// These go through each target's own functions, as a user's code would.
#define ANSWER(ns)                                                                      \
  if (name == ns::target.name) {                                                        \
    if (question == "space-named") {                                                    \
      print(ns::address_space(in.text()));                                              \
    } else if (question == "space") {                                                   \
      print(ns::address_space(in.number<unsigned>()));                                  \
    } else if (question == "image") {                                                   \
      const std::string_view type_name = in.text();                                     \
      const auto image = ns::classify_image(type_name, in.number<Access>());            \
      std::cout << (image ? image->dimensions : 0);                                     \
    } else if (question == "pipe") {                                                    \
      const std::string_view function = in.text();                                      \
      const std::uint64_t size = in.number(), align = in.number();                      \
      std::cout << ns::pipe_symbol(function, size, align);                              \
      if (const auto call = ns::pipe_call(function, size, align)) {                     \
        for (const std::string_view role : call->operands) std::cout << ' ' << role;    \
        const Type packet = call->packet_type.value_or(Type());                         \
        std::cout << ' ' << call->returns << ' ' << packet.count << 'x' << packet.bits; \
      }                                                                                 \
    } else {                                                                            \
      answer(ns::target, question, in);                                                 \
    }                                                                                   \
  }

}  // namespace

int main() {
  for (std::string name, question; std::cin >> name >> question; std::cout << '\n') {
    Reader in;
    EACH_TARGET(ANSWER)
  }
}
