"""Modules for both readers of IR: the cases, and corners that random modules do not reach."""

from abidsl.targets import catalog
from tests.ir.test_pipes import DECLARATIONS, LEADING, READ, program
from tests.tools import CASES, clang_opencl, run

_CUDA = ("-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib")
# What clang compiles for, by the start of a target's triple.
_TRIPLES = {
    "amdgcn": "amdgcn-amd-amdhsa",
    "nvptx": "nvptx64-nvidia-cuda",
    "r600": "r600",
    "": "spir64",
}


class Cases:
    def __init__(self, folder):
        self._folder = folder

    def compiled(self, source, triple):
        output = self._folder / f"{source.stem}.{triple}.ll"
        if output.exists():
            return output.read_text()
        if source.suffix == ".cu":
            run("clang-22", *_CUDA, "-S", "-emit-llvm", source, "-o", output)
        else:
            older = ["-cl-std=CL1.2"] * (triple == "r600")
            clang_opencl(source, output, triple, "-S", "-emit-llvm", "-O0", *older)
        return output.read_text()

    def has_pipes(self, target):
        return _triple(target) != "r600" and bool(catalog.target(target).pipes)

    def texts(self, target):
        triple = _triple(target)
        # The first of these does not verify, and r600 lacks the OpenCL 2.0 that the others need.
        unfit = ["12b", *(["17", "26"] if triple == "r600" else [])]
        unfit += ["37a"]  # It needs LLVM 23.
        unfit += ["50", "51", "52"]  # They need CUDA's headers.
        unfit += [] if triple.startswith("amdgcn") else ["13", "14"]
        unfit += [] if triple.startswith("nvptx") else ["03"]
        return [
            case.read_text() if case.suffix == ".ll" else self.compiled(case, triple)
            for case in sorted(CASES.glob("[0-9]*"))
            if case.suffix in (".ll", ".cl", ".cu") and case.name.partition("_")[0] not in unfit
        ]


def _triple(target):
    own = catalog.target(target).triple
    return next(triple for start, triple in _TRIPLES.items() if own.startswith(start))


_NESTED = "".join(f"%deep{n + 1} = type {{ %deep{n} }}\n" for n in range(200))
_DOUBLED = "".join(f"%wide{n + 1} = type {{ %wide{n}, %wide{n} }}\n" for n in range(18))
AWKWARD_KERNELS = rf"""
%deep0 = type {{ i8 }}
%wide0 = type {{ i8 }}
{_NESTED}{_DOUBLED}
define amdgpu_kernel void @deep(i8, %deep200) {{ ret void }}
define amdgpu_kernel void @shallow(%deep127 %most) {{ ret void }}
define amdgpu_kernel void @wide(%wide18 %many) {{ ret void }}
define amdgpu_kernel void @huge([5000000000 x i8] %all) {{ ret void }}
define amdgpu_kernel void @hidden(target("not said", i8, 3) %what) {{ ret void }}
define amdgpu_kernel void @0() "amdgpu-implicitarg-num-bytes"="8 " {{ ret void }}
define amdgpu_kernel void @"caf\C3\A9 \22"(i8 %"a, b)", ptr addrspace(77), x86_fp80) {{ ret void }}
define amdgpu_kernel void @spaced(i8 "x amdgpu-hidden-argument" %a, ptr addrspace(1) %b)
    "note"="x amdgpu-no-implicitarg-ptr" "amdgpu-no-heap-ptr=0" "y amdgpu-no-queue-ptr"
    !kernel_arg_type_qual !{{!"pipe=no", !"const\09pipe"}} !kernel_arg_name !{{null}} {{ ret void }}
!x\20llvm.printf.fmts = !{{}}
"""

# For acme.yaml: an inserted companion, a declared one, and a caller's argument.
PAST_A_LIMIT = """
define spir_kernel void @inserted(ptr addrspace(1) %in)
    !kernel_arg_type !{!"image2d_t"} !kernel_arg_access_qual !{!"read_only"} { ret void }
define spir_kernel void @declared(i64, i32, [3 x i32])
    !kernel_arg_type !{!"long", !"int", !"extent_t"} { ret void }
define spir_kernel void @passed(i64, i64, i8) { ret void }
"""

UNSEEN_CALLS = [
    f"""
    @dynamic = external addrspace(3) global [0 x i64]
    @table = addrspace(1) global ptr @user
    @other_name = alias void (), ptr @through
    declare void @outside()
    declare void @leaf() nocallback
    define void @user() {{ store volatile i8 1, ptr addrspace(3) @dynamic  ret void }}
    define void @through() {{ call void @outside()  ret void }}
    define amdgpu_kernel void @k(ptr %pointer) {{ call void {callee}  ret void }}
    """
    for callee in [
        *("%pointer()", "@outside()", "@leaf()", "@leaf(i32 1)", "@through()", "@other_name()"),
        'asm sideeffect "", ""()',
    ]
]

