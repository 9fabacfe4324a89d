# The examples of the C interface. This folder also builds alone, against an installed ParaConv.
cmake_minimum_required(VERSION 3.24)
project(ParaConvExamples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(ParaConv 0.1 REQUIRED)
endif()

add_executable(smooth smooth.c)
target_link_libraries(smooth PRIVATE ParaConv::paraconv)

if(TARGET ParaConv::paraconv_mpi)
  add_executable(smooth_mpi smooth_mpi.c)
  target_link_libraries(smooth_mpi PRIVATE ParaConv::paraconv_mpi m)
endif()

find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
if(PROJECT_IS_TOP_LEVEL AND ParaConv_HAS_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(TARGET OpenGL::EGL AND TARGET CUDA::cudart_static)
  add_executable(opengl_buffer opengl_buffer.c)
  target_link_libraries(opengl_buffer PRIVATE
    ParaConv::paraconv CUDA::cudart_static OpenGL::OpenGL OpenGL::EGL m)
endif()
