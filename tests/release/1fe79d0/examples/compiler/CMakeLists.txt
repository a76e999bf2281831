cmake_minimum_required(VERSION 3.20)
project(compiler LANGUAGES C CXX) # LLVM's package runs checks in C.

find_package(LLVM REQUIRED CONFIG)
find_package(abidsl REQUIRED)

# Every shipped target. A real compiler would name its own, with SPECS or TARGETS.
abidsl_generate(gpu_abi OUTPUTS llvm)

add_executable(compiler main.cpp annotations.cpp arguments.cpp constants.cpp lower.cpp pipes.cpp)
target_link_libraries(compiler PRIVATE gpu_abi LLVM)
target_include_directories(compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(compiler PRIVATE -fno-exceptions -fno-rtti)
# LLVM's headers take most of the time, so read them once.
set_target_properties(compiler PROPERTIES UNITY_BUILD ON)
