/* Clang 14's CUDA wrapper includes this header of cuRAND, which a fetched nvcc lacks. */
