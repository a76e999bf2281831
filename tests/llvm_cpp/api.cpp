// Checks the calls that the example does not make, as the job `check` of the example's program.
// The job `acme` prints a file's constants and refusals under the invented target.
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <gpuabi/llvm/amdhsa_v5.hpp>
#include <gpuabi/llvm/clover_r600.hpp>
#include <gpuabi/llvm/intel_vc.hpp>
#include <gpuabi/llvm/nvptx_cuda.hpp>
#include <gpuabi/llvm/spir64.hpp>
#include <own/llvm/acme.hpp>

using namespace gpuabi;  // It must leave `llvm` meaning LLVM.
namespace hsa = amdhsa_v5;

static int failures = 0;

static void check(bool holds, int line, const char *text) {
  if (!holds) llvm::errs() << "line " << line << ": " << text << "\n";
  failures += !holds;
}
#define CHECK(...) check((__VA_ARGS__), __LINE__, #__VA_ARGS__)

template <class T>
static std::string reason(llvm::Expected<T> result) {
  return llvm::toString(result.takeError());
}

struct Parsed {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> module;
  llvm::IRBuilder<> builder{context};

  // The builder stands before the last instruction of `@k`.
  explicit Parsed(const char *text) : module(llvm::parseAssemblyString(text, diagnostic, context)) {
    if (!module) llvm::report_fatal_error(diagnostic.getMessage());
    if (module->getFunction("k")) builder.SetInsertPoint(k().back().getTerminator());
  }
  ~Parsed() { CHECK(!llvm::verifyModule(*module, &llvm::errs())); }

  llvm::Function &k() { return *module->getFunction("k"); }
  const llvm::Constant &constant(const char *name) {
    return *module->getNamedGlobal(name)->getInitializer();
  }
  bool has(llvm::StringRef wanted) {
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return llvm::StringRef(text).contains(wanted);
  }
};

static void a_layout_outlives_its_module() {
  const auto layout_in_a_copy = [] {
    Parsed p(
        R"(define amdgpu_kernel void @k({ i8, [2 x half] } %a_long_argument_name, i32) { ret void }
                define void @other() { ret void }
                declare amdgpu_kernel void @declared())");
    CHECK(clover_r600::is_kernel(p.k()));
    CHECK(!clover_r600::is_kernel(*p.module->getFunction("declared")));
    CHECK(reason(clover_r600::layout(*p.module->getFunction("other"))) ==
          "'other' is not a kernel of clover-r600");
    const ir::KernelLayout original =
        llvm::cantFail(clover_r600::layout(p.k(), std::string("cayman")));
    return ir::KernelLayout(original);
  };
  const ir::KernelLayout kept = layout_in_a_copy();
  CHECK(kept.cpu == "cayman" && kept.arguments[0].name == "a_long_argument_name");
  CHECK(ir::spelling_of(kept.arguments[0].type) == "{ i8, [2 x half] }");
  CHECK(kept.arguments[1].name == "arg1" && kept.arguments[1].offset == 44u);
}

static void metadata_of_the_wrong_length_is_not_used() {
  Parsed p(R"(define amdgpu_kernel void @k(i8 %a, i8 %b) !kernel_arg_name !0 { ret void }
              define amdgpu_kernel void @whole(i8, i8, i8) !kernel_arg_name !0 { ret void }
              !0 = !{!"x", !"y", !"z"})");
  const ir::KernelLayout stale = llvm::cantFail(hsa::layout(p.k()));
  CHECK(stale.ignored_metadata && stale.arguments[1].name == "b");
  const ir::KernelLayout whole = llvm::cantFail(hsa::layout(*p.module->getFunction("whole")));
  CHECK(!whole.ignored_metadata && whole.arguments[1].name == "y");
}

static void a_survey_answers_only_for_what_it_saw() {
  const char *text = "define amdgpu_kernel void @k(i8) { ret void }";
  Parsed p(text), twin(text);
  CHECK(reason(hsa::kernels(*twin.module).layout(p.k())) ==
        "the function is not in the module that was surveyed");

  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*p.module, stream);
  const auto lazy = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "k.bc"}, p.context));
  CHECK(reason(hsa::layout(*lazy->getFunction("k"))) ==
        "the module is read lazily; call materializeAll first");
  llvm::cantFail(lazy->materializeAll());
  CHECK(reason(hsa::layout(*lazy->getFunction("k"))).empty());
}

