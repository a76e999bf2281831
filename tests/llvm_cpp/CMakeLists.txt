# The example, with api.cpp and the manual's snippets in its one translation unit. Compiling LLVM's
# headers again for those would double the time of these tests.
cmake_minimum_required(VERSION 3.20)
project(checks LANGUAGES C CXX)

add_subdirectory(../../examples/compiler example)

abidsl_generate(own_abi SPECS acme.yaml PACKAGE own OUTPUTS llvm)
target_link_libraries(compiler PRIVATE own_abi)
target_sources(compiler PRIVATE "${CMAKE_BINARY_DIR}/snippets.cpp" api.cpp)
target_compile_definitions(compiler PRIVATE main=example_main)
set_target_properties(compiler PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
