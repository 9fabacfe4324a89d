/* Clang 14's CUDA wrapper includes a header of this name, which CUDA no longer has. */
