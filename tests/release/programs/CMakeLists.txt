cmake_minimum_required(VERSION 3.20)
project(driver LANGUAGES CXX)

find_package(abidsl 0.1 REQUIRED)
abidsl_generate(gpu_abi SPECS ../specs/own/traced.yaml TARGETS traced amdhsa-v5 nvptx-cuda intel-neo-v1)
abidsl_generate(parts TARGETS amdhsa-v5 PACKAGE parts OUTPUTS cpp templates TEMPLATES templates
                SECTIONS address_spaces images implicit_arguments pipes records annotations
                OUTPUT_DIR own)

add_executable(driver driver.cpp)
target_link_libraries(driver PRIVATE gpu_abi parts)
add_dependencies(driver gpu_abi_generate)
