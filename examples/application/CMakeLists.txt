cmake_minimum_required(VERSION 4.4)
project(application C)

find_package(kernmint 0.1 REQUIRED)
kernmint_gen(kernels SPECS kernels.lua TEMPLATES templates OPTIONS --embed c)

add_executable(application main.c with_launcher.c with_library.c)
target_compile_features(application PRIVATE c_std_23)
target_link_libraries(application PRIVATE kernels kernmint::kernmint)
target_compile_definitions(application PRIVATE KERNELS="${kernels_FOLDER}" CL_TARGET_OPENCL_VERSION=120)