// LLVM 22's parser aborts on several of these, so they are added after parsing.
static void malformed_annotations_are_passed_over() {
  const char *text = "@v = global i32 0\n define void @k(i64, i64) { ret void }";
  Parsed p(text), twin(text);
  llvm::GlobalVariable &v = *p.module->getNamedGlobal("v");
  const auto node = [&](std::vector<llvm::Metadata *> all) {
    return llvm::MDNode::get(p.context, all);
  };
  const auto key = [&](const char *name) { return llvm::MDString::get(p.context, name); };
  const auto of = [](llvm::Constant *value) { return llvm::ConstantAsMetadata::get(value); };
  const auto number = [&](std::uint32_t value) { return of(p.builder.getInt32(value)); };
  llvm::Metadata *k = of(&p.k());
  for (llvm::MDNode *entry : {
           node({}),
           node({nullptr, key("kernel"), number(1)}),
           node({k, key("kernel")}),
           node({k, number(1), number(1), nullptr, nullptr, key("kernel"), key("yes")}),
           node({k, key("kernel"), nullptr, key("kernel"), number(0), key("managed"), number(1)}),
           node({k, key("rdoimage"), number(2), key("rdoimage"), number(~0u), key("align"),
                 number(8)}),
           node({k, key("grid_constant"),
                 node({nullptr, key("x"), number(0), number(2), number(3)})}),
           node({k, key("sampler"), number(0), key("maxntidz"), number(4), key("align"),
                 number(0x20010)}),
           node({of(&v), key("maxntidx"), number(1), key("managed"), number(1)}),
       })
    p.module->getOrInsertNamedMetadata("nvvm.annotations")->addOperand(entry);
  p.k().addFnAttr("nvvm.maxnreg", "many");

  const nvptx_cuda::Annotations marks(*p.module);
  const llvm::Argument &first = *p.k().getArg(0), &second = *p.k().getArg(1);
  CHECK(!marks.is_kernel(p.k()) && !marks.is_managed(p.k()) && !marks.max_registers(p.k()));
  CHECK(!marks.is_read_only_image(first) && !marks.is_read_only_image(second));
  CHECK(!marks.is_grid_constant(first) && marks.is_grid_constant(second));
  CHECK(marks.is_sampler(first) && !marks.is_sampler(second) && !marks.is_sampler(p.k()));
  CHECK(!marks.alignment(first) && marks.alignment(second) == 16u);
  CHECK(marks.max_threads(p.k()) == ir::Lanes{1, 1, 4});
  CHECK(marks.is_managed(v) && marks.max_threads(v).empty());
  CHECK(!marks.is_sampler(*p.builder.getInt32(0)));
  CHECK(!nvptx_cuda::Annotations(*twin.module).is_managed(*twin.module->getNamedGlobal("v")));
}

static void records_by_their_enumerators() {
  using Args = intel_vc::ImplicitArgs;
  Parsed p("define void @k() { ret void }");
  llvm::StructType *type = llvm::cantFail(intel_vc::record_type<Args>(p.context));
  // As in the dumps of Intel's compiler.
  CHECK(type->getName() == "vc.implicit.args.buf.type" && type->getNumElements() == 18);
  CHECK(llvm::cantFail(intel_vc::record_type<Args>(p.context)) == type);
  CHECK(intel_vc::record_pointer_type(p.context, Args::Route::InMemory)->getAddressSpace() == 6);
  llvm::Value *pointer = llvm::cantFail(intel_vc::record_pointer(p.builder, Args::Route::InMemory));
  llvm::cantFail(intel_vc::load_field(p.builder, pointer, Args::Field::GroupCountY));
  intel_vc::require_record<Args>(p.k());
  CHECK(p.has("and i32 %1, -64") && p.has("ptr addrspace(6) %3, i32 84"));
  CHECK(p.k().hasFnAttribute("RequiresImplArgsBuffer"));

  llvm::StructType::create({p.builder.getInt8Ty()}, "vc.ia.local.id.type");
  CHECK(reason(intel_vc::record_type<intel_vc::LocalId>(p.context)) ==
        "the module's context has a type 'vc.ia.local.id.type' with other members");
  CHECK(reason(intel_vc::load_field(p.builder, p.builder.getInt64(0), Args::Field::SimdWidth)) ==
        "expected a pointer to record 'implicit_args', not a i64");
  llvm::IRBuilder<> nowhere(p.context);
  CHECK(reason(intel_vc::record_pointer(nowhere, Args::Route::InMemory)) ==
        "the builder is not inside a function of a module");
}

