# A program that uses the installed filters with plain VTK. scripts/matrix builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(UseFilter LANGUAGES C CXX)

find_package(VTK REQUIRED COMPONENTS CommonDataModel CommonExecutionModel)
find_package(ParaConv REQUIRED)
add_executable(use_filter use_filter.cxx)
target_link_libraries(use_filter PRIVATE ParaConv::Filters ParaConv::paraconv VTK::CommonDataModel)