_A, _F = "ptrtoint (ptr @a to i64)", "ptrtoint (ptr @f to i64)"
_WRITABLE = [
    "ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))",
    "ptr addrspacecast (ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)) to ptr)",
    "ptr addrspace(1) addrspacecast (ptr @a to ptr addrspace(1))",
    "{ ptr, ptr } { ptr @f, ptr @0 }",
    f"i32 trunc (i64 add (i64 -7, i64 {_A}) to i32)",
    f"ptr inttoptr (i64 sub (i64 {_A}, i64 9) to ptr)",
    "i64 ptrtoaddr (ptr @a to i64)",
    "i128 ptrtoint (ptr addrspace(3) @local to i128)",
    "i64 xor (i64 ptrtoint (ptr getelementptr ({ i8, <3 x i32> }, ptr null, i32 1) to i64), i64 5)",
    f"i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @a, i32 5) to i64), i64 {_A})",
    "ptr addrspace(7) getelementptr (i8, ptr addrspace(7) null, i32 -1)",
    "ptr getelementptr (<3 x i24>, ptr @a, i8 -1, i8 2)",
    "<2 x ptr> getelementptr (i32, ptr @a, <2 x i32> <i32 1, i32 -2>)",
    "i32 bitcast (<2 x i16> <i16 1, i16 -2> to i32)",
    "<16 x i4> bitcast (<2 x float> <float 1.5, float -0.0> to <16 x i4>)",
    "i16 extractelement (<4 x i16> bitcast (<2 x i32> <i32 1, i32 65538> to <4 x i16>), i32 3)",
    "x86_fp80 0xK4000C90FDAA22168C235",
    "[2 x float] [float -0.0, float 0x7FF4000000000000]",
    r'[7 x i8] c"\\5C\22;\FF\00"',
]
UNWRITABLE = [
    f"i64 sub (i64 {_A}, i64 {_F})",
    f"i64 xor (i64 {_A}, i64 1)",
    "i64 add (i64 ptrtoint (ptr addrspace(3) @local to i64), i64 1)",
    "i7 ptrtoint (ptr @a to i7)",
    f"<2 x i32> bitcast (i64 {_A} to <2 x i32>)",
    f"ptr getelementptr (i16, ptr @a, i64 {_F})",
    "ptr getelementptr ([2 x <8 x i1>], ptr @a, i32 0, i32 1, i32 3)",
    "ptr addrspacecast (ptr addrspace(3) @local to ptr)",
    "ptr addrspacecast (ptr addrspace(3) null to ptr)",
    "ptr blockaddress(@f, %next)",
    "ptr dso_local_equivalent @f",
    'target("spirv.Event") zeroinitializer',
    "[4000000000 x i8] zeroinitializer",
    "[4000000000000 x i64] zeroinitializer",
    "<100000 x i8> splat (i8 1)",
    "ptr " + "getelementptr (i8, ptr " * 200 + "@a" + ", i8 1)" * 200,
]
AWKWARD_CONSTANTS = """
@0 = addrspace(0) constant i8 1
@a = external global i8
@local = external addrspace(3) global i8
@writable = addrspace(1) global i32 2
@in_space = addrspace(4) global i16 3, align 32
@llvm.used = appending constant [1 x ptr] [ptr @a]
define void @f() { br label %next
next: ret void }
""" + "".join(f"@c{n} = constant {value}\n" for n, value in enumerate(UNWRITABLE + _WRITABLE))

_SHAPES = [(1 << n, 1 << n) for n in range(9)] + [(8, 4), (0, 0), (-4, -4), ("%n", 4), (4, "%n")]
_GENERIC = "i32 @__read_pipe_2(ptr addrspace(1), ptr, i32, i32)"
PIPE_PROGRAMS = [
    program(
        *(
            f"call i32 @{name}({leading}, i32 {size}, i32 {align}) {attribute}"
            for name, leading in LEADING.items()
            for size, align in _SHAPES
            for attribute in ("nounwind", "nobuiltin")
        )
    ),
    program(
        f'%"a b" = tail {READ.replace("call", "call spir_func")} cold ["x"(i32 1)], !note !{{}}',
        'store i32 %"a b", ptr %packet',
        f"call i32 @__read_pipe_2_8({LEADING['__read_pipe_2']})",
        declarations="declare i32 @__read_pipe_2_8(ptr addrspace(1), ptr)\n"
        "declare !note !{} hidden spir_func noundef i32 "
        '@__read_pipe_2(ptr addrspace(1), ptr nonnull, i32 noundef, i32 signext) "a"="b"',
    ),
    *(
        program(READ, declarations=declarations)
        for declarations in [
            f"define {_GENERIC} {{ ret i32 0 }}",
            f"declare {_GENERIC} nobuiltin",
            "declare i32 @__read_pipe_2(ptr, ptr, i32, i32)",
            DECLARATIONS + "declare void @__read_pipe_2_4()",
            DECLARATIONS + "@__read_pipe_2_4 = global i8 0",
        ]
    ),
    program(READ).replace("@k(", "@__read_pipe_2_4("),
    program(
        READ.replace("call", "invoke") + " to label %on unwind label %off",
        "off: landingpad i8 cleanup  unreachable",
        "on:",
    ).replace("%n) {", "%n) personality ptr null {"),
]

ANNOTATED = """
@shared = addrspace(1) global i32 0
@picture = addrspace(1) global i64 0
@plain = addrspace(1) global i32 0
define void @old(i64, ptr byval(i64)) { ret void }
define ptx_kernel void @new(ptr byval(i64) alignstack(32) "nvvm.grid_constant")
    "nvvm.maxntid"="64,2,1" { ret void }
!nvvm.annotations = !{!0, !1, !2, !3}
!0 = !{ptr addrspace(1) @shared, !"managed", i32 1}
!1 = !{ptr addrspace(1) @picture, !"texture", i32 1, !"novel", !"text"}
!2 = !{ptr @old, !"kernel", i32 1, !"maxntidy", i32 8, !"grid_constant", !{i32 2}}
!3 = !{ptr @old, !"maxnreg", i32 32, !"rdoimage", i32 0}
"""