static void a_failure_emits_nothing() {
  Parsed p("declare i64 @llvm.genx.r0.i32()\n define void @k() { ret void }");
  CHECK(reason(intel_vc::record_pointer(p.builder, intel_vc::LocalId::Route::InMemory)) ==
        "the module has a 'llvm.genx.r0.i32' that is not a function of type i32 ()");
  CHECK(reason(ir::record_pointer(spir64::target, p.builder, intel_vc::LocalId::RECORD,
                                  "in_memory")) == "spir64 has no record 'implicit_args'");
  CHECK(p.k().getInstructionCount() == 1);
}

static void implicit_arguments() {
  Parsed p(R"(define amdgpu_kernel void @k(i8) "amdgpu-no-heap-ptr" { ret void })");
  CHECK(reason(hsa::load_implicit_argument(p.builder, hsa::ImplicitArgument::HeapV1)) ==
        "the kernel 'k' is not passed heap_v1");
  llvm::cantFail(hsa::load_implicit_argument(p.builder, hsa::ImplicitArgument::GroupSizeY));
  CHECK(p.has("@llvm.amdgcn.implicitarg.ptr()") && p.has(", i32 14\n  %group_size_y = load i16"));
}

static void pipe_calls() {
  Parsed p("define void @k(ptr addrspace(1) %pipe, ptr addrspace(1) %packet, i64 %n) { ret void }");
  llvm::Value *pipe = p.k().getArg(0), *packet = p.k().getArg(1), *wide = p.k().getArg(2);
  const auto call = [&](const char *name, std::vector<llvm::Value *> operands, unsigned align = 4) {
    return hsa::call_pipe(p.builder, name, operands, 4, align);
  };
  CHECK(reason(call("pull", {})) == "amdhsa-v5 has no pipe builtin 'pull'");
  CHECK(reason(call("read_pipe_4", {})) ==
        "amdhsa-v5 has no pipe builtin 'read_pipe_4'; did you mean '__read_pipe_4'?");
  CHECK(reason(call("__read_pipe_2", {pipe})) == "__read_pipe_2 takes pipe, packet; 1 are given");
  CHECK(reason(call("__read_pipe_2", {pipe, wide})) ==
        "the packet of __read_pipe_2 is passed by pointer, not as i64");
  CHECK(reason(call("__read_pipe_2", {pipe, packet}, 3)) ==
        "no packet has a size of 4 and an alignment of 3");
  CHECK(reason(call("__reserve_read_pipe", {pipe, wide})) ==
        "the count of __reserve_read_pipe is an i32, not i64");
  CHECK(reason(call("__reserve_read_pipe", {pipe, p.builder.getInt32(2)})) ==
        "__reserve_read_pipe returns a reservation; give its type as reservation_type");
  CHECK(p.k().getInstructionCount() == 1);

  llvm::cantFail(call("__read_pipe_2", {pipe, packet}));
  llvm::CallInst *generic = llvm::cantFail(call("__write_pipe_2", {pipe, packet}, 2));
  CHECK(p.has("call i32 @__read_pipe_2_4(ptr addrspace(1) %pipe, ptr %1)"));
  CHECK(p.has("call i32 @__write_pipe_2(ptr addrspace(1) %pipe, ptr %3, i32 4, i32 2)"));
  CHECK(!hsa::specialize_pipe_call(*generic));
  generic->setArgOperand(3, p.builder.getInt32(4));
  const llvm::unique_value loose(generic->clone());
  CHECK(!hsa::specialize_pipe_call(llvm::cast<llvm::CallBase>(*loose)));
  CHECK(hsa::specialize_pipe_calls(*p.module) == 1);
  CHECK(hsa::pipe_sites(*p.module)[1].call->getCalledFunction()->getName() == "__write_pipe_2_4");

  llvm::cantFail(spir64::call_pipe(p.builder, "__reserve_read_pipe", {pipe, p.builder.getInt32(2)},
                                   8, 8, {p.builder.getPtrTy(), llvm::CallingConv::SPIR_FUNC}));
  CHECK(p.has(
      "call spir_func ptr @__reserve_read_pipe(ptr addrspace(1) %pipe, i32 2, i32 8, i32 8)"));
}

static void constants_and_offsets() {
  Parsed p(R"(
    @a = external global i8
    @back = constant ptr getelementptr ([2 x { i8, <3 x i32> }], ptr @a, i32 -1, i8 1, i32 1)
    define void @k(ptr %p, i32 %n) {
      %fixed = getelementptr [2 x [3 x i32]], ptr %p, i32 0, i32 1, i32 2
      %varying = getelementptr [2 x i32], ptr %p, i32 0, i32 %n
      ret void })");
  const auto &back = llvm::cast<llvm::GEPOperator>(p.constant("back"));
  CHECK(llvm::cantFail(hsa::gep_offset(back)) == -16);
  const ir::ConstantData data = llvm::cantFail(hsa::serialize(p.constant("back")));
  CHECK(data.bytes.size() == 8 && data.relocations[0].addend == -16);
  CHECK(data.relocations[0].symbol == p.module->getNamedGlobal("a"));
  const llvm::Instruction &fixed = p.k().front().front();
  CHECK(llvm::cantFail(hsa::gep_offset(llvm::cast<llvm::GEPOperator>(fixed))) == 20);
  CHECK(reason(hsa::gep_offset(llvm::cast<llvm::GEPOperator>(*fixed.getNextNode()))) ==
        "index 1 is not a constant");
  CHECK(reason(hsa::serialize(*llvm::ConstantTokenNone::get(p.context))) == "its type has no size");
}

static void shared_operands_are_folded_once() {
  Parsed p("@one = constant i64 ptrtoint (ptr getelementptr (i8, ptr null, i64 1) to i64)");
  llvm::Constant *sum = p.module->getNamedGlobal("one")->getInitializer();
  for (int step = 0; step < 60; ++step) sum = llvm::ConstantExpr::getAdd(sum, sum);
  CHECK(llvm::isa<llvm::ConstantExpr>(sum));
  CHECK(llvm::toHex(llvm::cantFail(hsa::serialize(*sum)).bytes) == "0000000000000010");
}

static void a_users_target() {
  Parsed p(R"(
    define void @k(i8, i8) { ret void }
    !acme.marks = !{!0}
    !0 = !{ptr @k, !"start", i1 true, !"aim", i32 0, !"worth", i32 131079})");
  const own::acme::Annotations marks(*p.module);
  CHECK(own::acme::is_kernel(p.k()) && marks.target(p.k()) == 0u);
  CHECK(marks.value(*p.k().getArg(1)) == 7u);
  llvm::cantFail(own::acme::record_pointer(p.builder, own::acme::Module::Route::Masked));
  CHECK(p.has("ptrtoint ptr addrspace(1) %3 to i64") && p.has("and i64 %4, -16"));
}

static int report_for_acme(const char *file) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseAssemblyFile(file, diagnostic, context);
  if (!module) llvm::report_fatal_error(diagnostic.getMessage());
  for (const own::ir::PooledConstant &constant : own::acme::constant_pool(*module).constants) {
    llvm::outs() << constant.variable->getName() << " " << llvm::toHex(constant.bytes, true);
    for (const auto &[offset, size, symbol, addend, space] : constant.relocations)
      llvm::outs() << " " << offset << "," << size << "," << symbol->getName() << "," << addend;
    llvm::outs() << "\n";
  }
  for (const llvm::Function &function : *module)
    if (own::acme::is_kernel(function))
      llvm::outs() << reason(own::acme::layout(function)) << "\n";
  return 0;
}

#undef main
int example_main(int count, const char **words);

int main(int count, const char **words) {
  if (count == 3 && llvm::StringRef(words[1]) == "acme") return report_for_acme(words[2]);
  if (count != 2 || llvm::StringRef(words[1]) != "check") return example_main(count, words);
  a_layout_outlives_its_module();
  metadata_of_the_wrong_length_is_not_used();
  a_survey_answers_only_for_what_it_saw();
  malformed_annotations_are_passed_over();
  records_by_their_enumerators();
  a_failure_emits_nothing();
  implicit_arguments();
  pipe_calls();
  constants_and_offsets();
  shared_operands_are_folded_once();
  a_users_target();
  return failures != 0;
}
